package backofftest

import (
	"github.com/shakedown/shakedown/contract"
)

const maxFailures = 1_000_000

var (
	// work is how long an attempt takes.
	work     = contract.Duration("work", 0, 0, year)
	failures = contract.Int("failures", 1, 0, maxFailures)
	cancel   = contract.Choice("cancel", "never", "beforehand", "in-attempt", "in-delay")
)

var (
	// opNext is an attempt that fails, a call of Next, and the wait that it asks for.
	opNext = &contract.Op{Name: "next", Fields: []*contract.Field{work.Field}}
	// opRetry calls Retry with an operation that fails so many times. Then it
	// succeeds, or the context is cancelled.
	opRetry = &contract.Op{Name: "retry", Fields: []*contract.Field{failures.Field, cancel.Field, work.Field}}
	opReset = &contract.Op{Name: "reset"}
	// opNew goes on with a new backoff.
	opNew = &contract.Op{Name: "new"}

	allOps = []*contract.Op{opNext, opRetry, opReset, opNew}
)

// These are no steps, but kinds of configuration. A target that takes none of a
// kind is not held to the invariants about it.
var (
	hasJitter = &contract.Op{Name: "with-jitter"}
	noJitter  = &contract.Op{Name: "without-jitter"}
	hasBudget = &contract.Op{Name: "with-budget"}
	// hasProgress is a Reset with something to undo: delays that grow, a budget or a count of attempts.
	hasProgress = &contract.Op{Name: "with-progress-to-reset"}
)

// declare tells the run which steps this backoff has an operation for, and what
// kind of configuration it has taken.
func (d *driver) declare() {
	d.run.Offer(opNext, d.ops.Next != nil)
	d.run.Offer(opRetry, d.ops.Retry != nil)
	d.run.Offer(opReset, d.ops.Reset != nil)
	d.run.Offer(hasJitter, d.Jitter > 0)
	d.run.Offer(noJitter, d.Jitter == 0)
	d.run.Offer(hasBudget, d.Budget > 0)
	d.run.Offer(hasProgress, d.ops.Reset != nil && (!d.flat() || d.Budget > 0 || d.MaxAttempts > 0))
}

// do reports whether the scenario can go on.
func (d *driver) do(step *contract.Step) bool {
	switch step.Op {
	case opReset:
		d.reset()
	case opNew:
		d.run.Note("", "new backoff")
		return d.renew()
	case opNext:
		return (!d.retried || d.restart()) && d.next(work.In(step.Args))
	case opRetry:
		used := d.retried || d.gaveUp || d.attempt > 1
		return (!used || d.restart()) && d.retry(step.Args)
	}
	return true
}
