package backofftest_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

type target = backofftest.Target

func offered(t *testing.T, by contract.Target) []contract.Declaration {
	t.Helper()
	spec, err := by.Spec()
	if err != nil {
		t.Fatal(err)
	}
	return spec.Declarations()
}

func deaf(c config) (backofftest.Ops, error) {
	ops, err := style{capLast: true, loops: true}.build(c)
	return backofftest.Ops{Retry: func(_ context.Context, op func() error) error { return ops.Retry(context.Background(), op) }}, err
}

// drifting multiplies each delay as it was jittered.
func drifting(c config) (backofftest.Ops, error) {
	plain := float64(c.Base)
	return backofftest.Ops{Next: func() (time.Duration, bool) {
		delay := min(plain*(1+c.Jitter*(2*rand.Float64()-1)), float64(c.Max))
		plain = min(max(delay*c.Factor, float64(c.Base)), float64(c.Max))
		return time.Duration(delay), true
	}}, nil
}

// ticking makes each attempt when its time has come, counted from the first.
func ticking(c config) (backofftest.Ops, error) {
	return backofftest.Ops{Retry: func(ctx context.Context, op func() error) error {
		delays, _ := usual.build(c) // it refuses nothing
		for due := time.Now(); ; {
			err := op()
			if err == nil || ctx.Err() != nil {
				return err
			}
			delay, _ := delays.Next() // it has no budget
			due = due.Add(delay)
			select {
			case <-time.After(time.Until(due)):
			case <-ctx.Done():
				return err
			}
		}
	}}, nil
}

func TestADeclarationClearsWhatItIsFor(t *testing.T) {
	in := func(mode backofftest.JitterMode) target { return target{New: style{capLast: true, mode: mode}.build} }
	with := func(alter func(*config)) target { return target{New: altered(usual, alter)} }
	for _, c := range []struct {
		line, breaks string
		target       target
	}{
		{"MaxAttempts: 4,", "keeps-trying", target{New: style{capLast: true, attempts: 4}.build}},
		{"MaxAttempts: 0,", "within-attempts", target{New: usual.build, MaxAttempts: 4}},
		{"CapBeforeJitter: true,", "within-bounds", target{New: style{capFirst: true}.build}},
		{"JitterMode: backofftest.Full,", "jitter-in-range", in(backofftest.Full)},
		{"JitterMode: backofftest.Equal,", "jitter-in-range", in(backofftest.Equal)},
		{"JitterMode: backofftest.AboveBase,", "jitter-in-range", in(backofftest.AboveBase)},
		{"JitterMode: backofftest.Decorrelated,", "jitter-in-range", in(backofftest.Decorrelated)},
		{"JitterDuration: 100 * time.Millisecond,", "grows", target{New: altered(style{capLast: true, by: 100 * time.Millisecond}, func(c *config) { c.Jitter = 1 })}},
		{"JitterCompounds: true,", "jitter-in-range", target{New: drifting, NoBudget: true}},
		{"OwnTimer: true,", "grows", target{New: ticking, NoBudget: true}},
		{"FixedFactor: 1.5,", "grows", with(func(c *config) { c.Factor = 1.5 })},
		{"FixedJitter: 0.2,", "grows", with(func(c *config) { c.Jitter = 0.2 })},
		{"NoJitter: true,", "jitter-spreads", with(func(c *config) { c.Jitter = 0 })},
		{"NoBudget: true,", "within-budget", with(func(c *config) { c.Budget = 0 })},
		{"NoMax: true,", "within-bounds", with(func(c *config) { c.Max = math.MaxInt64 })},
		{"NoContext: true,", "honours-context", target{New: deaf}},
		{"ChecksConfig: false,", "checks-config", target{New: usual.build, ChecksConfig: true}},
		{"Slack: time.Millisecond,", "grows", target{New: style{capLast: true, grain: time.Millisecond}.build}},
	} {
		t.Run(c.line, func(t *testing.T) {
			t.Parallel()
			c.target.Name = "undeclared"
			breaks := "backoff." + c.breaks
			if got := props.Search(t, c.target, props.Until(breaks)).Result(breaks); got.Verdict != contract.Violated {
				t.Errorf("without the line got %v, want it violated", got)
			}
			all := offered(t, c.target)
			i := slices.IndexFunc(all, func(d contract.Declaration) bool { return d.Line == c.line })
			if i < 0 {
				t.Fatal("the line is not offered")
			}
			if blamed := props.Search(t, all[i].Target, props.Effort(thorough.Effort(0.03))).With(contract.Violated); len(blamed) > 0 {
				t.Errorf("with the line got %v", blamed)
			}
			if slices.ContainsFunc(offered(t, all[i].Target), func(d contract.Declaration) bool { return d.Line == c.line }) {
				t.Error("the line is offered again")
			}
		})
	}
}

func TestADeclarationKeepsTheRest(t *testing.T) {
	attempts := func(n int, loops bool) func(config) (backofftest.Ops, error) {
		return style{capLast: true, attempts: n, loops: loops}.build
	}
	in := func(mode, declared backofftest.JitterMode) target {
		return target{New: style{capLast: true, mode: mode}.build, JitterMode: declared}
	}
	for _, c := range []struct {
		name, breaks string
		target       target
	}{
		{"one-attempt-more", "within-attempts", target{New: attempts(5, true), MaxAttempts: 4}},
		{"one-attempt-fewer", "keeps-trying", target{New: attempts(3, true), MaxAttempts: 4}},
		{"one-more-of-the-most", "within-attempts", target{New: attempts(10_001, false), MaxAttempts: 10_000}},
		{"three-attempts-in-step", "jitter-spreads", target{New: altered(style{capLast: true, attempts: 3}, func(c *config) { c.Jitter = 0 }), MaxAttempts: 3}},
		{"full-for-equal", "jitter-in-range", in(backofftest.Full, backofftest.Equal)},
		{"full-for-above-base", "within-bounds", in(backofftest.Full, backofftest.AboveBase)},
		{"symmetric-for-subtractive", "jitter-in-range", in(backofftest.Symmetric, backofftest.Subtractive)},
		{"not-from-the-last-delay", "jitter-in-range", in(backofftest.AboveBase, backofftest.Decorrelated)},
		{"doubling-for-decorrelated", "jitter-spreads", target{
			New: altered(usual, func(c *config) { c.Jitter = 0 }), JitterMode: backofftest.Decorrelated, FixedFactor: 2,
		}},
		{"a-longer-duration", "jitter-in-range", target{New: style{capLast: true, by: 110 * time.Millisecond}.build, JitterDuration: 100 * time.Millisecond}},
		{"another-factor", "grows", target{New: altered(usual, func(c *config) { c.Factor = 2.00001 }), FixedFactor: 2, NoJitter: true, NoBudget: true, NoMax: true}},
		{"deaf-and-spendthrift", "within-budget", target{New: func(c config) (backofftest.Ops, error) { c.Budget = 0; return deaf(c) }, NoContext: true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.target.Name = c.name
			breaks := "backoff." + c.breaks
			if got := props.Search(t, c.target, props.Until(breaks)).Result(breaks); got.Verdict != contract.Violated {
				t.Errorf("got %v, want it violated", got)
			}
		})
	}
}

func TestALineThatContradictsThePinnedSettingsCannotBeDeclared(t *testing.T) {
	plan, err := play.NewPlan(target{Name: "pinned", New: usual.build, Configs: []config{{Base: time.Second, Budget: time.Minute}}})
	if err != nil {
		t.Fatal(err)
	}
	for line, valid := range map[string]bool{"NoBudget: true,": false, "NoJitter: true,": true} {
		if _, err := play.Undeclared(plan).With(play.Lines{}.With(line)); (err == nil) != valid {
			t.Errorf("declaring %s gave the error %v", line, err)
		}
	}
}

func TestAFixedFactorIsHintedOnlyToABackoffThatHasOne(t *testing.T) {
	for name, c := range map[string]struct {
		alter  func(*config)
		hinted bool
	}{
		"built in":  {func(c *config) { c.Factor = 1.5 }, true},
		"truncated": {func(c *config) { c.Factor = math.Floor(c.Factor) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := props.Search(t, target{Name: "factor", New: altered(usual, c.alter), NoJitter: true, NoBudget: true}, props.Effort(0.05))
			hint := r.Targets[0].Hint
			if hinted := hint != nil && strings.Contains(hint.Text("factor"), "FixedFactor"); hinted != c.hinted || len(r.Bugs()) == 0 {
				t.Errorf("got %d bugs and the hint %v, want a bug, and FixedFactor hinted to be %t", len(r.Bugs()), hint, c.hinted)
			}
		})
	}
}
