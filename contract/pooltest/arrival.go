package pooltest

import "slices"

// An arrival is an Acquire or a Prewarm that is made while nothing else moves, so
// that what follows in its step is the pool's answer to it.
type arrival struct {
	*call
	// late says that Close had returned.
	late bool
	// ahead is how many others were waiting for its key.
	ahead int
	// What the pool must do, and what it must not. If neither, it is free.
	mustMake, mustNotMake, mustRefuse, mustNotRefuse bool
}

// arrive works out what must come of c.
func (d *driver) arrive(c *call) {
	if c.kind == acquiring && d.hooksIdle() && d.closer == nil {
		d.expect(c)
	}
	a := arrival{call: c, late: d.closer != nil && d.closer.returned && d.closer.err == nil}
	busy := slices.ContainsFunc(d.calls, func(other *call) bool {
		return other != c && (other.kind != acquiring && other.kind != prewarming || other.over(d.run.Now()))
	})
	switch {
	case d.closer != nil || busy:
	case c.over(d.run.Now()):
		a.mustNotMake = true
	case c.kind == prewarming:
		vacant := func(r *Resource) bool { return r.holders < d.config.PerResource }
		a.mustMake = d.hooksIdle() && len(d.calls) == 1 && d.sharing() && d.existing(c.Key) < d.size && d.count(c.Key, vacant) == 0
	case c.ends == never && (d.OnDemand || d.Queue != 0):
		d.compareDemand(&a)
	}
	d.arrival = a
}

// compareDemand sets the demand for a key against its supply.
func (d *driver) compareDemand(a *arrival) {
	for _, other := range d.calls {
		if other != a.call && other.kind == acquiring && other.Key == a.Key {
			a.ahead++
		}
	}
	queue := max(d.Queue, 0)
	if !d.sharing() {
		full := d.hooksIdle() && !d.fits(a.Request)
		a.mustRefuse, a.mustNotRefuse = full && a.ahead >= queue, full && a.ahead < queue
		return
	}
	// Of the leases that its resources have room for, the pool can surely give
	// sure, and maybe as many as possible. shareable of those are on leased ones.
	var sure, possible, shareable, leased int
	per, room := d.per, d.size-d.existing(a.Key)
	d.walked(len(d.resources))
	for _, r := range d.resources {
		if r.Key != a.Key {
			continue
		}
		vacancies := per - r.holders
		if r.phase == destroying || r.condemned > 0 || r.retired > 0 {
			vacancies = 0
		}
		possible += vacancies
		if !r.mayBeDropped && !r.spoiled && room >= 0 {
			sure += vacancies
		}
		if !idle(r) {
			shareable, leased = shareable+vacancies, leased+1
		}
	}
	a.mustMake, a.mustNotMake = a.ahead >= possible && room > 0, a.ahead < sure
	a.mustRefuse = a.ahead >= queue+shareable+per*max(d.size-leased, 0)
	a.mustNotRefuse = a.ahead < queue+sure+per*max(room, 0)
}

// checkArrival is called when the step has settled. It takes the lock.
func (d *driver) checkArrival() {
	a := d.arrival // only the driver's own goroutine uses the field
	d.arrival = (arrival{})
	if a.call == nil {
		return
	}
	if a.kind == prewarming && a.mustMake && d.is(func() bool { return d.hooksIdle() && (!a.returned || d.made == a.made) }) {
		d.sleep(d.patience())
	}
	d.lock()
	defer d.mu.Unlock()
	made, refused := d.made-a.made, a.returned && a.err != nil
	switch {
	case a.late && d.CloseWaits:
		d.check(closeWaits, refused, "it did not fail the %s of %s after Close had returned", a.kind, a.by)
	case a.setbacks != d.setbacks: // a hook has failed, which excuses any answer
	case a.kind == prewarming && a.mustMake:
		if d.hooksIdle() {
			d.check(prewarms, a.returned, "Prewarm has not returned, though there was room")
			d.check(prewarms, made > 0, "Prewarm made nothing, though there was room")
		}
	default:
		d.checkDemand(a, made)
		d.checkQueue(a, refused)
	}
}
