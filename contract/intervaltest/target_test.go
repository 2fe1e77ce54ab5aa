package intervaltest_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/intervaltest"
	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

func TestCorrectCodeHolds(t *testing.T) {
	for _, target := range correct {
		t.Run(target.Name, func(t *testing.T) {
			for _, result := range props.Search(t, target, props.Effort(thorough.Effort(0.1))).Results {
				if result.Verdict != contract.Held {
					t.Error(result)
				}
			}
		})
	}
}

func TestUnusualJitterIsHeldToItsRange(t *testing.T) {
	for reach, want := range map[float64]contract.Verdict{0.9: contract.Held, 1.1: contract.Violated} {
		name := "square-" + string(want)
		t.Run(name, func(t *testing.T) {
			target := jittering(name, func(d, j, u float64) float64 { return d * j * u * u * reach })
			if got := props.Search(t, target, props.Effort(0.05)).Result("interval.within-error"); got.Verdict != want {
				t.Errorf("got %v, want %s", got, want)
			}
		})
	}
}

func TestFailureShowsTheError(t *testing.T) {
	const invariant = "interval.within-error"
	text := props.Search(t, bugs.Named("float32-rate"), props.Until(invariant)).Result(invariant).String()
	for _, want := range []string{"exact ", "off by ", " ULPs", "the error allowed"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func TestBadTargetIsRefused(t *testing.T) {
	toRate := func(d time.Duration) float64 { return 1 / d.Seconds() }
	for want, target := range map[string]intervaltest.Target{
		"needs a function": {},
		"Factor is 0.5":    {ToRate: toRate, Factor: 0.5},
		"Tolerance is NaN": {ToRate: toRate, Tolerance: math.NaN()},
		"Slack is -1ns":    {ToRate: toRate, Slack: -1},
		"Longest is -1ns":  {ToRate: toRate, Longest: -1},
	} {
		if _, err := target.Spec(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}
