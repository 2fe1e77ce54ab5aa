package workertest

import "github.com/shakedown/shakedown/contract"

// A failure is reported whenever it is seen. A check that holds is counted only
// where a pool with the flaw would have failed it, which this file decides.

// evidence is which bounds the scenario has reached.
type evidence struct {
	// refusedWhenFull says that a task was refused for want of room.
	refusedWhenFull bool
	// stoppedFull says that a task was waiting when the pool was told to stop, and
	// closedInUse that Close was called on a pool that had tasks.
	stoppedFull, closedInUse bool
}

// checkIf is Run.Check, but counts a pass only if the bound was reached.
func (d *driver) checkIf(reached bool, inv *contract.Invariant, ok bool, format string, args ...any) {
	if reached || !ok {
		d.run.Check(inv, ok, format, args...)
	}
}

// countHeldBack looks, once their step has settled, for tasks that a full pool has
// not started. A pool that allowed just one more would have.
func (d *driver) countHeldBack(submitted []*task) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range submitted {
		if t.starts > 0 || d.stopping() || d.busy < t.limit {
			continue
		}
		t.waited, d.refusedWhenFull = t.waiting(), d.refusedWhenFull || t.refused()
		switch d.busy {
		case d.peak:
			d.run.Pass(withinCapacity)
		case t.limit:
			d.run.Pass(shrinks)
		}
	}
}

// countStart is called with the mutex held. In a pool that refuses when full no task
// waits, so a task that starts after a refusal counts in place of a waiter.
func (d *driver) countStart(t *task) {
	if !d.stopping() && (t.waited || d.refusedWhenFull) {
		d.run.Pass(d.unlessResized(noStranded))
	}
}

// noteStop is called with the mutex held, before the pool is told to stop.
func (d *driver) noteStop() {
	if !d.stopping() && d.unstarted > 0 {
		d.stoppedFull = d.first(func(t *task) bool { return t.waited && t.waiting() }) != nil
	}
}
