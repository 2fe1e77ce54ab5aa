package pooltest

import (
	"slices"

	"github.com/shakedown/shakedown/contract"
)

// A failure is reported whenever it is seen. A check that holds is counted only
// where a pool with the flaw would have failed it, which this file decides.

// evidence is which bounds the scenario has reached.
type evidence struct {
	// turnedAway says that a caller was refused for want of room.
	turnedAway bool
	// anyUnfit says that some resource has become unfit to hand out, and destroyed
	// that the pool has destroyed one.
	anyUnfit, destroyed bool
	// closedInUse says that Close was called with a lease out or a call under way.
	closedInUse bool
	// idleAtClose holds what a Close that ClosesIdleOnly had to destroy.
	idleAtClose []*Resource
	// outlived says that the pool has destroyed a resource for its age, and expired one
	// for being idle.
	outlived, expired bool
}

// checkIf is check, but counts a pass only if the bound was reached.
func (d *driver) checkIf(reached bool, inv *contract.Invariant, ok bool, format string, args ...any) bool {
	return ok && !reached || d.check(inv, ok, format, args...)
}

func (d *driver) passIf(reached bool, inv *contract.Invariant) {
	if reached {
		d.run.Pass(inv)
	}
}

// countWaiters looks at the callers who are left waiting when no hook is running.
func (d *driver) countWaiters() {
	if d.closer != nil {
		return
	}
	for i, c := range d.calls {
		if c.kind != acquiring || c.waited || c.over(d.run.Now()) || d.fits(c.Request) {
			continue
		}
		c.waited = true
		d.passIf(!d.RefusesWhenFull && c.ends == never && c.setbacks == d.setbacks, refusesOnlyWhenFull)
		// One who is behind another may be waiting only for its turn.
		if !slices.ContainsFunc(d.calls[:i], func(other *call) bool { return other.Key == c.Key }) {
			d.countHeldBack(c)
		}
	}
}

// countHeldBack is for a caller whom a full pool has kept waiting or refused. A pool
// that allowed just one more would have served it.
func (d *driver) countHeldBack(c *call) {
	a := d.account(c.Key)
	if d.sharing() {
		d.passIf(a.existing == d.limit, withinSize)
	} else {
		d.passIf(a.weight+c.Weight == d.limit+1, withinSize)
	}
	d.passIf(a.crowded > 0 && d.per == d.config.PerResource, withinHolders)
	d.passIf(a.leased > 0 && d.destroyed, sparesLeased)
	if d.Drains && d.shrunk && !d.underWay(resizing) {
		d.passIf(d.leasedSinceResize(c.Key) == d.size, drains)
	}
}

// countFailure is for an Acquire that has returned an error.
func (d *driver) countFailure(c *call) {
	full := d.closer == nil && !d.fits(c.Request)
	switch {
	case c.over(d.run.Now()):
		d.passIf((c.waited || full && c.setbacks == d.setbacks) && !d.IgnoresContext, honoursContext)
	case full && c.judged && !c.mustFit && !c.waited && c.setbacks == d.setbacks:
		d.turnedAway = true
		d.countHeldBack(c)
	}
}

// countGrant is for an Acquire that has succeeded. Where nobody need ever wait, the
// caller who follows a refusal stands for the waiter.
func (d *driver) countGrant(c *call, r *Resource) {
	// With no timeout nothing is ever due, so what shows that r was kept is its next use.
	kept := r != nil && r.returned && r.holders == 1 && d.run.Now() > r.idleAt
	d.passIf(d.KeepsIdle && d.config.IdleTimeout == 0 && kept, keepsIdle)
	d.passIf(c.waited || d.turnedAway, noStrandedWaiter)
	d.passIf(c.outgrown && (c.waited || d.RefusesWhenFull), growthServes)
	if d.RefusesWhenFull && c.mustFit && c.step == d.step && c.setbacks == d.setbacks {
		d.passIf(!d.fits(Request{Key: c.Key, Weight: 1}), refusesOnlyWhenFull)
	}
}

// hadUnfit reports whether the pool had anything unfit that it might have handed out
// instead of r. If no step can make a resource unfit, one that has come back must do.
func (d *driver) hadUnfit(r *Resource) bool {
	if d.discards || d.Connect != nil || d.Validates || d.Keyed || d.ops.Retire != nil {
		return d.anyUnfit || d.existing(r.Key) < len(d.resources)
	}
	return d.anyUnfit || r.returned
}

// countSpared is for a lease that is given back with its resource intact, which the
// pool may have had a reason to destroy.
func (d *driver) countSpared(r *Resource) {
	overdue := d.config.IdleTimeout > 0 && d.run.Now()-r.leasedAt > d.config.IdleTimeout
	d.passIf(r.phase == live && (d.closer != nil && !d.CloseEndsLeases || r.retired > 0 || overdue || d.existing(r.Key) > d.size), sparesLeased)
}
