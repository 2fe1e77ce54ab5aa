package backofftest_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
)

type config = backofftest.Config

const withinBounds, withinBudget = "backoff.within-bounds", "backoff.within-budget"

// wantVerdict searches a backoff that is pinned at c, and given other settings by alter.
func wantVerdict(t *testing.T, name string, c config, alter func(*config), invariant string, want contract.Verdict, effort float64) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		target := backofftest.Target{Name: "sized", New: altered(usual, alter), Configs: []config{c}}
		rep := props.Search(t, target, props.Seed(1), props.Until(invariant), props.Effort(effort))
		if got := rep.Result(invariant); got.Verdict != want || want == contract.NotExercised && got.Reason == "" {
			t.Errorf("got %v, want %s", got, want)
		}
		if blamed := rep.With(contract.Violated); want != contract.Violated && len(blamed) > 0 {
			t.Errorf("got %v, want nothing blamed", blamed)
		}
	})
}

func unaltered(*config) {}

func TestEverySizeOfCapIsReached(t *testing.T) {
	for power := range 19 {
		if power%9 != 0 && !thorough.On() {
			continue
		}
		c := config{Base: 1, Max: time.Duration(math.Pow10(power))}
		// This is just more than rounding excuses.
		over := func(c *config) { c.Max += 3 + c.Max/4e6 }
		wantVerdict(t, fmt.Sprint("no-cap-", c.Max), c, func(c *config) { c.Max = math.MaxInt64 }, withinBounds, contract.Violated, 1)
		wantVerdict(t, fmt.Sprint("just-over-", c.Max), c, over, withinBounds, contract.Violated, 1)
		wantVerdict(t, fmt.Sprint("correct-", c.Max), c, unaltered, withinBounds, contract.Held, 0.005)
	}
}

// The size of a budget is how many delays it has room for.
func TestEverySizeOfBudgetIsReachedOrNotExercised(t *testing.T) {
	if sim.Slowdown > 1 {
		t.Skip("under the race detector, a search does too little for the largest")
	}
	const delay, reachable = time.Millisecond, 100_000
	for size := time.Duration(1); size*delay <= 10*365*24*time.Hour; size *= 10 {
		if size != 1 && size != reachable && size != 10*reachable && !thorough.On() {
			continue
		}
		c := config{Base: delay, Max: delay, Budget: size * delay}
		wrong, right, effort := contract.Violated, contract.Held, 0.1
		if size > reachable {
			wrong, right, effort = contract.NotExercised, contract.NotExercised, 0.05
		}
		wantVerdict(t, fmt.Sprint("no-budget-", int64(size)), c, func(c *config) { c.Budget = 0 }, withinBudget, wrong, effort)
		wantVerdict(t, fmt.Sprint("one-more-", int64(size)), c, func(c *config) { c.Budget += delay }, withinBudget, wrong, effort)
		wantVerdict(t, fmt.Sprint("correct-", int64(size)), c, unaltered, withinBudget, right, effort)
	}
}

func TestOrdinarySettingsHold(t *testing.T) {
	for name, c := range map[string]config{
		"no-cap":            {Base: time.Second},
		"constant":          {Base: time.Second, Factor: 1},
		"budget-before-cap": {Base: time.Second, Max: time.Hour, Budget: time.Minute},
		"a-day-of-retries":  {Base: time.Second, Max: 10 * time.Second, Budget: 24 * time.Hour, Jitter: 0.5},
	} {
		for _, loops := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "-loops-", loops), func(t *testing.T) {
				t.Parallel()
				target := backofftest.Target{Name: name, New: style{capFirst: true, loops: loops}.build, CapBeforeJitter: true, Configs: []config{c}}
				for _, result := range props.Search(t, target, props.Seed(1), props.Effort(thorough.Effort(0.1))).Results {
					if result.Verdict != contract.Held {
						t.Error(result)
					}
				}
			})
		}
	}
}
