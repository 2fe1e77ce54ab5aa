package workertest

import "github.com/shakedown/shakedown/contract"

var (
	withinCapacity  = invariant("within-capacity", "No more tasks run at once than the pool's size.")
	runsOnce        = invariant("runs-once", "An accepted task runs exactly once, unless stopping may drop it, and a refused one never runs.")
	noStranded      = invariant("no-stranded-task", "No task waits, in a queue or in Submit, while the pool has room.")
	refusesWhenFull = invariant("refuses-only-when-full", "A pool that is open and has room accepts a task.")
	whenFull        = invariant("when-full", "A task that finds every worker busy is kept waiting, queued or refused, as declared.")
	capacityReturns = invariant("capacity-returns", "However its tasks ended, the pool can run its full size at once again.")
	shrinks         = invariant("resize-limits", "A task submitted after the pool has shrunk starts only within the new size.", opResize)
	resizeServes    = invariant("resize-serves", "Resize returns, and the whole of the new size is then put to use.", opResize)
	closeReturns    = invariant("close-returns", "Close returns once the tasks have ended.", opClose)
	closeWaits      = invariant("close-waits", "Close does not return before the tasks that it declares it waits for.", opClose)
	stopFrees       = invariant("stop-frees-submitters", "No caller is left waiting in Submit once the pool has stopped.", opShutdown)
	lateSubmit      = invariant("late-submit", "A task submitted as or after the pool stops is refused or run, and hangs nothing.", opShutdown)
)

func invariant(name, guarantee string, needs ...*contract.Op) *contract.Invariant {
	return &contract.Invariant{Name: "workers." + name, Guarantee: guarantee, Needs: needs}
}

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
// a flaw in resizing neither hides another nor is taken for it.
func (p *pool) unlessResized(inv *contract.Invariant) *contract.Invariant {
	if p.resized {
		return resizeServes
	}
	return inv
}

// unlessLate does the same for a Submit to a pool that was stopping.
func (p *pool) unlessLate(inv *contract.Invariant) *contract.Invariant {
	if p.lateSubmits > 0 {
		return lateSubmit
	}
	return inv
}

// The next three checks are made as things happen, with the mutex held.

func (p *pool) checkCapacity(t *task) {
	within := p.run.Check(withinCapacity, p.busy <= p.peak, "%d tasks run at once, want at most %d", p.busy, p.peak)
	if within && t.limit < p.peak {
		p.run.Check(shrinks, p.busy <= t.limit, "%d tasks run at once after a resize to %d, want at most that", p.busy, t.limit)
	}
}

func (p *pool) checkRefusedNeverRuns(t *task) {
	p.run.Check(runsOnce, t.starts == 0, "%v was refused (%v) and ran, want only one of the two", t, t.err)
}

func (p *pool) checkCloseWaited() {
	if p.OnClose == NoWait || p.cancelled || p.first(func(t *task) bool { return t.early }) == nil {
		return
	}
	if t := p.first(func(t *task) bool { return t.early && t.running() }); t != nil {
		p.run.Fail(closeWaits, "Close returned while %v was running, want it to wait; if it need not, set OnClose to NoWait", t)
		return
	}
	t := p.first(func(t *task) bool { return t.early && p.owes(t) })
	p.run.Check(closeWaits, t == nil, "Close returned before %v had run, want it run first; if it may be dropped, set OnClose to Drop", t)
}

// checkAnswers judges the calls of Submit in one step, which began with ahead
// tasks in the pool. Each may have come last, and before any task had ended.
func (p *pool) checkAnswers(submitted []*task, ahead int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopping() {
		return
	}
	others := ahead + len(submitted) - 1
	for _, t := range submitted {
		blocked := !t.answered && t.waiting()
		switch {
		case others < p.floor:
			if t.starts > 0 {
				p.run.Pass(p.unlessResized(noStranded))
			}
			p.run.Check(p.unlessResized(refusesWhenFull), !t.refused(),
				"%v was refused (%v) with %d of %d workers taken, want it accepted", t, t.err, others, p.floor)
		case p.resized:
			// Workers that are leaving may take up room, so "full" is not exact.
		case p.WhenFull == Refuse:
			p.run.Check(whenFull, !blocked, "Submit of %v blocks, want it refused; if it may block, set WhenFull to Block", t)
		case others > p.size || len(submitted) > 1:
			// A bounded backlog may be full too.
		case t.refused():
			p.run.Fail(whenFull, "%v was refused (%v) by a full pool, want it kept; if it may be refused, set WhenFull to Refuse", t, t.err)
		default:
			p.run.Check(whenFull, !blocked || p.WhenFull == Block, "Submit of %v blocks, want it queued; if it may block, set WhenFull to Block", t)
		}
	}
}

// checkServed gives a task that waits beside a free worker Slack to start.
func (p *pool) checkServed() {
	for startedBefore := -1; p.overdue(&startedBefore); {
		p.run.Sleep(p.Slack)
		p.takeStock()
	}
}

// overdue reports whether a task should have started and may still get more
// time, which it does for as long as others have started since the last look.
func (p *pool) overdue(startedBefore *int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.first((*task).waiting)
	switch {
	case t == nil || p.stopping() || p.stranded:
	case p.busy >= p.floor:
		p.run.Pass(p.unlessResized(noStranded))
	case p.started != *startedBefore:
		*startedBefore = p.started
		return true
	default:
		p.stranded = true
		p.run.Fail(p.unlessResized(noStranded),
			"%v has waited %v with %d of %d workers busy, want it started; if the pool polls, raise Slack", t, p.Slack, p.busy, p.floor)
	}
	return false
}

func (p *pool) checkFilled(startedBefore int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	got := p.started - startedBefore
	p.run.Check(p.unlessResized(capacityReturns), got >= p.size, "with every earlier task ended it runs %d at once, want %d", got, p.size)
}

func (p *pool) checkNoTaskLost() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.those(p.owes) {
		switch {
		case t.late:
			p.run.Fail(lateSubmit, "%v was accepted by a pool that was stopping and never ran, want it refused or run", t)
		case p.closing:
			p.run.Fail(runsOnce, "%v was accepted and never ran, want it run; if Close may drop it, set OnClose to Drop", t)
		default:
			p.run.Fail(runsOnce, "%v was accepted and never ran, want it run", t)
		}
	}
}

func (p *pool) checkAllReturned() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	const hangs = "%s has not returned though no task is running, want it to return"
	t := p.first(func(t *task) bool { return !t.answered })
	switch {
	case t != nil && t.late:
		p.run.Fail(lateSubmit, hangs, "Submit of "+t.String())
	case t != nil && p.stopping() && p.WhenFull == Block:
		p.run.Fail(stopFrees, hangs, "Submit of "+t.String())
	case t != nil:
		p.run.Fail(p.unlessResized(noStranded), hangs, "Submit of "+t.String())
	case p.stopping() && p.submitted > 0 && p.WhenFull == Block:
		p.run.Pass(stopFrees)
	}
	if p.resized {
		p.run.Check(resizeServes, !p.resizing, hangs, "Resize")
	}
	if p.closing {
		p.run.Check(p.unlessLate(closeReturns), p.closed, hangs, "Close")
	}
	return t == nil && !p.resizing && p.closing == p.closed
}
