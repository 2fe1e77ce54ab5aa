package queuetest

import (
	"fmt"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A lateCall is a call that should have returned by now. The queue has until the deadline.
type lateCall struct {
	breaks   *contract.Invariant
	message  string
	deadline time.Duration
}

// checkLateCall gives a late call Slack to return, and starts that time again whenever
// another call has returned meanwhile.
func (d *driver) checkLateCall(progress bool) {
	switch owed := d.owed(); {
	case owed == nil:
		d.lateCall = nil
	case d.lateCall == nil || progress:
		owed.deadline = d.run.Now() + d.Slack
		d.lateCall = owed
	case d.run.Now() >= d.lateCall.deadline:
		d.fail(d.lateCall.breaks, "%s", d.lateCall.message)
	}
}

// owed returns a call that should have returned by now, or nil if there is none.
func (d *driver) owed() *lateCall {
	owe := func(inv *contract.Invariant, format string, args ...any) *lateCall {
		return &lateCall{breaks: inv, message: fmt.Sprintf(format, args...)}
	}
	ready := d.first((*item).ready)
	switch starved := ready != nil && d.waiting > 0; {
	case len(d.unanswered) > 0:
		return owe(callsReturn, "%s has not returned in %v, want it to return at once", d.unanswered[0].name, d.Slack)
	case starved && ready.delayed:
		return owe(notLate, "the delay of %s is over and a worker has waited %v more, want it handed out", ready.name, d.Slack)
	case starved && ready.wasReady:
		return owe(noLost, "%s was added and a worker has waited %v for it, want it handed out", ready.name, d.Slack)
	case starved:
		return owe(noStranded, "a worker still waits %v after %s became ready, want it woken", d.Slack, ready.name)
	case d.waiting > 0 && d.stopped() && !d.mayKeepWorkers():
		return owe(stopWakes, "a worker has waited %v in a queue that has shut down, want it told so", d.Slack)
	case slices.ContainsFunc(d.drains, func(c *call) bool { return c.ended }):
		return owe(drainReturns, "a drain still waits %v after ShutDown, want it to return", d.Slack)
	case len(d.drains) > 0 && d.finished():
		return owe(drainReturns, "a drain still waits %v after every item was done, want it to return", d.Slack)
	}
	return nil
}

// mayKeepWorkers reports whether a queue that has shut down could still have a use for its waiting workers.
func (d *driver) mayKeepWorkers() bool {
	if len(d.drains) > 0 && (len(d.holds) > 0 || d.delaying()) {
		return true
	}
	return d.first(func(it *item) bool { return it.holders > 0 && it.allowed > 0 }) != nil
}

// finished reports whether a drain can have nothing left to wait for.
func (d *driver) finished() bool {
	queued := d.first(func(it *item) bool { return it.allowed > 0 }) != nil
	return len(d.holds) == 0 && !d.delaying() && (!queued || d.emptied)
}
