package props_test

import (
	"testing"

	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/impl/runner"
	"github.com/shakedown/shakedown/props"
)

// referenceRunner adapts impl/runner in one of its modes.
func referenceRunner(name string, gap runnertest.Gap, retries bool) runnertest.Target {
	return runnertest.Target{
		Name:           name,
		Gap:            gap,
		RetriesOnError: retries,
		New: func(c runnertest.Config, fn func() error) (runnertest.Ops, error) {
			r, err := runner.New(runner.Config{
				Min: c.Min, Max: c.Max, Burst: c.Burst, Retry: c.Retry,
				FromEnd: gap == runnertest.EndToStart,
			}, fn)
			if err != nil {
				return runnertest.Ops{}, err
			}
			return runnertest.Ops{Loop: r.Loop, Trigger: r.Trigger, RetryAfter: r.RetryAfter}, nil
		},
	}
}

func TestRunner(t *testing.T) {
	props.Check(t, referenceRunner("runner", runnertest.StartToStart, false))
}

func TestRunnerWithRetries(t *testing.T) {
	props.Check(t, referenceRunner("runner-retrying", runnertest.StartToStart, true), props.Effort(0.25))
}

func TestRunnerFromEnd(t *testing.T) {
	props.Check(t, referenceRunner("runner-from-end", runnertest.EndToStart, false), props.Effort(0.25))
}

func TestRunnerFromEndWithRetries(t *testing.T) {
	props.Check(t, referenceRunner("runner-from-end-retrying", runnertest.EndToStart, true), props.Effort(0.5))
}
