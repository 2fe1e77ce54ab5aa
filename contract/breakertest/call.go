package breakertest

import (
	"errors"
	"math/bits"
	"runtime"
	"strconv"
	"sync"
)

// A call is one call through the breaker.
type call struct {
	name    string
	slot    int
	outcome string
	err     error // what the service returns, unique to this call
	finish  chan struct{}

	mu     sync.Mutex
	record record
	// seen is the driver's copy of record.
	seen     record
	admitted bool
}

// A record is what has come of a call so far.
type record struct {
	reached            int // how often the service was called
	returned, panicked bool
	err                error
}

// newCall returns nil if too many are running.
func (d *driver) newCall(how string) *call {
	slot := d.taken.firstFree()
	if slot == maxRunning {
		return nil
	}
	d.taken.add(slot)
	d.calls++
	c := &call{name: "call #" + strconv.Itoa(d.calls), slot: slot, outcome: how, finish: make(chan struct{})}
	if how == panicking && d.NoPanics {
		c.outcome = failing
	}
	if c.outcome != succeeding {
		c.err = errors.New("the service is down")
	}
	return c
}

func (c *call) update(change func(*record)) record {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.record)
	return c.record
}

func (c *call) snapshot() record { return c.update(func(*record) {}) }

func (c *call) observe() {
	c.seen = c.snapshot()
	c.admitted = c.seen.reached > 0
}

// release lets the service end the call, if it has not been told to already.
func (c *call) release() {
	select {
	case <-c.finish:
	default:
		close(c.finish)
	}
}

// makeCall makes the call, on a goroutine of its own.
func (d *driver) makeCall(c *call, slow bool) {
	d.run.Name(c.name)
	if c.outcome == panicking {
		defer c.catch()
	}
	err := d.ops.Call(func() error { return d.serve(c, slow) })
	if r := c.update(func(r *record) { r.returned, r.err = true, err }); r.reached == 0 {
		d.run.Note(c.name, "is turned away: %v", err)
	}
}

// catch stops the service's panic, in whatever form the breaker has passed it on.
func (c *call) catch() {
	value := recover()
	if value == nil {
		return
	}
	if _, crash := value.(runtime.Error); crash || c.snapshot().reached == 0 {
		panic(value)
	}
	c.update(func(r *record) { r.returned, r.panicked = true, true })
}

var verbs = map[string]string{succeeding: "succeeds", failing: "fails", panicking: "panics"}

func (d *driver) serve(c *call, slow bool) error {
	c.update(func(r *record) { r.reached++ })
	if slow {
		d.run.Note(c.name, "reaches the service")
		<-c.finish
	}
	d.run.Note(c.name, "%s", verbs[c.outcome])
	if c.outcome == panicking {
		panic(c.err)
	}
	return c.err
}

// maxRunning is the most calls that can be under way at once, which is more than maxTrials.
const maxRunning = 128

// slots is a set of calls that are under way. It is a value, so that states can be compared.
type slots [maxRunning / 64]uint64

func (s *slots) add(i int)     { s[i/64] |= 1 << (i % 64) }
func (s *slots) remove(i int)  { s[i/64] &^= 1 << (i % 64) }
func (s slots) has(i int) bool { return s[i/64]&(1<<(i%64)) != 0 }

func (s slots) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s slots) firstFree() (i int) {
	for i < maxRunning && s.has(i) {
		i++
	}
	return i
}
