package pooltest

import (
	"fmt"
	"slices"

	"github.com/shakedown/shakedown/contract"
)

var (
	withinSize = &contract.Invariant{
		Name:      "pool.within-size",
		Guarantee: "Resources, counting those being made or destroyed, never pass the size; nor does a semaphore's weight.",
		Unmet:     "no caller asked for one more than a full pool holds",
	}
	withinHolders = &contract.Invariant{
		Name:      "pool.within-holders",
		Guarantee: "No resource has more holders than allowed.",
		Needs:     []*contract.Op{hasResources},
		Unmet:     "no caller came while every resource had all the holders that it may",
	}
	handsOutSound = &contract.Invariant{
		Name:      "pool.hands-out-sound",
		Guarantee: "Nothing destroyed, discarded, retired, gone bad or made for another key is handed out.",
		Needs:     []*contract.Op{hasResources},
		Unmet:     "no lease was granted after a resource had become unfit",
	}
	sparesLeased = &contract.Invariant{
		Name:      "pool.spares-leased",
		Guarantee: "Nothing is destroyed while it is leased.",
		Needs:     []*contract.Op{hasResources},
		Unmet:     "no lease was out when the pool had a reason to destroy",
	}
	reusesIdle = &contract.Invariant{
		Name:      "pool.reuses-idle",
		Guarantee: "An idle resource is used before a new one is made.",
		Needs:     []*contract.Op{hasResources},
		Unmet:     "no caller came alone while a fresh resource was idle",
	}
	noStrandedWaiter = &contract.Invariant{
		Name:      "pool.no-stranded-waiter",
		Guarantee: "Capacity never sits idle while those who wait would fit.",
		Unmet:     "room never came free after a caller had found the pool full",
	}
	growthServes = &contract.Invariant{
		Name:      "pool.growth-serves-waiters",
		Guarantee: "Room made by Resize goes to those who are already waiting.",
		Needs:     []*contract.Op{opResize},
		Unmet:     "no caller was waiting when the pool grew",
	}
	refusesOnlyWhenFull = &contract.Invariant{
		Name:      "pool.refuses-only-when-full",
		Guarantee: "Acquire fails only when its context ends, a hook fails, the pool closes, or it is full and says so.",
		Unmet:     "no caller came at the point where the pool fills up",
	}
	honoursContext = &contract.Invariant{
		Name:      "pool.acquire-honours-context",
		Guarantee: "Acquire returns when its context ends.",
		Unmet:     "no context ended for a caller who had found the pool full",
	}
	failureIsFree = &contract.Invariant{
		Name:      "pool.failed-acquire-is-free",
		Guarantee: "An Acquire that is cancelled or fails costs no capacity.",
		Unmet:     "no Acquire failed in a scenario where nothing else could cost capacity",
	}
	idleExpires = &contract.Invariant{
		Name:      "pool.idle-expires",
		Guarantee: "An idle resource is destroyed after its timeout, neither before nor long after.",
		Needs:     []*contract.Op{hasTimeout},
		Unmet:     "no resource was destroyed for being idle",
	}
	capacityReturns = &contract.Invariant{
		Name:      "pool.capacity-returns",
		Guarantee: "Once faults have ended and leases are back, the whole capacity can be acquired.",
		Unmet:     "no scenario used the pool and left it open",
	}
	callsReturn = &contract.Invariant{
		Name:      "pool.calls-return",
		Guarantee: "Release, Discard, Renew, Prewarm, Resize, Retire and Stats return.",
	}
	closeReturns = &contract.Invariant{
		Name:      "pool.close-returns",
		Guarantee: "Close returns once every lease is back.",
		Needs:     []*contract.Op{opClose},
		Unmet:     "Close was never called on a pool in use",
	}
	destroyedOnce = &contract.Invariant{
		Name:      "pool.destroyed-once",
		Guarantee: "No resource is destroyed twice, and Close destroys them all.",
		Needs:     []*contract.Op{hasResources},
	}
	comesToRest = &contract.Invariant{
		Name:      "pool.comes-to-rest",
		Guarantee: "It does not make, check or destroy resources without end while no time passes.",
		Needs:     []*contract.Op{hasResources},
		Unmet:     "no hook was called after a setback",
	}
	prewarms = &contract.Invariant{
		Name:      "pool.prewarms",
		Guarantee: "With room for a resource and none idle, Prewarm makes one and returns.",
		Needs:     []*contract.Op{hasWarmth},
		Unmet:     "Prewarm was never called alone, with room and nothing idle",
	}
	statsAgree = &contract.Invariant{
		Name:      "pool.stats-agree",
		Guarantee: "At rest, Stats counts the leases and the resources that there are.",
		Needs:     []*contract.Op{opStats},
		Unmet:     "Stats was never read at rest after the pool had been used",
	}
	renews = &contract.Invariant{
		Name:      "pool.renews",
		Guarantee: "Renew succeeds for a lease that is out, and not for one that has ended.",
		Needs:     []*contract.Op{opRenew},
	}
)

func (t *Target) invariants() []*contract.Invariant {
	lacks := map[*contract.Invariant]bool{
		connects: t.Connect == nil, honoursContext: t.IgnoresContext, withinLifetime: t.takes()&MaxLifetime == 0, keepsMinimum: t.takes()&MinIdle == 0,
	}
	all := slices.DeleteFunc([]*contract.Invariant{
		connects, withinSize, withinHolders, handsOutSound, sparesLeased, reusesIdle, noStrandedWaiter, growthServes,
		refusesOnlyWhenFull, honoursContext, failureIsFree, idleExpires, withinLifetime, keepsMinimum, capacityReturns, callsReturn,
		closeReturns, destroyedOnce, comesToRest, prewarms, statsAgree, renews,
	}, func(inv *contract.Invariant) bool { return lacks[inv] })
	return append(all, t.promises()...)
}

// checkRests is called by each hook, and reports whether the hooks are within their allowance.
// No step needs nearly so many calls as that.
func (d *driver) checkRests() bool {
	if now := d.run.Now(); now > d.allowedAt || d.step > d.allowedIn {
		d.allowance, d.allowedAt, d.allowedIn = 1000+20*(len(d.calls)+len(d.resources)+d.limit*d.config.PerResource), now, d.step
	}
	d.allowance--
	return d.checkIf(d.setbacks > 0, comesToRest, d.allowance >= 0, "it is calling its hooks over and over, with no time passing")
}

func (d *driver) checkCreate(r *Resource) {
	if n := d.existing(r.Key); n > d.limit && !d.FreesBeforeClose && !d.DialsAside && !d.CapsIdleOnly {
		d.run.Fail(withinSize, "it began to make %v, so that %d exist at once, want at most %d", r, n, d.limit)
	}
}

// checkSize is for a pool that may pass its size for a while, and so is judged when it has settled.
func (d *driver) checkSize() {
	if d.CapsIdleOnly {
		d.checkIdleSize()
		return
	}
	for _, a := range d.accounts {
		if a.existing <= d.limit || !d.FreesBeforeClose && !d.DialsAside {
			continue
		}
		// An idle one may be in line behind one that is being destroyed.
		closing := d.FreesBeforeClose && slices.ContainsFunc(d.resources, func(r *Resource) bool { return r.phase == destroying })
		n := d.count(a.key, func(r *Resource) bool {
			return (!closing || r.phase == making || !idle(r)) && (d.hooksIdle() || !d.DialsAside || r.used)
		})
		if n > d.limit {
			d.run.Fail(withinSize, "it has %d resources%s at once, want at most %d", n, d.describeKey(a.key), d.limit)
		}
	}
}

// checkIdleSize is for a pool that CapsIdleOnly. It could have failed once more than Size
// have been made, and it is left with just that many.
func (d *driver) checkIdleSize() {
	if !d.hooksIdle() || len(d.calls) > 0 {
		return
	}
	for _, a := range d.accounts {
		n := d.idling(a.key)
		d.checkIf(n == d.limit && d.destroyed, withinSize, n <= d.limit, "it keeps %d resources%s idle, want at most %d", n, d.describeKey(a.key), d.limit)
	}
}

// checkDestroy reports whether r is there to be destroyed.
func (d *driver) checkDestroy(r *Resource) bool {
	if r != nil && r.returned && r.phase > live && r.cutShort {
		return false // Close has destroyed it, and now its lease is back
	}
	if !d.check(destroyedOnce, r != nil && r.phase == live, "it destroyed %v, which was not there to destroy", r) {
		return false
	}
	// What one holder has found broken is of no use to the others.
	d.checkIf(len(d.leases) > 0, sparesLeased, r.holders == 0 || r.condemned > 0 && d.config.PerResource > 1 || d.closeEndsAll(),
		"it destroyed %v while %d held it, want it kept", r, r.holders)
	if d.KeepsIdle {
		d.checkKept(r)
	}
	d.checkTimely(r)
	return true
}

// closeEndsAll reports whether the pool may now destroy what is leased.
func (d *driver) closeEndsAll() bool { return d.CloseEndsLeases && d.closer != nil }

// expect works out what an Acquire must get, when nothing else is going on.
func (d *driver) expect(c *call) {
	if c.ends != never || len(d.calls) > 1 {
		return
	}
	c.judged, c.mustFit = true, d.fits(c.Request)
	fresh := func(r *Resource) bool {
		return idle(r) && r.sound() && !d.aged(r) && (d.config.IdleTimeout == 0 || d.run.Now()-r.leasedAt < d.config.IdleTimeout)
	}
	// A pool that comes upon a stale one may make another, without looking further.
	n := d.idling(c.Key)
	c.mustReuse = n > 0 && n == d.count(c.Key, fresh) && d.existing(c.Key) <= d.size
}

func (d *driver) checkGrant(c *call, l *lease) {
	r := l.Resource
	if out := d.weightOut(c.Key); out > d.limit && (r == nil && d.made == 0 || d.Weighted) {
		d.run.Fail(withinSize, "it granted %s, so that %d is out, want at most %d", c.by, out, d.limit)
	}
	if r == nil && d.made == 0 {
		return
	}
	flaw := d.flaw(c, r)
	d.checkIf(r != nil && d.hadUnfit(r), handsOutSound, flaw == "", "it gave %s %v, %s", c.by, r, flaw)
	if r == nil {
		return
	}
	if r.holders > d.config.PerResource {
		var limit string
		if d.Connect != nil {
			limit = " (a client that is meant to pipeline its requests cannot be checked with Connect)"
		}
		d.run.Fail(withinHolders, "it gave %s %v, which then had %d holders, want at most %d%s", c.by, r, r.holders, d.config.PerResource, limit)
	}
	if d.Drains {
		d.checkDrains(l)
	}
	// With no IdleTimeout given, the pool may have one of its own, and apply it now.
	ownTimeout := d.config.IdleTimeout == 0 && d.droppedIn == d.step && !d.KeepsIdle
	if c.mustReuse && c.step == d.step && c.setbacks == d.setbacks && !ownTimeout {
		d.check(reusesIdle, r.ID <= c.made, "it made %v for %s while another sat idle", r, c.by)
	}
}

// flaw says why r should not have been handed out.
func (d *driver) flaw(c *call, r *Resource) string {
	switch {
	case r == nil || r.ID == 0:
		return "which Hooks.Create did not make"
	case r.Key != c.Key:
		return fmt.Sprintf("which was made for key %q, want one for %q", r.Key, c.Key)
	case r.retired > 0 && r.retired < c.step:
		return "which had been retired"
	case r.condemned >= c.step && d.config.PerResource > 1:
		return "" // another holder condemned it while this call was under way
	case r.phase != live && !d.closeEndsAll():
		return "which it had destroyed"
	case r.condemned > 0:
		return "which had been discarded or found invalid"
	case r.spoiled:
		return "which had gone bad, want it checked with Valid"
	}
	return ""
}

func (d *driver) checkRefusal(c *call) {
	switch {
	case c.over(d.run.Now()):
	case d.closer != nil || c.setbacks != d.setbacks || d.underWay(retiring) || c.ends != never:
		// It may also give up early on a deadline that it cannot meet.
	case d.run.Now() > c.began && (!d.hooksIdle() || d.unblocked > c.began):
		// It may give up on a hook that takes too long.
	case d.Connect != nil && c.step == d.severedIn:
		// It may have taken that connection before it could know.
	case d.RemembersFailure && d.remembers():
	case c.kind == releasing:
		d.run.Fail(refusesOnlyWhenFull, "it failed %s with %q, though the reply had come", c.by, c.err)
	case !d.RefusesWhenFull:
		d.run.Fail(refusesOnlyWhenFull, "it failed %s with %q, want it served or kept waiting", c.by, c.err)
	case d.config.MinIdle > 0 && d.destroyedIn == d.step:
		// What it makes to replace those may fill it.
	case c.judged && c.step == d.step:
		d.check(refusesOnlyWhenFull, !c.mustFit, "it failed %s with %q, though there was room for it", c.by, c.err)
	}
}
