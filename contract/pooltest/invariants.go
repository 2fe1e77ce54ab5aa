package pooltest

import (
	"fmt"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/human"
)

func invariant(name, guarantee string, needs ...*contract.Op) *contract.Invariant {
	return &contract.Invariant{Name: "pool." + name, Guarantee: guarantee, Needs: needs}
}

var (
	withinSize = invariant("within-size",
		"Resources, counting those being made or destroyed, never pass the size; nor does a semaphore's weight.")
	withinHolders = invariant("within-holders",
		"No resource has more holders than allowed.", hasResources)
	handsOutSound = invariant("hands-out-sound",
		"Nothing destroyed, discarded, gone bad or made for another key is handed out.", hasResources)
	sparesLeased = invariant("spares-leased",
		"Nothing is destroyed while it is leased.", hasResources)
	reusesIdle = invariant("reuses-idle",
		"An idle resource is used before a new one is made.", hasResources)
	noStrandedWaiter = invariant("no-stranded-waiter",
		"Capacity never sits idle while those who wait would fit.")
	growthServes = invariant("growth-serves-waiters",
		"Room made by Resize goes to those who are already waiting.", opResize)
	refusesOnlyWhenFull = invariant("refuses-only-when-full",
		"Acquire fails only when its context ends, a hook fails, the pool closes, or it is full and says so.")
	honoursContext = invariant("acquire-honours-context",
		"Acquire returns when its context ends.")
	failureIsFree = invariant("failed-acquire-is-free",
		"An Acquire that is cancelled or fails costs no capacity.")
	idleExpires = invariant("idle-expires",
		"An idle resource is destroyed after its timeout, neither before nor long after.", hasTimeout)
	capacityReturns = invariant("capacity-returns",
		"Once faults have ended and leases are back, the whole capacity can be acquired.")
	callsReturn = invariant("calls-return",
		"Release, Discard, Prewarm and Resize return.")
	closeReturns = invariant("close-returns",
		"Close returns once every lease is back.", opClose)
	destroyedOnce = invariant("destroyed-once",
		"No resource is destroyed twice, and Close destroys them all.", hasResources)

	invariants = []*contract.Invariant{
		withinSize, withinHolders, handsOutSound, sparesLeased, reusesIdle, noStrandedWaiter, growthServes,
		refusesOnlyWhenFull, honoursContext, failureIsFree, idleExpires, capacityReturns, callsReturn, closeReturns, destroyedOnce,
	}
)

func (w *world) checkCreate(r *Resource) {
	n := w.existing(r.Key)
	w.run.Check(withinSize, n <= w.limit, "it began to make %v, so that %d exist at once, want at most %d", r, n, w.limit)
}

// checkDestroy reports whether r is there to be destroyed.
func (w *world) checkDestroy(r *Resource) bool {
	if !w.run.Check(destroyedOnce, r != nil && r.phase == live, "it destroyed %v, which was not there to destroy", r) {
		return false
	}
	// What one holder has found broken is of no use to the others.
	w.run.Check(sparesLeased, r.holders == 0 || r.condemned > 0 && w.config.PerResource > 1,
		"it destroyed %v while %d held it, want it kept", r, r.holders)

	// A pool may keep only so many idle, and drop the rest as they come back.
	now := w.run.Now()
	if age := now - r.leasedAt; w.config.IdleTimeout > 0 && r.sound() && r.holders == 0 && w.closer == nil &&
		now > max(r.idleAt, w.stirred, w.sleptFrom) && w.existing(r.Key) <= w.size {
		w.run.Check(idleExpires, age >= w.config.IdleTimeout, "it destroyed %v only %s after its last use, want it kept for %s",
			r, human.Duration(age), human.Duration(w.config.IdleTimeout))
	}
	return true
}

// expect works out what an Acquire must get, when nothing else is going on.
func (w *world) expect(c *call) {
	if w.closer != nil || c.ends != never || len(w.calls) > 1 {
		return
	}
	c.judged, c.mustFit = true, w.fits(c.Request)
	idle := func(r *Resource) bool { return r.holders == 0 }
	fresh := func(r *Resource) bool {
		return idle(r) && r.sound() && (w.config.IdleTimeout == 0 || w.run.Now()-r.leasedAt < w.config.IdleTimeout)
	}
	// A pool that comes upon a stale one may make another, without looking further.
	n := w.count(c.Key, idle)
	c.mustReuse = n > 0 && n == w.count(c.Key, fresh) && w.existing(c.Key) <= w.size
}

func (w *world) checkGrant(c *call, l *lease) {
	if w.run.Pass(refusesOnlyWhenFull); c.outgrown {
		w.run.Pass(growthServes)
	}
	r := l.Resource
	if r == nil && w.made == 0 || w.Weighted {
		out := w.weightOut(c.Key)
		w.run.Check(withinSize, out <= w.limit, "it granted %s, so that %d is out, want at most %d", c.lane, out, w.limit)
	}
	if r == nil && w.made == 0 {
		return
	}
	flaw := w.flaw(c, r)
	if w.run.Check(handsOutSound, flaw == "", "it gave %s %v, %s", c.lane, r, flaw); r == nil {
		return
	}
	w.run.Check(withinHolders, r.holders <= w.config.PerResource, "it gave %s %v, which then had %d holders, want at most %d",
		c.lane, r, r.holders, w.config.PerResource)
	if c.mustReuse && c.step == w.step && c.setbacks == w.setbacks {
		w.run.Check(reusesIdle, r.ID <= c.made, "it made %v for %s while another sat idle", r, c.lane)
	}
}

// flaw says why r should not have been handed out.
func (w *world) flaw(c *call, r *Resource) string {
	switch {
	case r == nil || r.ID == 0:
		return "which Hooks.Create did not make"
	case r.Key != c.Key:
		return fmt.Sprintf("which was made for key %q, want one for %q", r.Key, c.Key)
	case r.condemned >= c.step && w.config.PerResource > 1:
		return "" // another holder condemned it while this call was under way
	case r.phase != live:
		return "which it had destroyed"
	case r.condemned > 0:
		return "which had been discarded or found invalid"
	case r.spoiled:
		return "which had gone bad, want it checked with Valid"
	}
	return ""
}

func (w *world) checkRefusal(c *call) {
	switch {
	case c.over(w.run.Now()):
		w.run.Pass(honoursContext)
	case w.closer != nil || c.setbacks != w.setbacks || c.ends != never:
		// It may also give up early on a deadline that it cannot meet.
	case !w.RefusesWhenFull:
		w.run.Fail(refusesOnlyWhenFull, "it failed %s with %q, want it served or kept waiting\n"+
			"(if it refuses when it is full, set RefusesWhenFull)", c.lane, c.err)
	case c.judged && c.step == w.step:
		w.run.Check(refusesOnlyWhenFull, !c.mustFit, "it failed %s with %q, though there was room for it", c.lane, c.err)
	}
}

// patience is how long a pool may take to act: it may poll, or back off after a failure.
func (w *world) patience() time.Duration {
	if w.is(func() bool { return w.setbacks > 0 }) {
		return 30 * time.Second
	}
	return time.Second
}

// judge demands progress, once things have settled. It takes the lock.
func (w *world) judge() {
	var suspect *call
	if w.is(func() bool { suspect = w.overdue(); return suspect != nil }) {
		w.sleep(w.patience())
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.calm() {
		return
	}
	if !w.resizing() {
		w.limit = w.size
	}
	switch c := w.overdue(); {
	case c == nil || c != suspect:
		if w.closer == nil && w.callers > 0 {
			w.run.Pass(noStrandedWaiter)
		}
	case c.over(w.run.Now()):
		c.flagged = true
		w.run.Fail(honoursContext, "%s is still blocked, want it to return when its context ended at %s", c.lane, human.Duration(c.ends))
	default:
		c.flagged = true
		inv := noStrandedWaiter
		if c.outgrown {
			inv = growthServes
		}
		w.run.Fail(inv, "%s is still waiting with %d of %d in use, want it served", c.lane, w.weightOut(c.Key), w.capacity())
	}
	for _, c := range w.calls {
		c.outgrown = c.outgrown && w.fits(c.Request)
	}
	w.checkIdle()
}

func (w *world) capacity() int {
	if w.sharing() {
		return w.size * w.config.PerResource
	}
	return w.size
}

// overdue returns an Acquire that has no reason to be blocked, or nil.
func (w *world) overdue() *call {
	if !w.calm() {
		return nil
	}
	for _, c := range w.calls {
		blocks := func(other *call) bool { return other.kind == acquiring && other.Key == c.Key && !w.fits(other.Request) }
		if c.kind == acquiring && !c.flagged && (c.ends != never && c.over(w.run.Now()) || w.closer == nil && !slices.ContainsFunc(w.calls, blocks)) {
			return c
		}
	}
	return nil
}

func (w *world) idleLimit() time.Duration { return 2*w.config.IdleTimeout + w.IdleSlack }

func (w *world) checkIdle() {
	if w.config.IdleTimeout == 0 || w.closer != nil {
		return
	}
	for _, r := range w.resources {
		if idle := w.run.Now() - max(r.idleAt, w.stirred); r.holders == 0 && idle > w.idleLimit() {
			w.run.Fail(idleExpires, "%v has been idle for %s, want it destroyed after %s\n(if its reaper seldom runs, set IdleSlack)",
				r, human.Duration(idle), human.Duration(w.config.IdleTimeout))
		}
	}
}
