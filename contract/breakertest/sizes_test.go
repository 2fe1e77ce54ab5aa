package breakertest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/breakertest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
)

func TestTheLimitsAreTestedAtEverySize(t *testing.T) {
	if sim.Slowdown > 1 {
		t.Skip("under the race detector, a search does too little for the largest")
	}
	flaws := []struct {
		name, breaks string
		change       func(*breakertest.Config)
	}{
		{"opens late", "shields", func(c *breakertest.Config) { c.Threshold++ }},
		{"opens early", "stays-closed", func(c *breakertest.Config) { c.Threshold-- }},
		{"cools early", "shields", func(c *breakertest.Config) { c.Cooldown -= time.Nanosecond }},
		{"closes early", "reopens", func(c *breakertest.Config) { c.Successes-- }},
		{"one trial more", "limits-trials", func(c *breakertest.Config) { c.Trials++ }},
	}
	for _, c := range []breakertest.Config{
		{Threshold: 2, Cooldown: time.Millisecond, Successes: 2, Trials: 2},
		{Threshold: 100, Cooldown: time.Minute, Successes: 100, Trials: 100},
		{Threshold: 10_000, Cooldown: 24 * time.Hour, Successes: 10, Trials: 10},
	} {
		if c.Threshold > 2 && !thorough.On() {
			break
		}
		target := strict
		target.Configs = []breakertest.Config{c}
		if c.Threshold > 100 {
			flaws = flaws[:1] // shrinking so long a scenario takes a second
		}
		for _, flaw := range flaws {
			t.Run(fmt.Sprint(c.Threshold, "/", flaw.name), func(t *testing.T) {
				t.Parallel()
				invariant := "breaker." + flaw.breaks
				r := props.Search(t, altered(target, flaw.change), props.Effort(0.1), props.Until(invariant))
				if result := r.Result(invariant); result.Verdict != contract.Violated {
					t.Errorf("got %v, want it violated", result)
				}
			})
		}
		t.Run(fmt.Sprint(c.Threshold, "/correct"), func(t *testing.T) {
			t.Parallel()
			for _, bug := range props.Search(t, target, props.Effort(0.1)).Bugs() {
				t.Error(bug)
			}
		})
	}
}
