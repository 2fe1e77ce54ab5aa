package pooltest

import (
	"slices"
	"time"
)

// The methods here take the lock.

// cancelNext cancels the oldest call that can be, if any. It needs the lock.
func (d *driver) cancelNext() func() {
	if i := slices.IndexFunc(d.calls, func(c *call) bool { return c.cancel != nil && !c.over(d.run.Now()) }); i >= 0 {
		return d.cancel(d.calls[i])
	}
	return nil
}

// cancelAll cancels every call that can be.
func (d *driver) cancelAll() {
	for again := true; again; {
		d.perform(func() func() {
			f := d.cancelNext()
			again = f != nil
			return f
		})
	}
}

// releaseAll cancels every call that can be, and gives every lease back.
func (d *driver) releaseAll() {
	for again := true; again; {
		d.perform(func() func() {
			if f := d.cancelNext(); f != nil {
				return f
			}
			again = len(d.leases) > 0
			return d.giveBack(pick(d.leases, 0), false)
		})
	}
}

// recover ends every fault and demands that the pool be as good as new.
func (d *driver) recover() {
	d.heal()
	d.judge()
	d.demandMinimum()
	d.demandRemainder()
	d.releaseAll()
	d.judge()
	if d.is(func() bool { return d.closer == nil }) {
		used := d.is(func() bool { return len(d.keys) > 0 })
		if !used {
			d.perform(func() func() { d.use(d.request(nil).Key); return nil })
		}
		for _, key := range d.keys {
			d.demandCapacity(key, used)
		}
		if d.is(func() bool { return d.config.IdleTimeout > 0 && len(d.resources) > 0 }) {
			d.sleep(d.idleLimit() + 1)
			d.judge()
		}
		d.demandMinimum()
		d.perform(d.close)
	}
	if d.ops.Close != nil {
		// A latecomer finds out whether closing left the pool locked.
		d.perform(func() func() { return d.acquire(d.request(nil), false, 0) })
		d.releaseAll()
	}
	if d.is(func() bool { return len(d.calls) > 0 || d.closer != nil && len(d.resources) > 0 }) {
		d.sleep(time.Minute)
		d.releaseAll()
		d.judge()
	}
	d.checkEnd()
}

// fill acquires all that should be left for a key. It returns how much is then out,
// counting what has lapsed meanwhile, and how much should be.
func (d *driver) fill(key string) (got, want int) {
	if d.Connect != nil {
		return d.fillWithRequests()
	}
	d.lock()
	lapses, out := d.lapses, d.weightOut(key)
	held := func() int { return d.weightOut(key) + d.lapses - lapses }
	d.mu.Unlock()
	// The first lease shows whether capacity is counted in resources.
	for asked, short := out, false; !short && d.is(func() bool { return asked < d.capacity() }); asked++ {
		d.perform(func() func() { return d.acquire(Request{Key: key, Weight: 1}, false, 0) })
		isShort := func() bool { return held() <= asked }
		if short = d.is(isShort); short {
			d.sleep(d.patience())
			if d.is(func() bool { return isShort() && len(d.waiters()) == 0 }) {
				d.perform(func() func() { return d.acquire(Request{Key: key, Weight: 1}, false, 0) })
			}
			short = d.is(isShort)
		}
	}
	d.lock()
	defer d.mu.Unlock()
	return held(), d.capacity()
}

// fillWithRequests is fill for a pool with Connect. A request that is held for long may time
// out and make room, so it waits for the pool to recover with none held.
func (d *driver) fillWithRequests() (got, want int) {
	for try := 0; ; try++ {
		got, want = 0, d.size
		for got < want && d.addRequest(got) {
			got++
		}
		if got == want || try == 1 {
			return got, want
		}
		d.releaseAll()
		d.sleep(d.patience())
	}
}

// addRequest reports whether one more request gets a connection, beside those that are held.
// One that fails is made again, as each connection may turn out to be broken or stale.
func (d *driver) addRequest(held int) bool {
	granted := func() bool { return len(d.leases) > held }
	waiting := func() bool { return !granted() && len(d.waiters()) > 0 }
	for range d.size + 1 {
		d.perform(func() func() { return d.acquire(d.request(nil), false, 0) })
		d.poll(waiting)
		if d.is(granted) || d.is(waiting) {
			break
		}
	}
	return d.is(granted)
}

// A history is what may have cost the pool capacity.
type history struct {
	failed, released int
	disturbed        bool
}

// history needs the lock.
func (d *driver) history() history { return history{d.failedWeight, d.releasedWeight, d.disturbed} }

// blamesFailures reports whether failed calls are to blame for the missing capacity:
// nothing else happened, and the releases cannot account for it, as some of them worked.
func (h history) blamesFailures(missing int) bool {
	return h.failed > 0 && !h.disturbed && missing <= h.failed && (missing < h.released || h.released == 0)
}

// demandRemainder acquires all that failed calls should have left, while the scenario's
// leases are still out. A pool may make good such a loss as leases come back, and
// demandCapacity would not see it.
func (d *driver) demandRemainder() {
	var past history
	if d.is(func() bool {
		past = d.history()
		return d.closer != nil || d.Connect != nil || len(d.leases) == 0 || !past.blamesFailures(1)
	}) {
		return
	}
	d.cancelAll()
	for _, key := range d.keys {
		var out int
		if d.is(func() bool { out = d.weightOut(key); return len(d.calls) > 0 || out >= d.capacity() }) {
			continue
		}
		got, want := d.fill(key)
		d.lock()
		if !d.disturbed && past.blamesFailures(want-got) {
			d.check(failureIsFree, got >= want, "after Acquire had failed, and with %d still out, it granted %d more%s, want %d",
				out, got-out, d.describeKey(key), want-out)
		}
		d.releasedWeight -= got - out // giving these back is no part of the scenario
		d.mu.Unlock()
	}
}

// demandCapacity acquires all that there should be for a key, and gives it back.
func (d *driver) demandCapacity(key string, used bool) {
	d.lock()
	past := d.history()
	d.mu.Unlock()
	got, want := d.fill(key)
	d.checkIf(used, capacityReturns, got >= want, "with every fault ended and every lease back, it granted %d%s, want %d",
		got, d.describeKey(key), want)
	if past.blamesFailures(max(want-got, 1)) {
		d.check(failureIsFree, got >= want, "after Acquire had failed, it granted %d%s, want %d", got, d.describeKey(key), want)
	}
	d.audit(key)
	d.releaseAll()
}

func (d *driver) describeKey(key string) string {
	if d.Keyed {
		return " for key " + key
	}
	return ""
}

func (d *driver) checkEnd() {
	d.lock()
	defer d.mu.Unlock()
	for _, c := range d.calls {
		if c.kind != acquiring && c != d.closer {
			d.run.Fail(callsReturn, "%s, called by %s, has not returned", c.kind, c.by)
		}
	}
	// A Close that a hook's panic has cut short cannot be held to the rest.
	if d.closer == nil || d.closer.err != nil ||
		!d.checkIf(d.closedInUse, closeReturns, d.closer.returned, "Close has not returned, though every lease is back") {
		return
	}
	if d.ClosesIdleOnly {
		left := slices.DeleteFunc(slices.Clone(d.idleAtClose), func(r *Resource) bool { return r.phase != live })
		d.checkIf(len(d.idleAtClose) > 0, destroyedOnce, len(left) == 0, "after Close it still has %v, want what was idle destroyed", left)
		if len(d.resources) > 0 {
			return // they may have goroutines
		}
	} else if d.made > 0 {
		d.check(destroyedOnce, len(d.resources) == 0, "after Close it still has %v, want each destroyed", slices.Clone(d.resources))
	}
	if len(d.calls) == 0 {
		d.run.Closed()
	}
}
