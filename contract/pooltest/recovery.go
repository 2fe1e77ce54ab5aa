package pooltest

import (
	"slices"
	"time"
)

// The methods here take the lock.

// releaseAll cancels every call that can be, and gives every lease back.
func (d *driver) releaseAll() {
	for again := true; again; {
		d.perform(func() func() {
			i := slices.IndexFunc(d.calls, func(c *call) bool { return c.cancel != nil && !c.over(d.run.Now()) })
			if i >= 0 {
				return d.cancel(d.calls[i])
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
	d.releaseAll()
	d.judge()
	if d.is(func() bool { return d.closer == nil }) {
		if d.is(func() bool { return len(d.keys) == 0 }) {
			d.perform(func() func() { d.use(d.request(nil).Key); return nil })
		}
		for _, key := range d.keys {
			d.demandCapacity(key)
		}
		if d.is(func() bool { return d.config.IdleTimeout > 0 && len(d.resources) > 0 }) {
			d.sleep(d.idleLimit() + 1)
			d.judge()
		}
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

// demandCapacity acquires all that there should be for a key, and gives it back.
func (d *driver) demandCapacity(key string) {
	d.lock()
	failed, released, plain := d.failedWeight, d.releasedWeight, !d.disturbed
	lapses := d.lapses
	held := func() int { return d.weightOut(key) + d.lapses - lapses }
	d.mu.Unlock()
	// The first lease shows whether capacity is counted in resources.
	for asked, short := 0, false; !short && d.is(func() bool { return asked < d.capacity() }); asked++ {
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
	got, want := held(), d.capacity()
	d.check(capacityReturns, got >= want, "with every fault ended and every lease back, it granted %d%s, want %d",
		got, d.describeKey(key), want)
	// The failures are to blame if nothing else happened, and if releases, of which
	// some did work, cannot account for it.
	if missing := want - got; failed > 0 && plain && missing <= failed && (missing < released || released == 0) {
		d.check(failureIsFree, missing <= 0, "after Acquire had failed, it granted %d%s, want %d", got, d.describeKey(key), want)
	}
	d.mu.Unlock()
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
		!d.check(closeReturns, d.closer.returned, "Close has not returned, though every lease is back") {
		return
	}
	if d.made > 0 {
		d.check(destroyedOnce, len(d.resources) == 0, "after Close it still has %v, want each destroyed", slices.Clone(d.resources))
	}
	if len(d.calls) == 0 {
		d.run.Closed()
	}
}
