package search

import (
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
)

func TestOnlyCostlySizesArePutOff(t *testing.T) {
	size := contract.Int("size", 1, 1, 4000)
	for name, tt := range map[string]struct {
		small, large time.Duration
		refusal      string
		pinned       bool
		// least and most bound the part of the time that goes to the large size.
		least, most float64
	}{
		"costly":                {small: time.Millisecond, large: 200 * time.Millisecond, least: 0.08, most: 0.13},
		"a little dearer":       {small: time.Millisecond, large: 9 * time.Millisecond, least: 0.89, most: 0.91},
		"pinned":                {small: time.Millisecond, large: 200 * time.Millisecond, pinned: true, least: 0.99, most: 1},
		"the rest is refused":   {small: time.Millisecond, large: 200 * time.Millisecond, refusal: "too small", least: 0.99, most: 1},
		"the small one is dear": {small: 200 * time.Millisecond, large: time.Millisecond, least: 0.87, most: 0.92},
	} {
		p := newPacer("10s", tt.pinned)
		offer := func(n int, took time.Duration, refusal string) time.Duration {
			s := contract.Scenario{Config: contract.Args{size.Is(n)}}
			if p.overspent(s) {
				return 0
			}
			p.charge(s, shortAllowance, &play.Outcome{Refusal: refusal}, took, took)
			return took
		}
		var small, large time.Duration
		for range 10_000 {
			small += offer(3, tt.small, tt.refusal)
			large += offer(3000, tt.large, "")
		}
		if part := large.Seconds() / (small + large).Seconds(); part < tt.least || part > tt.most {
			t.Errorf("%s: the large size took %.3f of the time, want %g to %g", name, part, tt.least, tt.most)
		}
	}
}

func TestTheSeedsCreditLapses(t *testing.T) {
	// longRuns counts the long scenarios that the credit pays for after so many short ones.
	longRuns := func(short int) (n int) {
		p, s := newPacer("1h", false), contract.Scenario{}
		for range short {
			p.charge(s, shortAllowance, &play.Outcome{}, 0, 0)
		}
		for ; p.allowance(s) > shortAllowance; n++ {
			p.charge(s, p.allowance(s), &play.Outcome{Work: longTime, Steps: 1e6}, longTime, longTime)
		}
		return n
	}
	if early, late := longRuns(100), longRuns(2*pastSeeds); early != 16 || late != 2 {
		t.Errorf("got %d long runs among the seeds and %d after them, want 16 and 2", early, late)
	}
}
