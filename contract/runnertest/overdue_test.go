package runnertest_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/props"
)

// idleThen leaves a runner with min 30s and max 1m idle for 40 periods first.
func idleThen(steps ...corpus.Step) corpus.Scenario {
	idle := corpus.Step{Do: "sleep", Args: corpus.Values{"for": "40m"}}
	return corpus.Scenario{
		Config: corpus.Values{"min": "30s", "max": "1m"},
		Steps:  append([]corpus.Step{idle}, steps...),
	}
}

func TestALateSpinIsProvedWithItsPeriod(t *testing.T) {
	target := runnertest.Target{Name: "tires", New: func(c config, fn func() error) (runnertest.Ops, error) {
		runs := 0
		return plain(c, func(context.Context) time.Duration {
			runs++
			if runs >= 30 {
				return 0
			}
			_ = fn()
			return c.Max
		}), nil
	}}
	res := props.Replay(t, target, idleThen()).Result("runner.no-spin")
	if want := "period 30, after 30m"; res.Violation == nil || !strings.Contains(res.Violation.Message, want) {
		t.Errorf("got %+v with %+v, want a violation at %s", res, res.Violation, want)
	}
}

func TestASpinAtTheEdgeOfTheRateLimitIsNotBlamed(t *testing.T) {
	rep := props.Replay(t, runnertest.Target{Name: "rearms", New: rearms}, idleThen(corpus.Step{Do: "trigger"}))
	if result := rep.Result("runner.no-spin"); result.Verdict != contract.Held {
		t.Errorf("got %v, want the clock to move for a loop that waits for it", result)
	}
	wantOnly(t, rep, contract.Held, contract.NotExercised)
}
