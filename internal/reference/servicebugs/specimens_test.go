package servicebugs

import (
	"slices"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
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

// quickSpecimens are the two bugs of Fission's that the service is modelled on, and three of the operator's.
var quickSpecimens = []string{"release-key", "late-lister", "hasty-operator", "clinging-operator", "fidgeting-operator"}

func TestEverySpecimenIsCaught(t *testing.T) {
	for _, s := range All() {
		p := plan(t, s.Target)
		t.Run(p.Name, func(t *testing.T) {
			if !slices.Contains(quickSpecimens, p.Name) {
				thorough.Only(t)
			}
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
			} else if strings.HasSuffix(p.Name, "-operator") {
				most = 6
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
	for _, result := range chaos.Search(t, experiment("flawless", 0), props.Effort(thorough.Share(0.15))).Results {
		if result.Verdict != contract.Held && (thorough.On() || result.Verdict != contract.NotExercised) {
			t.Error(result)
		}
	}
}

// Its passwords, times and labels differ in every run, and that has to be learnt.
func TestTheOperatorHoldsWithNoFlaw(t *testing.T) {
	t.Parallel()
	r := chaos.Search(t, operatorExperiment("flawless", 0), props.Effort(thorough.Share(0.2)))
	held := []string{"converges", "spares-the-living", "deletions-finish", "comes-to-rest"}
	if thorough.On() {
		held = append(held, "swept")
	}
	for _, name := range held {
		if result := r.Result("service." + name); result == nil || result.Verdict != contract.Held {
			t.Errorf("%s: got %v, want it held", name, result)
		}
	}
	if bad := r.With(contract.Violated, contract.Inconclusive); len(bad) > 0 {
		t.Error(bad)
	}
}

func TestWhatIsDeclaredOfAnOperator(t *testing.T) {
	for name, c := range map[string]struct {
		flaw      operatorFlaw
		declare   func(*chaos.Experiment)
		invariant string
		want      contract.Verdict
	}{
		"Ignore":  {countsVisits, func(e *chaos.Experiment) { e.Ignore = []string{"ConfigMap.data.visited"} }, "service.comes-to-rest", contract.Held},
		"Repairs": {0, func(e *chaos.Experiment) { e.Repairs = true }, "service.converges", contract.Violated},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := operatorExperiment("declared", c.flaw)
			c.declare(&e)
			if result := chaos.Search(t, e, props.Until(c.invariant), props.Effort(0.2)).Result(c.invariant); result.Verdict != c.want {
				t.Errorf("got %v, want it %s", result, c.want)
			}
		})
	}
}

func TestEveryInvariantHasASpecimen(t *testing.T) {
	broken := map[string]bool{}
	for _, s := range All() {
		broken[s.Breaks] = true
	}
	p := plan(t, experiment("flawless", 0))
	for _, inv := range p.Invariants {
		if !broken[inv.Name] && inv != p.Swept { // that one is about the search
			t.Errorf("no specimen breaks %s", inv.Name)
		}
	}
}
