package bugs_test

import (
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

func plan(t *testing.T, s bugs.Specimen) *play.Plan {
	t.Helper()
	p, err := play.NewPlan(s.Target)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// All of them take over a minute, so a quick run searches only the first few of each contract.
func TestEverySpecimenIsCaught(t *testing.T) {
	const few = 2
	ofContract := map[string]int{}
	for _, s := range bugs.All() {
		p := plan(t, s)
		ofContract[p.Contract]++
		if ofContract[p.Contract] > few && !thorough.On() {
			continue
		}
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			result := props.Search(t, s.Target, props.Until(s.Breaks)).Result(s.Breaks)
			if result == nil || result.Verdict != contract.Violated {
				t.Fatalf("got %v, want %s violated. %s", result, s.Breaks, s.Flaw)
			}
			t.Log(result)
			scenario, err := result.Violation.Scenario.Decode(&p.Spec)
			if err != nil || scenario.Size() > 12 {
				t.Errorf("the scenario has %d steps (error %v), want it shrunk to 12 at most", scenario.Size(), err)
			}
			if result.Violation.Reproduced == 0 {
				t.Error("the scenario does not replay")
			}
		})
	}
}

func TestEveryInvariantHasASpecimen(t *testing.T) {
	broken := map[string]bool{}
	for _, s := range bugs.All() {
		broken[s.Breaks] = true
	}
	for _, s := range bugs.All() {
		for _, inv := range plan(t, s).Invariants {
			if !broken[inv.Name] {
				t.Errorf("no specimen breaks %s", inv.Name)
				broken[inv.Name] = true
			}
		}
	}
}
