package breakertest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/breakertest"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

var strict = breakertest.Target{Name: "strict", New: design{}.build, TrialLimit: breakertest.OwnSetting, LateResults: breakertest.Ignored}

func TestCorrectBreakersPass(t *testing.T) {
	for _, target := range []breakertest.Target{
		strict,
		{Name: "counting-late", New: design{countsLate: true}.build},
		{Name: "windowed", New: design{keepsFailures: true, window: time.Second}.build, KeepsFailures: true, ForgetsFailures: true},
		{Name: "coarse", New: design{late: time.Second}.build, Slack: time.Second, TrialLimit: breakertest.OneTrial},
		{Name: "simple", New: simple, OneSuccess: true, TrialLimit: breakertest.NoLimit},
		{Name: "pacing", New: pacing, OneSuccess: true, PacesTrials: true, LateResults: breakertest.MayClose},
	} {
		t.Run(target.Name, func(t *testing.T) {
			t.Parallel()
			wantHeld(t, target, props.Effort(thorough.Effort(0.1)))
		})
	}
}

func FuzzBreaker(f *testing.F) { fuzz.Check(f, strict) }

func wantHeld(t *testing.T, target breakertest.Target, effort props.Option) {
	t.Helper()
	for _, result := range props.Search(t, target, effort).Results {
		if result.Verdict != contract.Held {
			t.Error(result)
		}
	}
}

func wantBroken(t *testing.T, target breakertest.Target, invariant string) {
	t.Helper()
	if result := props.Search(t, target, props.Until(invariant)).Result(invariant); result.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", result)
	}
}

func TestABreakerThatNeverOpenedHoldsLittle(t *testing.T) {
	r := props.Replay(t, strict, corpus.Scenario{Config: corpus.Values{"threshold": "3"}, Steps: []corpus.Step{{Do: "call"}}})
	for _, name := range []string{"stays-closed", "shields", "retries", "limits-trials", "reopens", "closes", "late-results", "survives-panic"} {
		if result := r.Result("breaker." + name); result.Verdict != contract.NotExercised || result.Reason == "" {
			t.Errorf("got %v, want it not exercised, with a reason", result)
		}
	}
}

// Each call that is left running makes it less certain which state the breaker is in.
func TestManyRunningCallsDoNotSwampTheChecker(t *testing.T) {
	begin, fail := corpus.Step{Do: "begin"}, corpus.Step{Do: "call", Args: corpus.Values{"service": "failing"}}
	call, finish := corpus.Step{Do: "call"}, corpus.Step{Do: "finish"}
	sleep := corpus.Step{Do: "sleep", Args: corpus.Values{"for": "2s"}}
	race := corpus.Step{Do: "together", Steps: []corpus.Step{begin, begin, finish, call, call}}
	r := props.Replay(t, breakertest.Target{Name: "crowded", New: design{countsLate: true}.build}, corpus.Scenario{
		Config: corpus.Values{"threshold": "2", "successes": "3", "trials": "3"},
		Steps:  []corpus.Step{{Do: "repeat", Times: 50, Steps: []corpus.Step{begin, fail, fail, sleep, call, race, race, call}}},
	})
	if result := r.Result("breaker.no-spin"); result.Verdict != contract.Held || len(r.Bugs()) > 0 {
		t.Errorf("got %v and %v, want it held", result, r.Bugs())
	}
}

func TestBadTargets(t *testing.T) {
	pin := func(threshold int, cooldown time.Duration, successes, trials int) []breakertest.Config {
		return []breakertest.Config{{Threshold: threshold, Cooldown: cooldown, Successes: successes, Trials: trials}}
	}
	for want, target := range map[string]breakertest.Target{
		"needs a New":               {},
		"TrialLimit is 7":           {New: simple, TrialLimit: 7},
		"LateResults is -1":         {New: simple, LateResults: -1},
		"Slack is -1s":              {New: simple, Slack: -time.Second},
		"Threshold from 1":          {New: simple, Configs: pin(0, time.Second, 1, 1)},
		"Cooldown from 1ms":         {New: simple, Configs: pin(1, 0, 1, 1)},
		"Successes from 1":          {New: simple, Configs: pin(1, time.Second, 101, 0)},
		"Trials from 1":             {New: simple, Configs: pin(1, time.Second, 1, -1)},
		"OneSuccess is set":         {New: simple, Configs: pin(1, time.Second, 2, 0), OneSuccess: true},
		"TrialLimit is AsSuccesses": {New: simple, Configs: pin(1, time.Second, 2, 3)},
	} {
		if _, err := target.Spec(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestCloseIsCalledAfterAViolation(t *testing.T) {
	open := 0
	never := breakertest.Target{Name: "never-opens", New: func(breakertest.Config) (breakertest.Ops, error) {
		open++
		return breakertest.Ops{Call: func(service func() error) error { return service() }, Close: func() { open-- }}, nil
	}, NoPanics: true}
	const name = "breaker.shields"
	if got := props.Search(t, never, props.Until(name), props.InProcess()).Result(name); got.Verdict != contract.Violated || open != 0 {
		t.Errorf("got %v with %d breakers left open, want a violation and none", got, open)
	}
}
