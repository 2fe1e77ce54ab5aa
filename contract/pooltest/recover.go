package pooltest

import (
	"slices"
	"time"
)

// The methods here take the lock.

// releaseAll cancels every call that can be, and gives every lease back.
func (w *world) releaseAll() {
	for again := true; again; {
		w.perform(func() func() {
			i := slices.IndexFunc(w.calls, func(c *call) bool { return c.cancel != nil && !c.over(w.run.Now()) })
			if i >= 0 {
				return w.cancel(w.calls[i])
			}
			again = len(w.leases) > 0
			return w.giveBack(pick(w.leases, 0), false)
		})
	}
}

// recover ends every fault and demands that the pool be as good as new.
func (w *world) recover() {
	w.heal()
	w.judge()
	w.releaseAll()
	w.judge()
	if w.is(func() bool { return w.closer == nil }) {
		if w.is(func() bool { return len(w.keys) == 0 }) {
			w.perform(func() func() { w.use(w.request(nil).Key); return nil })
		}
		for _, key := range w.keys {
			w.demandCapacity(key)
		}
		if w.is(func() bool { return w.config.IdleTimeout > 0 && len(w.resources) > 0 }) {
			w.sleep(w.idleLimit() + 1)
			w.judge()
		}
		w.perform(w.close)
	}
	if w.ops.Close != nil {
		// A latecomer finds out whether closing left the pool locked.
		w.perform(func() func() { return w.acquire(w.request(nil), false, 0) })
		w.releaseAll()
	}
	if w.is(func() bool { return len(w.calls) > 0 || w.closer != nil && len(w.resources) > 0 }) {
		w.sleep(time.Minute)
		w.releaseAll()
		w.judge()
	}
	w.checkEnd()
}

// demandCapacity acquires all that there should be for a key, and gives it back.
func (w *world) demandCapacity(key string) {
	w.mu.Lock()
	failed, released, plain := w.failedWeight, w.releasedWeight, !w.disturbed
	w.mu.Unlock()
	// The first lease shows whether capacity is counted in resources.
	for asked, short := 0, false; !short && w.is(func() bool { return asked < w.capacity() }); asked++ {
		w.perform(func() func() { return w.acquire(Request{Key: key, Weight: 1}, false, 0) })
		isShort := func() bool { return w.weightOut(key) <= asked }
		if short = w.is(isShort); short {
			w.sleep(w.patience())
			if w.is(func() bool { return isShort() && len(w.waiters()) == 0 }) {
				w.perform(func() func() { return w.acquire(Request{Key: key, Weight: 1}, false, 0) })
			}
			short = w.is(isShort)
		}
	}
	w.mu.Lock()
	got, want := w.weightOut(key), w.capacity()
	w.run.Check(capacityReturns, got >= want, "with every fault ended and every lease back, it granted %d%s, want %d",
		got, w.describeKey(key), want)
	// The failures are to blame if nothing else happened, and if releases, of which
	// some did work, cannot account for it.
	if missing := want - got; failed > 0 && plain && missing <= failed && (missing < released || released == 0) {
		w.run.Check(failureIsFree, missing <= 0, "after Acquire had failed, it granted %d%s, want %d", got, w.describeKey(key), want)
	}
	w.mu.Unlock()
	w.releaseAll()
}

func (w *world) describeKey(key string) string {
	if w.Keyed {
		return " for key " + key
	}
	return ""
}

func (w *world) checkEnd() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.calls {
		if c.kind != acquiring && c != w.closer {
			w.run.Fail(callsReturn, "%s, called by %s, has not returned", c.kind, c.lane)
		}
	}
	// A Close that a hook's panic has cut short cannot be held to the rest.
	if w.closer == nil || w.closer.err != nil ||
		!w.run.Check(closeReturns, w.closer.returned, "Close has not returned, though every lease is back") {
		return
	}
	if w.made > 0 {
		w.run.Check(destroyedOnce, len(w.resources) == 0, "after Close it still has %v, want each destroyed", slices.Clone(w.resources))
	}
	if len(w.calls) == 0 {
		w.run.Closed()
	}
}
