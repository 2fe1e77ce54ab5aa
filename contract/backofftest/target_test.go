package backofftest_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

var usual = style{capFirst: true, capLast: true}

func TestCorrectBackoffsPass(t *testing.T) {
	for name, s := range map[string]style{
		"cap-first":         {capFirst: true},
		"cap-last":          {capLast: true, sums: true, mode: backofftest.Additive},
		"cap-twice":         {capFirst: true, capLast: true, cutsShort: true},
		"full":              {capLast: true, sums: true, cutsShort: true, mode: backofftest.Full},
		"coin":              {capFirst: true, coin: true},
		"milliseconds":      {capFirst: true, grain: time.Millisecond},
		"float32":           {capFirst: true, narrow: true},
		"subtractive":       {capFirst: true, mode: backofftest.Subtractive},
		"equal":             {capFirst: true, mode: backofftest.Equal},
		"above-base":        {capLast: true, mode: backofftest.AboveBase},
		"decorrelated":      {capLast: true, cutsShort: true, mode: backofftest.Decorrelated},
		"decorrelated-loop": {capLast: true, loops: true, fromStart: true, mode: backofftest.Decorrelated},
		"by-a-duration":     {capFirst: true, by: 100 * time.Millisecond},
		"five-attempts":     {capFirst: true, attempts: 5},
		"loop-of-eight":     {capFirst: true, loops: true, attempts: 8},
		"loop":              {capFirst: true, loops: true, cutsShort: true},
		"loop-on-a-beat":    {capFirst: true, loops: true, fromStart: true},
		"loop-times-out":    {capFirst: true, loops: true, byContext: true, mode: backofftest.Full},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			target := backofftest.Target{
				Name: name, New: s.build, JitterMode: s.mode, JitterDuration: s.by, CapBeforeJitter: !s.capLast, Slack: s.grain, MaxAttempts: s.attempts,
			}
			for _, result := range props.Search(t, target, props.Effort(thorough.Effort(0.1))).Results {
				if result.Verdict != contract.Held {
					t.Error(result)
				}
			}
		})
	}
}

// altered is a correct backoff that is given the wrong settings.
func altered(s style, alter func(*backofftest.Config)) func(backofftest.Config) (backofftest.Ops, error) {
	return func(c backofftest.Config) (backofftest.Ops, error) {
		alter(&c)
		return s.build(c)
	}
}

func TestWrongBackoffsFail(t *testing.T) {
	loop := style{capLast: true, loops: true}
	neverResets := func(c backofftest.Config) (backofftest.Ops, error) {
		ops, err := usual.build(c)
		ops.Reset = func() {}
		return ops, err
	}
	for _, c := range []struct {
		name           string
		build          func(backofftest.Config) (backofftest.Ops, error)
		breaks, saying string
	}{
		{"never-resets", neverResets, "resets", "after Reset"},
		{"no-jitter", altered(loop, func(c *backofftest.Config) { c.Jitter = 0 }), "jitter-spreads", "cover 0%"},
		{"no-cap", altered(loop, func(c *backofftest.Config) { c.Max = math.MaxInt64 }), "within-bounds", "delay"},
		{"a-little-fast", altered(loop, func(c *backofftest.Config) { c.Factor *= 1.001 }), "grows", "delay"},
		{"no-budget", altered(loop, func(c *backofftest.Config) { c.Budget = 0 }), "within-budget", "at most the budget"},
		{"half-the-budget", altered(loop, func(c *backofftest.Config) { c.Budget /= 2 }), "keeps-trying", "budget left"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			breaks := "backoff." + c.breaks
			result := props.Search(t, backofftest.Target{Name: c.name, New: c.build}, props.Until(breaks)).Result(breaks)
			if result.Verdict != contract.Violated || !strings.Contains(result.Violation.Message, c.saying) {
				t.Errorf("got %v\nwant it violated, saying %q", result, c.saying)
			}
		})
	}
}

func TestBadTargets(t *testing.T) {
	pin := func(c backofftest.Config) backofftest.Target {
		return backofftest.Target{New: usual.build, Configs: []backofftest.Config{c}}
	}
	for want, target := range map[string]backofftest.Target{
		"needs a New":           {},
		"JitterMode is 7":       {New: usual.build, JitterMode: 7},
		"Slack is -1s":          {New: usual.build, Slack: -time.Second},
		"MaxAttempts is -1":     {New: usual.build, MaxAttempts: -1},
		"FixedFactor is 0.5":    {New: usual.build, FixedFactor: 0.5},
		"FixedJitter is 2":      {New: usual.build, FixedJitter: 2},
		"is on or off":          {New: usual.build, FixedJitter: 0.5, JitterMode: backofftest.Equal},
		"JitterDuration is -1s": {New: usual.build, JitterDuration: -time.Second},
		"with a JitterDuration": {New: usual.build, JitterDuration: time.Second, JitterMode: backofftest.Full},
		"more than one of":      {New: usual.build, NoJitter: true, FixedJitter: 1},
		"says it lacks":         {New: usual.build, NoBudget: true, Configs: []backofftest.Config{{Base: 1, Budget: 1}}},
		"Base is 0s":            pin(backofftest.Config{}),
		"Max is 1ns":            pin(backofftest.Config{Base: 2, Max: 1}),
		"Factor is NaN":         pin(backofftest.Config{Base: 1, Factor: math.NaN()}),
		"Jitter is 10":          pin(backofftest.Config{Base: 1, Jitter: 10}),
		"Budget is -1ns":        pin(backofftest.Config{Base: 1, Budget: -1}),
	} {
		if _, err := target.Spec(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestOnlyPinnedConfigsAreSearched(t *testing.T) {
	seen := map[backofftest.Config]bool{}
	r := props.Search(t, backofftest.Target{
		Name:    "pinned",
		Configs: []backofftest.Config{{Base: time.Second, Max: time.Hour, Jitter: 0.125}},
		New:     altered(usual, func(c *backofftest.Config) { seen[*c] = true }),
	}, props.InProcess(), props.Effort(0.05))
	if len(seen) != 1 || !seen[backofftest.Config{Base: time.Second, Max: time.Hour, Factor: 2, Jitter: 0.125}] {
		t.Errorf("New was given %v", seen)
	}
	for _, result := range r.Results {
		if result.Verdict != contract.Held {
			t.Error(result)
		}
	}
}

// Every new backoff of this style draws the same numbers, and its first two are close.
func TestAFixedSeedWithFewAttemptsIsNotBlamed(t *testing.T) {
	target := backofftest.Target{Name: "loop-of-three", New: style{capLast: true, loops: true, attempts: 3}.build, MaxAttempts: 3}
	if got := props.Search(t, target, props.Effort(0.05)).Result("backoff.jitter-spreads"); got.Verdict != contract.NotExercised {
		t.Errorf("got %v, want it not exercised", got)
	}
}

// Its delays never grow. Slow attempts hide that before the Reset, which is not to blame for it.
func TestResetIsBlamedOnlyForADelayThatWasSeenRight(t *testing.T) {
	flat := backofftest.Target{Name: "flat", New: func(c config) (backofftest.Ops, error) {
		c.Factor = 1
		ops, _ := usual.build(c) // neither refuses anything
		loop, _ := style{capLast: true, loops: true}.build(c)
		ops.Retry = loop.Retry
		return ops, nil
	}}
	r := props.Replay(t, flat, corpus.Scenario{
		Config: corpus.Values{"base": "1s", "max": "1h", "factor": "1.5"},
		Steps:  []corpus.Step{{Do: "retry", Args: corpus.Values{"failures": "2", "work": "1s"}}, {Do: "retry", Args: corpus.Values{"failures": "2"}}},
	})
	if broken := r.With(contract.Violated); len(broken) != 1 || broken[0].Invariant != "backoff.grows" {
		t.Errorf("got %v, want only backoff.grows violated", broken)
	}
}
