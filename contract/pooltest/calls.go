package pooltest

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"time"
)

const (
	acquiring, prewarming, resizing, retiring, releasing = "Acquire", "Prewarm", "Resize", "Retire", "Release"

	never = time.Duration(math.MaxInt64)
	// maxCalls keeps a repeat of calls that block from growing without end.
	maxCalls = 64
)

var errAborted = errors.New("a hook's panic or Goexit reached the caller")

// A caller is a lane of the timeline.
type caller int

const owner, hooks caller = 0, -1

func (c caller) String() string {
	switch c {
	case owner:
		return "owner"
	case hooks:
		return "hook"
	}
	return "caller " + strconv.Itoa(int(c))
}

// A call is one of the pool's operations, under way.
type call struct {
	kind string
	by   caller
	Request
	cancel func()
	ends   time.Duration // when its context does, or never
	// How things stood when it began.
	step, setbacks, made int
	began                time.Duration
	// What it must get, if it was made alone while no hook was running.
	judged, mustFit, mustReuse bool
	// outgrown says that the pool grew while it waited, and may have room for it.
	outgrown bool
	// waited says that it was seen waiting, with no room for it and no hook running.
	waited bool
	// grace is set while it has no reason to wait, and the pool is given time to serve it.
	grace *grace

	// For a request: lease is the one that it has, and cutOff a connection that was closed under it.
	lease  *lease
	cutOff *Resource

	err               error
	returned, flagged bool
}

func (c *call) over(now time.Duration) bool { return now >= c.ends }

type lease struct {
	Lease
	Request
	by caller
	// asked is the step in which its call began.
	asked int
	// lapses is when it ends by itself, if there is a LeaseTTL.
	lapses time.Duration
	over   bool
	// request is set for a pool with Connect.
	request *call
}

func (d *driver) begin(kind string, by caller) *call {
	c := &call{kind: kind, by: by, ends: never, step: d.step, setbacks: d.setbacks, made: d.made, began: d.run.Now()}
	d.calls = append(d.calls, c)
	if d.closer != nil && !d.closer.returned {
		d.idleAtClose = nil // c may take any of them first
	}
	return c
}

// invoke makes the call c by running do, and then runs done with the lock held. It is for
// the call's own goroutine, and takes the lock.
func (d *driver) invoke(c *call, do func() error, done func()) {
	if d.run.Tracing() {
		d.run.Name(c.by.String())
	}
	err := errAborted
	defer func() {
		v := recover()
		d.lock()
		defer d.mu.Unlock()
		if _, ours := v.(injected); v != nil && !ours && !d.panicked {
			panic(v)
		}
		c.err, c.returned, d.calls = err, true, remove(d.calls, c)
		done()
	}()
	err = do()
}

// invocation returns a function that calls invoke. Its arguments then live on the heap, so
// Acquire and Release, which are most of the calls, call invoke from closures of their own.
func (d *driver) invocation(c *call, do func() error, done func()) func() {
	return func() { d.invoke(c, do, done) }
}

// simple is a call that takes and returns nothing.
func (d *driver) simple(kind string, by caller, do func()) func() {
	c := d.begin(kind, by)
	return func() { d.invoke(c, func() error { do(); return nil }, func() { d.run.Pass(callsReturn) }) }
}

func (d *driver) newCaller() caller {
	d.callers++
	return d.callers
}

func (d *driver) use(key string) {
	if !slices.Contains(d.keys, key) {
		d.keys = append(d.keys, key)
	}
}

func (d *driver) acquire(req Request, cancelled bool, timeout time.Duration) func() {
	if len(d.calls) >= maxCalls+d.size*d.config.PerResource {
		return nil
	}
	d.use(req.Key)
	c := d.begin(acquiring, d.newCaller())
	c.Request, c.outgrown = req, d.underWay(resizing)
	var ctx context.Context
	if timeout > 0 {
		ctx, c.cancel = context.WithTimeout(context.Background(), timeout)
		c.ends = d.run.Now() + timeout
	} else {
		ctx, c.cancel = context.WithCancel(context.Background())
	}
	if cancelled {
		c.cancel()
		c.ends = d.run.Now()
	}
	if d.run.Tracing() {
		d.note(c.by, "acquires%s", d.describe(req, cancelled))
	}
	if d.Connect != nil {
		return d.makeRequest(ctx, c)
	}
	return func() { d.callAcquire(ctx, c) }
}

// callAcquire takes the lock.
func (d *driver) callAcquire(ctx context.Context, c *call) {
	var got Lease
	d.invoke(c, func() (err error) {
		got, err = d.ops.Acquire(ctx, c.Request)
		return err
	}, func() {
		if c.err != nil {
			d.failed(c)
		} else {
			d.granted(c, got)
		}
	})
}

func (d *driver) describe(req Request, cancelled bool) (text string) {
	if d.Weighted {
		text += " " + strconv.Itoa(req.Weight)
	}
	if d.Keyed {
		text += " for key " + req.Key
	}
	if cancelled {
		text += " with a cancelled context"
	}
	return text
}

func (d *driver) failed(c *call) {
	d.note(c.by, "fails: %v", c.err)
	d.checkRefusal(c)
	d.checkGivingUp(c)
	d.countFailure(c)
	c.cancel()
	d.failedWeight, d.lastActivity = d.failedWeight+c.Weight, d.run.Now()
}

func (d *driver) granted(c *call, got Lease) {
	if got.Release == nil {
		panic("pooltest: Acquire returned no error, and a Lease with no Release")
	}
	// The context outlives the call, as some pools tie a lease to it.
	l := &lease{Lease: got, Request: c.Request, by: c.by, asked: c.step, lapses: d.run.Now() + d.LeaseTTL}
	if r := got.Resource; r != nil {
		d.checkAge(c, r)
		if r.holders >= d.per && d.per < d.config.PerResource {
			d.share()
		}
	}
	if c.setbacks == d.setbacks {
		d.setbacksAtGrant = d.setbacks
	}
	d.leases = append(d.leases, l)
	d.hold(l, 1)
	d.discards, d.renewable = d.discards || got.Discard != nil, d.renewable || got.Renew != nil
	if r := got.Resource; r != nil {
		d.note(c.by, "gets %v", r)
		r.used, r.leasedAt = true, d.run.Now()
	} else {
		d.note(c.by, "gets it")
	}
	d.measureLeases(c.Key)
	d.checkGrant(c, l)
	d.countGrant(c, got.Resource)
}

// giveBack records the end of the lease before the pool hears of it, as from
// then on the pool may pass it on at any moment.
func (d *driver) giveBack(l *lease, discard bool) func() {
	if l == nil || discard && l.Discard == nil {
		return nil
	}
	if l.Resource != nil {
		d.countSpared(l.Resource)
	}
	d.endLease(l)
	if l.request != nil {
		return d.answer(l)
	}
	if discard {
		if r := l.Resource; r != nil && r.condemned == 0 {
			r.condemned, d.anyUnfit = d.step, true
		}
		d.disturbed = true
		d.note(l.by, "discards")
		return d.simple("Discard", l.by, l.Discard)
	}
	d.note(l.by, "releases")
	c := d.begin(releasing, l.by)
	return func() { d.callRelease(c, l) }
}

// callRelease takes the lock.
func (d *driver) callRelease(c *call, l *lease) {
	d.invoke(c, func() error { l.Release(); return nil }, func() {
		d.ended = l
		d.run.Pass(callsReturn)
	})
}

func (d *driver) endLease(l *lease) {
	l.over, d.leases, d.releasedWeight = true, remove(d.leases, l), d.releasedWeight+l.Weight
	d.hold(l, -1)
	d.measureLeases(l.Key)
	if r := l.Resource; r != nil {
		r.returned, r.idleAt = true, d.run.Now()
	}
}

func (d *driver) releaseAgain() func() {
	if d.ended == nil || !d.SurvivesDoubleRelease {
		return nil
	}
	d.disturbed = true
	d.note(d.ended.by, "releases again")
	return d.simple(releasing, d.ended.by, d.ended.Release)
}

func (d *driver) cancel(c *call) func() {
	if c == nil {
		return nil
	}
	d.note(c.by, "cancels")
	c.ends = min(c.ends, d.run.Now())
	return c.cancel
}

// handOff does both on one goroutine, so the waiter wakes to find that both have
// happened. That is a race which needs no pause.
func (d *driver) handOff(cancelFirst bool, which int) func() {
	c := pick(d.waiters(), which)
	if c == nil {
		return nil
	}
	i := slices.IndexFunc(d.leases, func(l *lease) bool { return l.Key == c.Key })
	if i < 0 {
		return nil
	}
	if cancelFirst {
		cancel, release := d.cancel(c), d.giveBack(d.leases[i], false)
		return func() { cancel(); release() }
	}
	release, cancel := d.giveBack(d.leases[i], false), d.cancel(c)
	return func() { defer cancel(); release() }
}

func (d *driver) prewarm(key string, cancelled bool) func() {
	if d.ops.Prewarm == nil || len(d.calls) >= maxCalls {
		return nil
	}
	d.use(key)
	c := d.begin(prewarming, d.newCaller())
	ctx, cancel := context.WithCancel(context.Background())
	c.Request, c.cancel, d.disturbed = Request{Key: key, Weight: 1}, cancel, true
	if cancelled {
		cancel()
		c.ends = d.run.Now()
	}
	if d.run.Tracing() {
		d.note(c.by, "pre-warms%s", d.describe(c.Request, cancelled))
	}
	return d.invocation(c, func() error { return d.ops.Prewarm(ctx, key) }, func() {
		d.lastActivity = d.run.Now()
		d.run.Pass(callsReturn)
	})
}

// resize does nothing while another is under way, as either might win.
func (d *driver) resize(n int) func() {
	if d.ops.Resize == nil || d.closer != nil || d.underWay(resizing) {
		return nil
	}
	for _, c := range d.calls {
		c.outgrown = c.outgrown || n > d.size
	}
	d.shrunk = d.shrunk || n < d.size
	d.size, d.limit, d.disturbed, d.lastActivity = n, max(d.limit, n), true, d.run.Now()
	d.setbacks++ // a request may have become too large
	d.note(owner, "resizes to %d", n)
	return d.invocation(d.begin(resizing, owner), func() error { d.ops.Resize(n); return nil }, func() {
		d.run.Pass(callsReturn)
		d.resizedIn = d.step
	})
}

// retire leaves in doubt whatever is made while it is under way.
func (d *driver) retire(key string) func() {
	if d.ops.Retire == nil || d.closer != nil {
		return nil
	}
	covered := slices.DeleteFunc(slices.Clone(d.resources), func(r *Resource) bool { return r.Key != key })
	for _, r := range covered {
		r.mayBeDropped = true
	}
	d.disturbed = true
	d.note(owner, "retires what it has%s", d.describeKey(key))
	return d.invocation(d.begin(retiring, owner), func() error { d.ops.Retire(key); return nil }, func() {
		d.run.Pass(callsReturn)
		d.retiredIn = d.step
		d.setbacks++ // those who were waiting may fail
		for _, r := range covered {
			r.retired, d.anyUnfit = cmp.Or(r.retired, d.step), true
		}
	})
}

func (d *driver) underWay(kind string) bool {
	return slices.ContainsFunc(d.calls, func(c *call) bool { return c.kind == kind })
}

func (d *driver) close() func() {
	if d.ops.Close == nil || d.closer != nil || d.underWay(resizing) {
		return nil
	}
	d.note(owner, "closes")
	d.closedInUse = len(d.leases)+len(d.calls) > 0
	if d.ClosesIdleOnly && len(d.calls) == 0 {
		d.idleAtClose = slices.DeleteFunc(slices.Clone(d.resources), func(r *Resource) bool { return !idle(r) })
	}
	d.closer = d.begin("Close", owner)
	return d.invocation(d.closer, func() error { d.ops.Close(); return nil }, func() {
		d.note(owner, "has closed")
		if d.CloseWaits {
			d.checkClosed()
		}
	})
}
