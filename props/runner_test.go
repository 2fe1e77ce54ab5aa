package props_test

import (
	"testing"

	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/internal/reference"
	"github.com/shakedown/shakedown/props"
)

func TestRunner(t *testing.T) {
	props.Check(t, reference.Runner("runner", runnertest.StartToStart, false))
}

func TestRunnerWithRetries(t *testing.T) {
	props.Check(t, reference.Runner("runner-retrying", runnertest.StartToStart, true), props.Effort(0.15))
}

func TestRunnerFromEnd(t *testing.T) {
	props.Check(t, reference.Runner("runner-from-end", runnertest.EndToStart, false), props.Effort(0.15))
}

func TestRunnerFromEndWithRetries(t *testing.T) {
	props.Check(t, reference.Runner("runner-from-end-retrying", runnertest.EndToStart, true), props.Effort(0.15))
}
