package main

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rig"
)

func TestKnownBugsAreFound(t *testing.T) {
	r := &rig.Rig{Dir: t.TempDir()}
	for _, b := range known {
		t.Run(b.reference, func(t *testing.T) {
			// Some need luck with the scheduler, so a bug is lost only if three seeds miss it.
			for seed := 1; seed <= 3; seed++ {
				err := b.check(r, seed)
				if err == nil {
					return
				}
				t.Logf("seed %d: %v", seed, err)
			}
			t.Errorf("%s %s: %s", b.module, b.buggy, b.what)
		})
	}
}

func (b bug) check(r *rig.Rig, seed int) error {
	f, err := b.hunt(r, seed)
	switch {
	case err != nil:
		return err
	case f == nil:
		return fmt.Errorf("%s was not found violated", b.invariant)
	case f.onFixed != nil:
		return fmt.Errorf("the scenario fails on %s too:\n%v", b.fixed, f.onFixed)
	case f.steps > 8 && !b.race:
		return fmt.Errorf("the scenario has %d steps, want 8 at most:\n%v", f.steps, f.Result)
	}
	return nil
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
