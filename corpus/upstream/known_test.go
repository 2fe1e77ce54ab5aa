package main

import (
	"os/exec"
	"testing"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rig"
)

func TestKnownBugsAreFound(t *testing.T) {
	r := &rig.Rig{Dir: t.TempDir()}
	for _, b := range known {
		t.Run(b.reference, func(t *testing.T) {
			f, err := b.hunt(r, 1)
			switch {
			case err != nil:
				t.Fatal(err)
			case f == nil:
				t.Fatalf("%s is no longer found in %s %s: %s", b.invariant, b.module, b.buggy, b.what)
			case f.onFixed != nil:
				t.Errorf("the scenario fails on %s too:\n%v", b.fixed, f.onFixed)
			case f.steps > 8 && !b.race:
				t.Errorf("the scenario has %d steps, want 8 at most:\n%v", f.steps, f.Result)
			}
		})
	}
}

func TestTheIncident(t *testing.T) {
	old, err := (&rig.Rig{Dir: t.TempDir()}).Build("./xtime", xtime, xtimeDrift)
	if err != nil {
		t.Fatal(err)
	}
	t.Run("the specimen drifts like the library", func(t *testing.T) {
		if out, err := exec.Command(old.Path, "-test.run=TestFirstRefusedPeriod", "-drifts").CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	})
	t.Run("pinned, it shrinks to one repeat", func(t *testing.T) {
		r, err := old.Search("TestPinned", 1, "")
		if err != nil {
			t.Fatal(err)
		}
		result := r.Result("limiter.no-drift")
		if result.Violation == nil {
			t.Fatal(result)
		}
		if steps := result.Violation.Scenario.Steps; len(steps) != 1 || steps[0].Times != 100_080 && steps[0].Times != 100_081 {
			t.Errorf("want one repeat that ends at period 100,080 or 100,081, got\n%v", result)
		}
		t.Log(r.With("violated"))
	})
}
