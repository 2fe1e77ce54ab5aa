package breakertest_test

import (
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/breakertest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

// declared returns the target with the line, which its contract must offer.
func declared(t *testing.T, target breakertest.Target, line string) breakertest.Target {
	t.Helper()
	spec, err := target.Spec()
	if err != nil {
		t.Fatal(err)
	}
	all := spec.Declarations()
	i := slices.IndexFunc(all, func(d contract.Declaration) bool { return d.Line == line })
	if i < 0 {
		t.Fatalf("%q is not offered", line)
	}
	return all[i].Target.(breakertest.Target)
}

// altered has the breaker built with other settings than it is given.
func altered(target breakertest.Target, change func(*breakertest.Config)) breakertest.Target {
	build := target.New
	target.New = func(c breakertest.Config) (breakertest.Ops, error) {
		change(&c)
		return build(c)
	}
	return target
}

func TestADeclarationExcusesItsBehaviourAndNoOther(t *testing.T) {
	for _, c := range []struct {
		line, breaks string
		target       breakertest.Target
	}{
		{"OneSuccess: true,", "reopens", altered(strict, func(c *breakertest.Config) { c.Successes = 1 })},
		{"TrialLimit: breakertest.AsSuccesses,", "limits-trials", altered(strict, func(c *breakertest.Config) { c.Trials = c.Successes })},
		{"TrialLimit: breakertest.OneTrial,", "retries", altered(strict, func(c *breakertest.Config) { c.Trials = 1 })},
		{"TrialLimit: breakertest.NoLimit,", "limits-trials", breakertest.Target{New: simple, OneSuccess: true}},
		{"LateResults: breakertest.MayCount,", "late-results", breakertest.Target{New: design{countsLate: true}.build, LateResults: breakertest.Ignored}},
		{"LateResults: breakertest.MayClose,", "late-results", breakertest.Target{New: pacing, OneSuccess: true, PacesTrials: true}},
		{"PacesTrials: true,", "limits-trials", breakertest.Target{New: pacing, OneSuccess: true, LateResults: breakertest.MayClose}},
		{"KeepsFailures: true,", "stays-closed", breakertest.Target{New: design{keepsFailures: true}.build}},
		{"ForgetsFailures: true,", "shields", breakertest.Target{New: design{window: time.Second}.build}},
		{"ByRate: true,", "shields", breakertest.Target{New: rated, OneSuccess: true, PacesTrials: true, LateResults: breakertest.MayClose}},
		{"Slack: time.Millisecond,", "retries", breakertest.Target{New: design{late: time.Millisecond}.build}},
		{"NoPanics: true,", "survives-panic", breakertest.Target{New: design{fragile: true}.build}},
	} {
		t.Run(c.line, func(t *testing.T) {
			t.Parallel()
			c.target.Name = "undeclared"
			wantBroken(t, c.target, "breaker."+c.breaks)
			target := declared(t, c.target, c.line)
			wantHeld(t, target, props.Effort(thorough.Effort(0.05)))
			wantBroken(t, altered(target, func(c *breakertest.Config) { c.Threshold++ }), "breaker.shields")
		})
	}
}
