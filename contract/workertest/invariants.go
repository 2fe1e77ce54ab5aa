package workertest

import "github.com/shakedown/shakedown/contract"

var (
	withinCapacity = &contract.Invariant{
		Name:      "workers.within-capacity",
		Guarantee: "No more tasks run at once than the pool's size.",
		Unmet:     "no task was submitted while every worker was busy",
	}
	runsOnce = &contract.Invariant{
		Name:      "workers.runs-once",
		Guarantee: "An accepted task runs exactly once, unless stopping may drop it, and a refused one never runs.",
	}
	noStranded = &contract.Invariant{
		Name:      "workers.no-stranded-task",
		Guarantee: "No task waits, in a queue or in Submit, while the pool has room.",
		Unmet:     "no worker came free after a task had found the pool full",
	}
	refusesWhenFull = &contract.Invariant{
		Name:      "workers.refuses-only-when-full",
		Guarantee: "A pool that is open and has room accepts a task.",
		Unmet:     "no task was submitted for the last free worker",
	}
	whenFull = &contract.Invariant{
		Name:      "workers.when-full",
		Guarantee: "A task that finds every worker busy is kept waiting, queued or refused, as declared.",
		Unmet:     "no task found every worker busy and was held back",
	}
	capacityReturns = &contract.Invariant{
		Name:      "workers.capacity-returns",
		Guarantee: "However its tasks ended, the pool can run its full size at once again.",
		Unmet:     "no scenario ran a task and left the pool open at its first size",
	}
	shrinks = &contract.Invariant{
		Name:      "workers.resize-limits",
		Guarantee: "A task submitted after the pool has shrunk starts only within the new size.",
		Needs:     []*contract.Op{opResize},
		Unmet:     "no task was submitted to a pool that had shrunk and was full",
	}
	resizeServes = &contract.Invariant{
		Name:      "workers.resize-serves",
		Guarantee: "Resize returns, and the whole of the new size is then put to use.",
		Needs:     []*contract.Op{opResize},
		Unmet:     "the pool was never filled after a Resize",
	}
	closeReturns = &contract.Invariant{
		Name:      "workers.close-returns",
		Guarantee: "Close returns once the tasks have ended.",
		Needs:     []*contract.Op{opClose},
		Unmet:     "Close was never called on a pool that had tasks",
	}
	closeWaits = &contract.Invariant{
		Name:      "workers.close-waits",
		Guarantee: "Close does not return before the tasks that it declares it waits for.",
		Needs:     []*contract.Op{opClose},
		Unmet:     "Close was never called on a pool that had tasks",
	}
	stopFrees = &contract.Invariant{
		Name:      "workers.stop-frees-submitters",
		Guarantee: "No caller is left waiting in Submit once the pool has stopped.",
		Needs:     []*contract.Op{opStopInUse},
		Unmet:     "no task was waiting when the pool was stopped",
	}
	lateSubmit = &contract.Invariant{
		Name:      "workers.late-submit",
		Guarantee: "A task submitted as or after the pool stops is refused or run, and hangs nothing.",
		Needs:     []*contract.Op{opStopInUse},
		Unmet:     "no task was submitted to a pool that was stopping",
	}
)

func (t *Target) invariants() []*contract.Invariant {
	all := []*contract.Invariant{
		withinCapacity, runsOnce, noStranded, refusesWhenFull, whenFull, capacityReturns,
		shrinks, resizeServes, closeReturns, lateSubmit,
	}
	if t.OnClose != NoWait {
		all = append(all, closeWaits)
	}
	if t.WhenFull == Block {
		all = append(all, stopFrees)
	}
	return all
}

// unlessResized blames lost capacity on Resize once there has been one, so that
// a flaw in resizing neither hides another flaw nor is mistaken for one.
func (d *driver) unlessResized(inv *contract.Invariant) *contract.Invariant {
	if d.resized {
		return resizeServes
	}
	return inv
}

// strandedBy names what is broken when t waits beside a free worker. If the pool had
// that worker all along, and a task's end has freed it, Resize is not to blame.
func (d *driver) strandedBy(t *task) *contract.Invariant {
	if d.ended() > t.endedBefore && d.busy < min(t.floor, d.knownCapacity) {
		return noStranded
	}
	return d.unlessResized(noStranded)
}

// unlessLate is unlessResized for a Submit to a pool that was stopping.
func (d *driver) unlessLate(inv *contract.Invariant) *contract.Invariant {
	if d.lateSubmits > 0 {
		return lateSubmit
	}
	return inv
}

// The next three checks are made as things happen, with the mutex held.

func (d *driver) checkCapacity(t *task) {
	switch {
	case d.busy > d.peak:
		d.run.Fail(withinCapacity, "%d tasks run at once, want at most %d", d.busy, d.peak)
	case d.busy > t.limit:
		d.run.Fail(shrinks, "%d tasks run at once after a resize to %d, want at most that", d.busy, t.limit)
	}
}

func (d *driver) checkRefusedNeverRuns(t *task) {
	d.run.Check(runsOnce, t.starts == 0, "%v was refused (%v) and ran, want only one of the two", t, t.err)
}

func (d *driver) checkCloseWaited() {
	if d.OnClose == NoWait || d.cancelled || d.first(func(t *task) bool { return t.early }) == nil {
		return
	}
	if t := d.first(func(t *task) bool { return t.early && t.running() }); t != nil {
		d.run.Fail(closeWaits, "Close returned while %v was running, want it to wait", t)
		return
	}
	t := d.first(func(t *task) bool { return t.early && d.owes(t) })
	d.run.Check(closeWaits, t == nil, "Close returned before %v had run, want it run first", t)
}

// checkAnswers judges the calls of Submit in one step, which began with ahead
// tasks in the pool. Each may have come last, and before any task had ended.
func (d *driver) checkAnswers(submitted []*task, ahead int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stopping() {
		return
	}
	others := ahead + len(submitted) - 1
	for _, t := range submitted {
		blocked := !t.answered && t.waiting()
		switch {
		case others < d.floor:
			d.checkIf(others == d.floor-1, d.unlessResized(refusesWhenFull), !t.refused(),
				"%v was refused (%v) with %d of %d workers taken, want it accepted", t, t.err, others, d.floor)
		case d.resized:
			// Workers that are leaving may take up room, so "full" is not exact.
		case d.WhenFull == Refuse:
			d.checkIf(t.starts == 0, whenFull, !blocked, "Submit of %v blocks, want it refused", t)
		case others > d.size || len(submitted) > 1:
			// A bounded backlog may be full too.
		case t.refused():
			d.run.Fail(whenFull, "%v was refused (%v) by a full pool, want it kept", t, t.err)
		default:
			d.checkIf(t.starts == 0, whenFull, !blocked || d.WhenFull == Block,
				"Submit of %v blocks, want it queued", t)
		}
	}
}

// checkServed gives a task that waits beside a free worker Slack to start.
func (d *driver) checkServed() {
	for startedBefore := -1; d.overdue(&startedBefore); {
		d.run.Sleep(d.Slack)
		d.forgetFinished()
	}
}

// overdue reports whether a task should have started and may still get more
// time, which it does for as long as others have started since the last look.
func (d *driver) overdue(startedBefore *int) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	t := d.firstWaiting()
	switch {
	case t == nil || d.stopping() || d.stranded || d.busy >= d.floor:
	case d.started != *startedBefore:
		*startedBefore = d.started
		return true
	default:
		d.stranded = true
		d.run.Fail(d.strandedBy(t),
			"%v has waited %v with %d of %d workers busy, want it started", t, d.Slack, d.busy, d.floor)
	}
	return false
}

func (d *driver) checkFilled(startedBefore int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	got := d.started - startedBefore
	d.checkIf(startedBefore > 0 || d.resized, d.unlessResized(capacityReturns), got >= d.size,
		"with every earlier task ended it runs %d at once, want %d", got, d.size)
}

func (d *driver) checkNoTaskLost() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range d.tasksThat(d.owes) {
		if t.late {
			d.run.Fail(lateSubmit, "%v was accepted by a pool that was stopping and never ran, want it refused or run", t)
		} else {
			d.run.Fail(runsOnce, "%v was accepted and never ran, want it run", t)
		}
	}
}

func (d *driver) checkAllReturned() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	const hangs = "%s has not returned though no task is running, want it to return"
	t := d.first(func(t *task) bool { return !t.answered })
	switch {
	case t != nil && t.late:
		d.run.Fail(lateSubmit, hangs, "Submit of "+t.String())
	case t != nil && d.stopping() && d.WhenFull == Block:
		d.run.Fail(stopFrees, hangs, "Submit of "+t.String())
	case t != nil:
		d.run.Fail(d.unlessResized(noStranded), hangs, "Submit of "+t.String())
	case d.stoppedFull && d.WhenFull == Block && (d.cancelled || !d.NoLateSubmit):
		d.run.Pass(stopFrees)
	}
	if d.resizing {
		d.run.Fail(resizeServes, hangs, "Resize")
	}
	if d.closing {
		if d.closed && d.closedInUse {
			d.run.Pass(closeReturns)
		}
		d.checkIf(d.lateSubmits > 0, d.unlessLate(closeReturns), d.closed, hangs, "Close")
	}
	return t == nil && !d.resizing && d.closing == d.closed
}
