package backofftest

import (
	"errors"
	"time"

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
)

// A driver plays one scenario, and tells the oracle what it sees.
type driver struct {
	oracle
	ops Ops
	// gaveUp says that Next has nothing more to give, and retried that Retry has
	// left the backoff in a state that the contract does not specify.
	gaveUp, retried bool
}

// These are no steps, but kinds of configuration. A target that takes none of a
// kind is not held to the invariants about it.
var (
	hasJitter = &contract.Op{Name: "with-jitter"}
	noJitter  = &contract.Op{Name: "without-jitter"}
	hasBudget = &contract.Op{Name: "with-budget"}
)

func (t *Target) play(run contract.Run) {
	d := &driver{oracle: oracle{Target: t, Config: configOf(run.Config()), run: run}}
	if !d.renew() {
		return
	}
	lacks := func(op *contract.Op, lacking bool) {
		if lacking {
			run.Lacks(op)
		}
	}
	lacks(opNext, d.ops.Next == nil)
	lacks(opRetry, d.ops.Retry == nil)
	lacks(opReset, d.ops.Reset == nil)
	lacks(hasJitter, d.Jitter == 0)
	lacks(noJitter, d.Jitter > 0)
	lacks(hasBudget, d.Budget == 0)
	for step := range run.Steps() {
		if !d.do(step) {
			return
		}
	}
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

func (d *driver) renew() bool {
	ops, err := d.New(d.Config)
	if err == nil && ops.Next == nil && ops.Retry == nil {
		err = errors.New("its Ops have neither Next nor Retry")
	}
	if err != nil {
		d.run.Refuse(err)
		return false
	}
	d.ops, d.gaveUp, d.retried = ops, false, false
	d.beginNew()
	return true
}

func (d *driver) reset() {
	d.run.Note("", "reset")
	d.ops.Reset()
	d.gaveUp, d.retried = false, false
	d.beginAgain()
}

func (d *driver) restart() bool {
	if d.ops.Reset == nil {
		return d.renew()
	}
	d.reset()
	return true
}

func (d *driver) next(work time.Duration) bool {
	if d.gaveUp {
		return true
	}
	if !d.wait(work) {
		return false
	}
	delay, ok := d.ops.Next()
	if d.gaveUp = !ok; d.gaveUp {
		d.judgeGivingUp(d.run.Now(), "Next's second result is true to go on")
		return true
	}
	tick := d.judgeDelay(d.run.Now(), delay, 0)
	return d.wait(max(delay, tick))
}

// wait lets time pass. Thousands of long delays would pass the horizon, so when
// there is no budget to count them, those that do not fit are not waited for.
func (d *driver) wait(length time.Duration) bool {
	if length > contract.Horizon-d.run.Now() {
		return d.Budget == 0
	}
	if length > 0 {
		d.run.Sleep(length)
	}
	return true
}
