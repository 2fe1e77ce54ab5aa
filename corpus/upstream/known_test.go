package main

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rig"
	"github.com/shakedown/shakedown/internal/settings"
)

func TestKnownBugsAreFound(t *testing.T) {
	r := &rig.Rig{Dir: t.TempDir()}
	for _, b := range known {
		t.Run(b.reference, func(t *testing.T) {
			if err := b.check(r); err != nil {
				t.Errorf("%s %s, %s: %v", b.module, b.buggy, b.what, err)
			}
		})
	}
}

func (b bug) check(r *rig.Rig) error {
	const replays = 10
	f, err := b.hunt(r, settings.DefaultSeed, replays)
	switch {
	case err != nil:
		return err
	case f == nil:
		return fmt.Errorf("%s was not found violated", b.invariant)
	case f.onFixed != nil:
		return fmt.Errorf("the scenario fails on %s too:\n%v", b.fixed, f.onFixed)
	case f.steps > 8 || f.switches > 4:
		return fmt.Errorf("the scenario has %d steps and %d forced switches, want 8 and 4 at most:\n%v", f.steps, f.switches, f.Result)
	case f.replayed < replays:
		return fmt.Errorf("the scenario replays %d times of %d:\n%v", f.replayed, replays, f.Result)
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

func TestAnEasyBugDoesNotHideALostWakeUp(t *testing.T) {
	old, err := (&rig.Rig{Dir: t.TempDir()}).Build("./pondv2", "github.com/alitto/pond/v2", "v2.3.1")
	if err != nil {
		t.Fatal(err)
	}
	r, err := old.Search("TestBounded", 1, "")
	if err != nil {
		t.Fatal(err)
	}
	var plain, race bool // pond#115 and pond#108
	for _, b := range r.Bugs() {
		if b.Invariant == "workers.no-stranded-task" {
			plain, race = plain || len(b.Violation.Schedule) == 0, race || len(b.Violation.Schedule) > 0
		}
	}
	if !plain || !race {
		t.Errorf("got %v, want a task that is stranded with no forced switch, and one by a race", r.Bugs())
	}
}
