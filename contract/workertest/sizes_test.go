package workertest_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
)

const withinCapacity = "workers.within-capacity"

// sized is a pool pinned at a size, which runs extra tasks more than that.
func sized(size, extra int) workertest.Target {
	return workertest.Target{Name: "sized", Configs: []workertest.Config{{Size: size}},
		New: func(ctx context.Context, c workertest.Config) (workertest.Ops, error) {
			c.Size += extra
			return stacking(workertest.Drain)(ctx, c)
		}}
}

func TestTheLimitIsTestedAtEverySize(t *testing.T) {
	if sim.Slowdown > 1 {
		t.Skip("under the race detector, a search does too little for the largest")
	}
	for size := 1; size <= 10_000; size *= 10 {
		if size > 100 && !thorough.On() {
			break
		}
		effort := props.Effort(0.03 + float64(size)/40_000)
		for flaw, extra := range map[string]int{"no-limit": 1 << 30, "off-by-one": 1} {
			t.Run(fmt.Sprint(size, "/", flaw), func(t *testing.T) {
				t.Parallel()
				r := props.Search(t, sized(size, extra), props.Seed(1), effort, props.Until(withinCapacity))
				if result := r.Result(withinCapacity); result.Verdict != contract.Violated {
					t.Errorf("got %v, want it violated", result)
				}
			})
		}
		t.Run(fmt.Sprint(size, "/correct"), func(t *testing.T) {
			t.Parallel()
			for _, result := range props.Search(t, sized(size, 0), props.Seed(1), effort).Results {
				if result.Verdict != contract.Held {
					t.Error(result)
				}
			}
		})
	}
}

func TestAPoolThatWasNeverOverfullHoldsNoLimit(t *testing.T) {
	submit := corpus.Step{Do: "submit"}
	r := props.Replay(t, sized(2, 1), corpus.Scenario{
		Config: corpus.Values{"size": "2"}, Steps: []corpus.Step{submit, submit, {Do: "finish"}},
	})
	for _, name := range []string{withinCapacity, "workers.no-stranded-task", "workers.when-full", "workers.stop-frees-submitters"} {
		if result := r.Result(name); result.Verdict != contract.NotExercised || result.Reason == "" {
			t.Errorf("got %v, want it not exercised, with a reason", result)
		}
	}
}
