package pooltest

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"time"
)

const (
	acquiring = "Acquire"
	never     = time.Duration(math.MaxInt64)
	// maxCalls keeps a repeat of calls that block from growing without end.
	maxCalls = 64
)

var errAborted = errors.New("a hook's panic or Goexit reached the caller")

// A call is one of the pool's operations, under way.
type call struct {
	kind string
	lane string
	Request
	cancel func()
	ends   time.Duration // when its context does, or never
	// The world when it began.
	step, setbacks, made int
	// What it must get, if it was made alone while all was calm.
	judged, mustFit, mustReuse bool
	// outgrown says that the pool grew while it waited, and may have room for it.
	outgrown bool

	err               error
	returned, flagged bool
}

func (c *call) over(now time.Duration) bool { return now >= c.ends }

type lease struct {
	Lease
	Request
	lane string
}

func (w *world) begin(kind, lane string) *call {
	c := &call{kind: kind, lane: lane, ends: never, step: w.step, setbacks: w.setbacks, made: w.made}
	w.calls = append(w.calls, c)
	return c
}

// making returns a function that calls do without the lock, and then done with it.
func (w *world) making(c *call, do func() error, done func()) func() {
	return func() {
		err := errAborted
		defer func() {
			v := recover()
			w.mu.Lock()
			defer w.mu.Unlock()
			if _, ours := v.(injected); v != nil && !ours && !w.panicked {
				panic(v)
			}
			c.err, c.returned, w.calls = err, true, remove(w.calls, c)
			if done != nil {
				done()
			}
		}()
		err = do()
	}
}

// simple is a call that takes and returns nothing.
func (w *world) simple(kind, lane string, do func()) func() {
	return w.making(w.begin(kind, lane), func() error { do(); return nil }, func() { w.run.Pass(callsReturn) })
}

func (w *world) newCaller() string {
	w.callers++
	return "caller " + strconv.Itoa(w.callers)
}

func (w *world) use(key string) {
	if !slices.Contains(w.keys, key) {
		w.keys = append(w.keys, key)
	}
}

func (w *world) acquire(req Request, cancelled bool, timeout time.Duration) func() {
	if len(w.calls) >= maxCalls+w.size*w.config.PerResource {
		return nil
	}
	w.use(req.Key)
	c := w.begin(acquiring, w.newCaller())
	c.Request, c.outgrown = req, w.resizing()
	var ctx context.Context
	if timeout > 0 {
		ctx, c.cancel = context.WithTimeout(context.Background(), timeout)
		c.ends = w.run.Now() + timeout
	} else {
		ctx, c.cancel = context.WithCancel(context.Background())
	}
	if cancelled {
		c.cancel()
		c.ends = w.run.Now()
	}
	if w.run.Tracing() {
		w.run.Note(c.lane, "acquires%s", w.describe(req, cancelled))
	}
	var got Lease
	return w.making(c, func() (err error) {
		got, err = w.ops.Acquire(ctx, req)
		return err
	}, func() {
		if c.err != nil {
			w.failed(c)
		} else {
			w.granted(c, got)
		}
	})
}

func (w *world) describe(req Request, cancelled bool) (text string) {
	if w.Weighted {
		text += " " + strconv.Itoa(req.Weight)
	}
	if w.Keyed {
		text += " for key " + req.Key
	}
	if cancelled {
		text += " with a cancelled context"
	}
	return text
}

func (w *world) failed(c *call) {
	w.run.Note(c.lane, "fails: %v", c.err)
	w.checkRefusal(c)
	c.cancel()
	w.failedWeight, w.stirred = w.failedWeight+c.Weight, w.run.Now()
}

func (w *world) granted(c *call, got Lease) {
	if got.Release == nil {
		panic("pooltest: Acquire returned no error, and a Lease with no Release")
	}
	// The context outlives the call, as some pools tie a lease to it.
	l := &lease{Lease: got, Request: c.Request, lane: c.lane}
	w.leases, w.discards = append(w.leases, l), w.discards || got.Discard != nil
	if r := got.Resource; r != nil {
		w.run.Note(c.lane, "gets %v", r)
		r.holders, r.used, r.leasedAt = r.holders+1, true, w.run.Now()
	} else {
		w.run.Note(c.lane, "gets it")
	}
	w.measureLeases(c.Key)
	w.checkGrant(c, l)
}

// giveBack takes the lease off the books before the pool hears of it, as from
// then on the pool may pass it on at any moment.
func (w *world) giveBack(l *lease, discard bool) func() {
	if l == nil || discard && l.Discard == nil {
		return nil
	}
	w.leases, w.releasedWeight = remove(w.leases, l), w.releasedWeight+l.Weight
	w.measureLeases(l.Key)
	if r := l.Resource; r != nil {
		if r.holders, r.idleAt = r.holders-1, w.run.Now(); discard && r.condemned == 0 {
			r.condemned = w.step
		}
	}
	if discard {
		w.disturbed = true
		w.run.Note(l.lane, "discards")
		return w.simple("Discard", l.lane, l.Discard)
	}
	w.run.Note(l.lane, "releases")
	return w.making(w.begin("Release", l.lane), func() error { l.Release(); return nil }, func() {
		w.released = l
		w.run.Pass(callsReturn)
	})
}

func (w *world) releaseAgain() func() {
	if w.released == nil || !w.SurvivesDoubleRelease {
		return nil
	}
	w.disturbed = true
	w.run.Note(w.released.lane, "releases again")
	return w.simple("Release", w.released.lane, w.released.Release)
}

func (w *world) cancel(c *call) func() {
	if c == nil {
		return nil
	}
	w.run.Note(c.lane, "cancels")
	c.ends = min(c.ends, w.run.Now())
	return c.cancel
}

// handOff does both on one goroutine, so the waiter wakes to find that both have
// happened. That is a race which no second thread is needed for.
func (w *world) handOff(cancelFirst bool, which int) func() {
	c := pick(w.waiters(), which)
	if c == nil {
		return nil
	}
	i := slices.IndexFunc(w.leases, func(l *lease) bool { return l.Key == c.Key })
	if i < 0 {
		return nil
	}
	if cancelFirst {
		cancel, release := w.cancel(c), w.giveBack(w.leases[i], false)
		return func() { cancel(); release() }
	}
	release, cancel := w.giveBack(w.leases[i], false), w.cancel(c)
	return func() { defer cancel(); release() }
}

func (w *world) prewarm(key string) func() {
	if w.ops.Prewarm == nil || len(w.calls) >= maxCalls {
		return nil
	}
	w.use(key)
	c := w.begin("Prewarm", w.newCaller())
	ctx, cancel := context.WithCancel(context.Background())
	c.Request, c.cancel, w.disturbed = Request{Key: key, Weight: 1}, cancel, true
	w.run.Note(c.lane, "pre-warms%s", w.describe(c.Request, false))
	return w.making(c, func() error { return w.ops.Prewarm(ctx, key) }, func() {
		w.stirred = w.run.Now()
		w.run.Pass(callsReturn)
	})
}

// resize does nothing while another is under way, as either might win.
func (w *world) resize(n int) func() {
	if w.ops.Resize == nil || w.closer != nil || w.resizing() {
		return nil
	}
	for _, c := range w.calls {
		c.outgrown = c.outgrown || n > w.size
	}
	w.size, w.limit, w.disturbed, w.stirred = n, max(w.limit, n), true, w.run.Now()
	w.setbacks++ // a request may have become too large
	w.run.Note("owner", "resizes to %d", n)
	return w.simple("Resize", "owner", func() { w.ops.Resize(n) })
}

func (w *world) resizing() bool {
	return slices.ContainsFunc(w.calls, func(c *call) bool { return c.kind == "Resize" })
}

func (w *world) close() func() {
	if w.ops.Close == nil || w.closer != nil || w.resizing() {
		return nil
	}
	w.run.Note("owner", "closes")
	w.closer = w.begin("Close", "owner")
	return w.making(w.closer, func() error { w.ops.Close(); return nil }, func() { w.run.Note("owner", "has closed") })
}
