package runnertest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

const minGap = "runner.min-gap"

// sized is a correct runner, pinned at a burst, whose settings are altered on the way.
func sized(burst int, alter func(*config)) runnertest.Target {
	return runnertest.Target{
		Name:    "sized",
		Configs: []config{{Min: time.Second, Max: time.Hour, Burst: burst}},
		New: func(c config, fn func() error) (runnertest.Ops, error) {
			alter(&c)
			return waitsForToken(c, fn)
		},
	}
}

func TestEverySizeOfBurstIsReached(t *testing.T) {
	for burst := 1; burst <= 1000; burst *= 10 {
		if burst != 1 && burst != 1000 && !thorough.On() {
			continue
		}
		for name, alter := range map[string]func(*config){
			"no-limit": func(c *config) { c.Min = 0 },
			"one-more": func(c *config) { c.Burst++ },
		} {
			t.Run(fmt.Sprint(name, "-", burst), func(t *testing.T) {
				got := props.Search(t, sized(burst, alter), props.Seed(1), props.Until(minGap)).Result(minGap)
				if got.Verdict != contract.Violated {
					t.Errorf("got %v, want it violated", got)
				}
			})
		}
		t.Run(fmt.Sprint("correct-", burst), func(t *testing.T) {
			wantOnly(t, props.Search(t, sized(burst, func(*config) {}), props.Seed(1), props.Effort(0.02)), contract.Held)
		})
	}
}

func TestABurstThatIsNotUsedUpProvesNothing(t *testing.T) {
	for triggers, want := range map[int64]contract.Verdict{10: contract.NotExercised, 11: contract.Held} {
		t.Run(fmt.Sprint(triggers), func(t *testing.T) {
			target := sized(10, func(*config) {})
			spec, err := target.Spec()
			if err != nil {
				t.Fatal(err)
			}
			scenario := corpus.Encode(contract.Scenario{Config: spec.Pinned[0]})
			scenario.Steps = []corpus.Step{{Do: "repeat", Times: triggers, Steps: []corpus.Step{{Do: "trigger"}}}}
			if got := props.Replay(t, target, scenario).Result(minGap); got.Verdict != want {
				t.Errorf("got %v, want %s", got, want)
			}
		})
	}
}

func TestARunnerWithNoMinHasNoGapToKeep(t *testing.T) {
	target := runnertest.Target{Name: "no-min", New: waitsForToken, Configs: []config{{Max: time.Hour}}}
	rep := props.Search(t, target, props.Effort(0.02))
	wantOnly(t, rep, contract.Held)
	if got := rep.Result(minGap); got != nil {
		t.Errorf("got %v, want it left out", got)
	}
}
