package search

import (
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
)

func TestWhatAFuzzingWorkerCouldNotJudgeIsNotHeld(t *testing.T) {
	sound := &contract.Invariant{Name: "toy.sound", Guarantee: "It is sound."}
	target := &contract.Spec{
		Name: "toy", Contract: "toy", Ops: []*contract.Op{{Name: "poke"}},
		Invariants: []*contract.Invariant{sound}, Play: func(contract.Run) {},
	}
	for name, tt := range map[string]struct {
		outcome play.Outcome
		want    contract.Verdict
	}{
		"a pass":      {play.Outcome{}, contract.Held},
		"a doubt":     {play.Outcome{Doubt: "it needs more"}, contract.Inconclusive},
		"unconfirmed": {play.Outcome{Unconfirmed: map[string]string{sound.Name: "it looked broken"}}, contract.Inconclusive},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv(talliesEnv, dir)
			w, coordinator := &fuzzWorker{search: mustPrepare(t, target, nil)}, mustPrepare(t, target, nil)
			tt.outcome.Checks = []int64{1}
			w.search.count(&tt.outcome)
			w.saveTally()
			coordinator.collectTallies(dir)
			if got := coordinator.report().Result(sound.Name); got.Verdict != tt.want {
				t.Errorf("got %v, want it %v", got, tt.want)
			}
		})
	}
}
