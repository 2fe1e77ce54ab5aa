package runnertest

import (
	"time"

	"github.com/shakedown/shakedown/contract"
)

var (
	length = contract.Duration("for", time.Second, 0, year)
	after  = contract.Duration("after", time.Second, 0, year)
	runs   = contract.Int("runs", 1, 1, 100)
)

var (
	// opSleep lets time pass.
	opSleep = &contract.Op{Name: "sleep", Fields: []*contract.Field{length.Field}}
	// opTrigger calls Trigger.
	opTrigger = &contract.Op{Name: "trigger", Races: true}
	// opRetryAfter calls RetryAfter.
	opRetryAfter = &contract.Op{Name: "retry-after", Fields: []*contract.Field{after.Field}, Races: true}

	// opSlow makes the next run take a while.
	opSlow = &contract.Op{Name: "next-run-takes", Fields: []*contract.Field{length.Field}}
	// opFail makes the next few runs return an error.
	opFail = &contract.Op{Name: "fail-next", Fields: []*contract.Field{runs.Field}}
	// opTriggerInside makes the next run call Trigger.
	opTriggerInside = &contract.Op{Name: "next-run-triggers"}
	// opRetryInside makes the next run call RetryAfter.
	opRetryInside = &contract.Op{Name: "next-run-retries-after", Fields: []*contract.Field{after.Field}}

	// opStop cancels Loop's context.
	opStop = &contract.Op{Name: "stop"}
	// opTriggerAndStop does so straight after a trigger, so that Loop finds both.
	opTriggerAndStop = &contract.Op{Name: "trigger-and-stop"}

	// opPanic makes the next run end in a panic.
	opPanic = &contract.Op{Name: "next-run-panics"}
)

var allOps = []*contract.Op{
	opSleep, opTrigger, opRetryAfter, opSlow, opFail, opTriggerInside, opRetryInside, opStop, opTriggerAndStop, opPanic,
}

// canBeEarly is a capability, not a step. A runner has it if a run can be called for sooner than
// Min allows, and otherwise it has no rate limit to keep.
var canBeEarly = &contract.Op{Name: "early-request"}

// declare tells the run which steps this runner has an operation for.
func (d *driver) declare(t *Target) {
	d.run.Offer(opTrigger, d.ops.Trigger != nil)
	d.run.Offer(opTriggerInside, d.ops.Trigger != nil)
	d.run.Offer(opRetryAfter, d.ops.RetryAfter != nil)
	d.run.Offer(opRetryInside, d.ops.RetryAfter != nil)
	d.run.Offer(opStop, d.ops.Loop != nil)
	d.run.Offer(opTriggerAndStop, d.ops.Loop != nil && d.ops.Trigger != nil)
	d.run.Offer(opPanic, t.RecoversPanic)
	l := &d.ledger
	d.run.Offer(canBeEarly, l.Min > 0 && (d.ops.Trigger != nil || d.ops.RetryAfter != nil || l.retriesOnError && l.Retry < l.Min))
}

func (d *driver) do(step *contract.Step) {
	if step.Op == opSleep {
		d.pendingSleep += length.In(step.Args)
		if !d.skimming || d.pendingSleep >= d.longestSleep() {
			d.catchUp()
		}
		return
	}
	d.catchUp()
	switch {
	case d.stopped:
	case step.IsTogether():
		for i := range step.Steps {
			d.start(&step.Steps[i])
		}
		d.settle()
	default:
		d.start(step)
		d.settle()
	}
}

func (d *driver) start(step *contract.Step) {
	switch step.Op {
	case opTrigger:
		d.run.Go(func() {
			d.run.Name("trigger")
			d.trigger()
		})
	case opRetryAfter:
		d.run.Go(func() {
			d.run.Name("retry")
			d.retryAfter(after.In(step.Args))
		})
	case opStop:
		d.stopped = true
		d.stop()
	case opTriggerAndStop:
		d.stopped = true
		d.run.Go(func() {
			d.trigger()
			d.stop()
		})
	default:
		d.record(func(time.Duration) { d.plan(step) })
	}
}

// plan scripts the next run.
func (d *driver) plan(step *contract.Step) {
	switch step.Op {
	case opSlow:
		d.next.takes = length.In(step.Args)
	case opFail:
		d.failures = runs.In(step.Args)
	case opPanic:
		d.next.panics = true
	case opTriggerInside:
		d.next.triggers = true
	case opRetryInside:
		d.next.retries, d.next.retryAfter = true, after.In(step.Args)
	}
}
