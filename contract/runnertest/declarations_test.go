package runnertest_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

type (
	target  = runnertest.Target
	builder = func(config, func() error) (runnertest.Ops, error)
)

// altered is a correct runner that is given the wrong settings.
func altered(build builder, alter func(*config)) builder {
	return func(c config, fn func() error) (runnertest.Ops, error) {
		alter(&c)
		return build(c, fn)
	}
}

func wantViolated(t *testing.T, target target, invariant string) {
	t.Helper()
	if got := props.Search(t, target, props.Until(invariant)).Result(invariant); got == nil || got.Verdict != contract.Violated {
		t.Errorf("got %v, want %s violated", got, invariant)
	}
}

// ticking runs on a fixed beat, each time on a goroutine of its own.
func ticking(atStart bool) builder {
	return func(c config, fn func() error) (runnertest.Ops, error) {
		return runnertest.Ops{Loop: func(ctx context.Context) {
			run := func() { go func() { _ = fn() }() }
			if atStart {
				run()
			}
			for pause(ctx, c.Max) {
				run()
			}
		}}, nil
	}
}

func noPeriod(c *config) { c.Max = 250 * 365 * 24 * time.Hour }

func TestADeclarationClearsWhatItIsFor(t *testing.T) {
	retries := []config{{Min: time.Second, Max: time.Minute, Retry: 5 * time.Second}}
	for _, c := range []struct {
		line, breaks string
		target       target
	}{
		{"Gap: runnertest.EndToStart,", "runs-when-allowed", target{New: sleepsAfter}},
		{"Gap: runnertest.StartToStart,", "min-gap", target{New: waitsFirst, Gap: runnertest.EndToStart}},
		{"Gap: runnertest.Debounced,", "max-gap", target{New: looping}},
		{"RetriesOnError: true,", "no-needless-run", target{New: sleepsAfter, Gap: runnertest.EndToStart, Configs: retries}},
		{"RetriesOnError: false,", "retries-on-error", target{New: waitsFirst, RetriesOnError: true}},
		{"NoBurst: true,", "runs-when-allowed", target{New: altered(waitsFirst, func(c *config) { c.Burst = 1 })}},
		{"NoMin: true,", "min-gap", target{New: altered(waitsForToken, func(c *config) { c.Min = 0 })}},
		{"NoMax: true,", "max-gap", target{New: altered(waitsForToken, noPeriod)}},
		{"NoMax: true,", "max-wait", target{New: resetting, Gap: runnertest.Debounced, Overlaps: true}},
		{"Overlaps: true,", "no-overlap", target{New: ticking(false)}},
		{"RunsAtStart: true,", "quiet-start", target{New: ticking(true), Overlaps: true}},
		{"Resolution: time.Second,", "max-gap", target{New: altered(waitsFirst, func(c *config) { c.Max = max(c.Max.Round(time.Second), time.Second) })}},
		{"RecoversPanic: false,", "no-crash", target{New: waitsFirst, RecoversPanic: true}},
		{"ChecksConfig: false,", "checks-config", target{New: waitsForToken, ChecksConfig: true}},
	} {
		t.Run(c.line, func(t *testing.T) {
			t.Parallel()
			c.target.Name = "undeclared"
			wantViolated(t, c.target, "runner."+c.breaks)
			spec, err := c.target.Spec()
			if err != nil {
				t.Fatal(err)
			}
			all := spec.Declarations()
			i := slices.IndexFunc(all, func(d contract.Declaration) bool { return d.Line == c.line })
			if i < 0 {
				t.Fatal("the line is not offered")
			}
			wantOnly(t, props.Search(t, all[i].Target, props.Effort(thorough.Effort(0.05))), contract.Held)
		})
	}
}

func TestADeclarationKeepsTheRest(t *testing.T) {
	hasty := func(c *config) { c.Min -= c.Min / 100 }
	for _, c := range []struct {
		breaks string
		target target
	}{
		{"min-gap", target{Name: "no-burst", New: altered(waitsForToken, func(c *config) { c.Burst++ }), NoBurst: true}},
		{"min-gap", target{Name: "no-max", New: altered(altered(waitsForToken, hasty), noPeriod), NoMax: true}},
		{"no-needless-run", target{Name: "periodic-after-all", New: waitsForToken, NoMax: true}},
		{"max-gap", target{Name: "no-min", New: altered(waitsForToken, noPeriod), NoMin: true}},
		{"no-needless-run", target{Name: "overlaps", New: altered(ticking(true), func(c *config) { c.Max /= 2 }), Overlaps: true, RunsAtStart: true}},
		{"max-gap", target{Name: "seconds", New: altered(waitsFirst, func(c *config) { c.Max += time.Second }), Resolution: time.Second}},
	} {
		t.Run(c.target.Name, func(t *testing.T) {
			t.Parallel()
			wantViolated(t, c.target, "runner."+c.breaks)
		})
	}
}

func TestARunnerThatRecoversHolds(t *testing.T) {
	recovering := func(c config, fn func() error) (runnertest.Ops, error) {
		return sleepsAfter(c, func() (err error) {
			defer func() {
				if recover() != nil {
					err = context.Canceled
				}
			}()
			return fn()
		})
	}
	target := target{Name: "recovering", New: recovering, Gap: runnertest.EndToStart, RetriesOnError: true, RecoversPanic: true}
	wantOnly(t, props.Search(t, target, props.Effort(0.05)), contract.Held)
}
