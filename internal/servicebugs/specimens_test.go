package servicebugs

import (
	"testing"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/props"
)

func plan(t *testing.T, target contract.Target) *play.Plan {
	t.Helper()
	p, err := play.NewPlan(target)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEverySpecimenIsCaught(t *testing.T) {
	for _, s := range All() {
		p := plan(t, s.Target)
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			result := chaos.Search(t, Named(p.Name), props.Until(s.Breaks)).Result(s.Breaks)
			if result == nil || result.Verdict != contract.Violated {
				t.Fatalf("got %v, want %s violated. %s", result, s.Breaks, s.Flaw)
			}
			t.Log(result)
			scenario, err := result.Violation.Scenario.Decode(&p.Spec)
			most := 12
			if p.Name == "late-lister" {
				most = 4
			}
			if err != nil || scenario.Size() > most {
				t.Errorf("the scenario has %d steps (error %v), want it shrunk to %d at most", scenario.Size(), err, most)
			}
			if result.Violation.Reproduced == 0 {
				t.Error("the scenario does not replay")
			}
		})
	}
}

// What a specimen breaks is down to its own flaw only if the code that they share holds.
func TestTheServiceHoldsWithNoFlaw(t *testing.T) {
	t.Parallel()
	r := chaos.Search(t, experiment("flawless", 0), props.Effort(0.5))
	for _, result := range r.Results {
		if result.Verdict != contract.Held {
			t.Error(result)
		}
	}
}

func TestEveryInvariantHasASpecimen(t *testing.T) {
	broken := map[string]bool{}
	for _, s := range All() {
		broken[s.Breaks] = true
	}
	for _, inv := range plan(t, experiment("flawless", 0)).Invariants {
		if !broken[inv.Name] {
			t.Errorf("no specimen breaks %s", inv.Name)
		}
	}
}
