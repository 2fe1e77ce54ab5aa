package runnertest

import (
	"time"

	"github.com/shakedown/shakedown/contract"
)

var (
	forParam   = contract.Duration("for", time.Second, 0, year)
	afterParam = contract.Duration("after", time.Second, 0, year)
	runsParam  = contract.Int("runs", 1, 1, 100)
)

var (
	// opSleep lets time pass.
	opSleep = &contract.Op{Name: "sleep", Fields: []*contract.Field{forParam.Field}}
	// opTrigger calls Trigger.
	opTrigger = &contract.Op{Name: "trigger", Races: true}
	// opRetryAfter calls RetryAfter.
	opRetryAfter = &contract.Op{Name: "retry-after", Fields: []*contract.Field{afterParam.Field}, Races: true}

	// opSlow makes the next run take a while.
	opSlow = &contract.Op{Name: "next-run-takes", Fields: []*contract.Field{forParam.Field}}
	// opFail makes the next few runs return an error.
	opFail = &contract.Op{Name: "fail-next", Fields: []*contract.Field{runsParam.Field}}
	// opTriggerInside makes the next run call Trigger.
	opTriggerInside = &contract.Op{Name: "next-run-triggers"}
	// opRetryInside makes the next run call RetryAfter.
	opRetryInside = &contract.Op{Name: "next-run-retries-after", Fields: []*contract.Field{afterParam.Field}}

	// opStop cancels Loop's context.
	opStop = &contract.Op{Name: "stop"}
	// opTriggerAndStop does so straight after a trigger, so that Loop finds both.
	opTriggerAndStop = &contract.Op{Name: "trigger-and-stop"}
)

var allOps = []*contract.Op{
	opSleep, opTrigger, opRetryAfter, opSlow, opFail, opTriggerInside, opRetryInside, opStop, opTriggerAndStop,
}

// declareLacking tells r which steps a runner with these operations cannot take.
func declareLacking(r contract.Run, ops Ops) {
	if ops.Trigger == nil {
		r.Lacks(opTrigger)
		r.Lacks(opTriggerInside)
	}
	if ops.RetryAfter == nil {
		r.Lacks(opRetryAfter)
		r.Lacks(opRetryInside)
	}
	if ops.Loop == nil {
		r.Lacks(opStop)
	}
	if ops.Loop == nil || ops.Trigger == nil {
		r.Lacks(opTriggerAndStop)
	}
}
