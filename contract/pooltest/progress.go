package pooltest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/internal/text/human"
)

// backOff is how long a pool may wait, after a failure, before it tries again.
const backOff = 30 * time.Second

// remembers reports whether a failed Create may still make the pool refuse. A slow hook
// may delay its next attempt.
func (d *driver) remembers() bool {
	return d.createFailed != never && (!d.hooksIdle() || d.run.Now() < max(d.createFailed, d.unblocked)+backOff)
}

// patience is how long a pool may take to act: it may poll, or back off after a failure.
func (d *driver) patience() time.Duration {
	if d.is(func() bool { return d.setbacks > 0 }) {
		return backOff
	}
	return time.Second
}

// waitToBeServed reports whether the pool has had all its time to serve c. Each new setback restarts the wait.
func (d *driver) waitToBeServed(c *call) bool {
	const most = 8
	for range most {
		patience := d.patience()
		d.lock()
		g := &grace{patience, d.activity()}
		c.grace = g
		d.mu.Unlock()
		d.sleep(patience)
		if d.is(func() bool { c.grace = nil; return d.setbacks == g.before.setbacks || c.returned }) {
			return true
		}
	}
	return false
}

// A grace is the time that a pool is given to serve a waiter who fits, and how things stood at its start.
type grace struct {
	length time.Duration
	before activity
}

// An activity changes whenever the pool makes or destroys a resource, or meets a fault.
type activity struct{ setbacks, made, existing int }

func (d *driver) activity() activity { return activity{d.setbacks, d.made, len(d.resources)} }

// checkGivingUp is for a waiter whom the pool has failed. If its own timeout is too short for any
// waiter to outlast the grace, then a pool that has forgotten one looks like a pool that is slow.
func (d *driver) checkGivingUp(c *call) {
	g, now := c.grace, d.run.Now()
	if g == nil || c.kind != acquiring || c.over(now) || now-c.began > g.length || d.RemembersFailure && d.remembers() {
		return
	}
	if d.activity() == g.before && d.hooksIdle() && d.closer == nil && d.fits(c.Request) {
		d.run.Unconfirmed(noStrandedWaiter, "it failed %s with %q after %s, with room for it and no attempt to serve it. "+
			"A pool may be %s late there, so to tell whether it has forgotten a waiter, set its own timeout to over %s",
			c.by, c.err, human.Duration(now-c.began), human.Duration(g.length), human.Duration(backOff))
	}
}

// judge demands progress, once things have settled. It takes the lock.
func (d *driver) judge() {
	d.checkArrival()
	var late *call
	if d.is(func() bool { late = d.overdue(); return late != nil }) {
		began := d.run.Now()
		if !d.waitToBeServed(late) {
			late = nil
		}
		// One whose context has ended meanwhile has had less time to notice that.
		if d.is(func() bool {
			return late != nil && !late.returned && !late.over(began) && late.over(d.run.Now())
		}) {
			d.sleep(d.patience())
		}
	}
	d.lock()
	defer d.mu.Unlock()
	d.checkSize()
	if !d.hooksIdle() {
		return
	}
	if !d.underWay(resizing) {
		d.limit = d.size
	}
	d.walked(8 * len(d.calls))
	d.countWaiters()
	switch c := d.overdue(); {
	case c == nil || c != late || d.lapsing():
	case c.over(d.run.Now()) && !d.IgnoresContext:
		c.flagged = true
		d.run.Fail(honoursContext, "%s is still blocked, want it to return when its context ended at %s", c.by, human.Duration(c.ends))
	default:
		c.flagged = true
		inv := noStrandedWaiter
		if c.outgrown {
			inv = growthServes
		}
		d.run.Fail(inv, "%s is still waiting with %d of %d in use, want it served", c.by, d.weightOut(c.Key), d.capacity())
	}
	for _, c := range d.calls {
		c.outgrown = c.outgrown && d.fits(c.Request)
	}
	d.checkIdle()
}

func (d *driver) capacity() int {
	if d.sharing() {
		return d.size * d.per
	}
	return d.size
}

// overdue returns an Acquire that has no reason to be blocked, or nil.
func (d *driver) overdue() *call {
	if !d.hooksIdle() {
		return nil
	}
	for _, c := range d.calls {
		blocks := func(other *call) bool { return other.kind == acquiring && other.Key == c.Key && !d.fits(other.Request) }
		if c.kind == acquiring && !c.flagged && (c.over(d.run.Now()) && !d.IgnoresContext || d.closer == nil && !slices.ContainsFunc(d.calls, blocks)) {
			return c
		}
	}
	return nil
}
