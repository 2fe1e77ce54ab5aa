package workertest

import (
	"time"

	"github.com/shakedown/shakedown/contract"
)

// How long a task runs, and how it ends.
const (
	held  = "held"  // until a finish step
	quick = "quick" // not at all
	slow  = "slow"  // for slowTask, or until a finish step

	returns = "return"
	panics  = "panic"
	exits   = "goexit"

	slowTask = time.Second
)

var (
	pace   = contract.Choice("task", held, quick, slow)
	ending = contract.Choice("then", returns, panics, exits)
	which  = contract.Int("which", 0, 0, 1024)
	length = contract.Duration("for", time.Second, 0, time.Hour)
)

var (
	opSubmit = &contract.Op{Name: "submit", Fields: []*contract.Field{pace.Field, ending.Field}, Races: true}
	// opFinish lets one of the running tasks come to its end.
	opFinish = &contract.Op{Name: "finish", Fields: []*contract.Field{which.Field}, Races: true}
	// opSleep, in a race, has the other steps begin at the instant when it ends.
	opSleep  = &contract.Op{Name: "sleep", Fields: []*contract.Field{length.Field}, Races: true}
	opResize = &contract.Op{Name: "resize", Fields: []*contract.Field{size.Field}, Races: true}
	opClose  = &contract.Op{Name: "close", Races: true}
	// opCancel cancels the context that the pool was built with.
	opCancel = &contract.Op{Name: "cancel", Races: true}

	allOps = []*contract.Op{opSubmit, opFinish, opSleep, opResize, opClose, opCancel}

	// opShutdown is a capability, not a step: it stands for either way to stop the pool.
	opShutdown = &contract.Op{Name: "shutdown"}
	// opStopInUse is a capability too. A pool has it if it may be stopped while it is given tasks.
	opStopInUse = &contract.Op{Name: "stop-in-use"}
)

// declare tells the run which steps this pool has an operation for.
func (d *driver) declare() {
	d.run.Offer(opResize, d.ops.Resize != nil)
	d.run.Offer(opClose, d.ops.Close != nil)
	d.run.Offer(opCancel, d.StopsOnCancel)
	d.run.Offer(opShutdown, d.ops.Close != nil || d.StopsOnCancel)
	d.run.Offer(opStopInUse, d.ops.Close != nil && !d.NoLateSubmit || d.StopsOnCancel)
}

// do plays one step, or several together, and judges what came of it.
func (d *driver) do(parts ...contract.Step) {
	d.sleep(parts)
	d.mu.Lock()
	before, noMoreSubmits := len(d.tasks), d.closeWanted
	var calls []func()
	for _, part := range parts {
		if noMoreSubmits && part.Op == opSubmit {
			continue
		}
		if call := d.prepare(part); call != nil {
			calls = append(calls, call)
		}
	}
	submitted := append([]*task(nil), d.tasks[before:]...)
	for _, t := range submitted {
		if t.late = d.stopping(); t.late {
			d.lateSubmits++
		}
	}
	d.mu.Unlock()

	for _, call := range calls {
		d.run.Go(call)
	}
	if len(parts) > 1 || parts[0].Op != opSleep {
		d.run.Settle()
	}
	d.checkAnswers(submitted, before)
	d.countHeldBack(submitted)
	d.forgetFinished()
	d.checkServed()
}

// sleep lets the longest sleep among parts pass. In a race it does not settle at the
// end, so that the calls which follow meet whatever the pool's timers have just begun.
func (d *driver) sleep(parts []contract.Step) {
	longest := time.Duration(-1)
	for _, part := range parts {
		if part.Op == opSleep {
			longest = max(longest, length.In(part.Args))
		}
	}
	switch {
	case len(parts) > 1 && longest > 0:
		d.run.Sleep(longest - time.Nanosecond)
		time.Sleep(time.Nanosecond)
	case longest >= 0:
		d.run.Sleep(longest)
	}
}

// prepare records a step and returns its call, or nil if there is nothing to do.
// All steps of a race are recorded first, so that no lock of ours keeps racing calls apart.
func (d *driver) prepare(step contract.Step) func() {
	switch step.Op {
	case opSubmit:
		return d.submit(pace.In(step.Args), d.survivable(ending.In(step.Args)))
	case opFinish:
		return d.finish(which.In(step.Args))
	case opResize:
		return d.resize(size.In(step.Args))
	case opClose:
		return d.close()
	case opCancel:
		return d.cancel()
	}
	return nil
}

// survivable returns end, unless the target does not claim to survive it.
func (t *Target) survivable(end string) string {
	if end == panics && t.RecoversPanic || end == exits && t.SurvivesGoexit {
		return end
	}
	return returns
}
