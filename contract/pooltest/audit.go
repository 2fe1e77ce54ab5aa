package pooltest

import "slices"

// audit compares the pool's account of a key with the checker's. The pool gets
// time to catch up. It takes the lock.
func (d *driver) audit(key string) {
	if d.ops.Stats == nil {
		return
	}
	got, want, atRest := d.readStats(key)
	if atRest && got != want {
		d.sleep(d.patience())
		got, want, atRest = d.readStats(key)
	}
	if atRest {
		d.checkIf(d.is(func() bool { return d.callers > 0 }), statsAgree, got == want, "its Stats%s are %+v, want %+v", d.describeKey(key), got, want)
	}
}

// readStats takes the lock.
func (d *driver) readStats(key string) (got, want Stats, atRest bool) {
	var read Stats
	var c *call
	d.perform(func() func() {
		c = d.begin("Stats", owner)
		return d.invocation(c, func() error { read = d.ops.Stats(key); return nil }, func() { d.run.Pass(callsReturn) })
	})
	d.lock()
	defer d.mu.Unlock()
	// What is on its way out may be counted or not.
	leaving := func(r *Resource) bool { return idle(r) && (r.condemned > 0 || r.mayBeDropped) }
	if !c.returned || !d.hooksIdle() || d.closer != nil || d.lapsing() || len(d.waiters()) < len(d.calls) || d.count(key, leaving) > 0 {
		return got, want, false
	}
	want.Leases = len(slices.DeleteFunc(slices.Clone(d.leases), func(l *lease) bool { return l.Key != key }))
	want.Idle = d.idling(key)
	want.Active = d.existing(key) - want.Idle
	return read, want, true
}
