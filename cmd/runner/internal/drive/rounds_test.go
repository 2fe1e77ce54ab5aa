package drive

import (
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

func checkedTimes(checks int64) *report.Report {
	return &report.Report{
		Targets: []report.Target{{Name: "pool", Scenarios: 1}},
		Results: []report.Result{
			{Target: "pool", Invariant: "rare", Verdict: contract.Held, Checks: checks},
			{Target: "pool", Invariant: "common", Verdict: contract.Held, Checks: 1e9},
			{Target: "pool", Invariant: "broken", Verdict: contract.Violated, Checks: 1},
		},
	}
}

func TestShardsAndRoundsHaveSeedsOfTheirOwn(t *testing.T) {
	seen := map[int64]bool{}
	for i := range 2 * 3 * 50 {
		seen[Shard{Index: i % 3, Count: 3}.seed(int64(7+i/150), i%150/3)] = true
	}
	if len(seen) != 300 || (Shard{}).seed(7, 0) != 7 {
		t.Errorf("got %d seeds, want 300, and the first is %d, want 7", len(seen), Shard{}.seed(7, 0))
	}
}

func TestRoundsAddUpToTheBudget(t *testing.T) {
	for budget, want := range map[time.Duration]int{time.Second: 1, 39 * time.Second: 1, 8 * time.Minute: 8, 8 * time.Hour: 24} {
		rounds, left := 0, budget
		for last := false; !last; rounds++ {
			var length time.Duration
			length, last = roundLength(budget, left, 4, 2)
			left -= length
		}
		if rounds != want || left != 0 {
			t.Errorf("%v: got %d rounds with %v left, want %d with none", budget, rounds, left, want)
		}
	}
}

func TestTheLeastExercisedGetsTheMostTime(t *testing.T) {
	needs := []float64{need(checkedTimes(0)), need(checkedTimes(999)), need(checkedTimes(999_999_999))}
	got := apportion(70*time.Second, needs, 2)
	for i := range got {
		got[i] = got[i].Round(time.Second)
	}
	if want := []time.Duration{70 * time.Second, 50 * time.Second, 20 * time.Second}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARoundIsCountedOnceHoweverOftenItReports(t *testing.T) {
	s := newSearch(Check{}, &driver{}, []job{{target: report.Target{Name: "pool"}}})
	for range 3 {
		s.reports[0] = s.withEarlier(0, checkedTimes(4))
		s.reports[0] = s.withEarlier(0, checkedTimes(10))
		s.nextRound()
	}
	if r := s.report(); r.Targets[0].Scenarios != 3 || r.Result("rare").Checks != 30 {
		t.Errorf("got %d scenarios and %d checks, want 3 and 30", r.Targets[0].Scenarios, r.Result("rare").Checks)
	}
}

func TestATargetWithItsOwnSeedIsNotPassedOffAsSharded(t *testing.T) {
	s := newSearch(Check{Seed: 7, Shard: Shard{Index: 1, Count: 3}}, &driver{}, []job{{}})
	r := checkedTimes(1)
	r.Seed = s.Shard.seed(7, 0)
	if s.ownSeed(0, r) || len(s.head.Warnings) > 0 {
		t.Errorf("the shard's seed was taken for the test's own: %q", s.head.Warnings)
	}
	r.Seed = 7
	if !s.ownSeed(0, r) || len(s.head.Warnings) != 1 {
		t.Errorf("the test's own seed was missed: %q", s.head.Warnings)
	}
}
