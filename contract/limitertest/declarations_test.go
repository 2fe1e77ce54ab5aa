package limitertest_test

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

func declarations(t *testing.T, target contract.Target) []contract.Declaration {
	t.Helper()
	spec, err := target.Spec()
	if err != nil {
		t.Fatal(err)
	}
	return spec.Declarations()
}

// withoutHint spares a search that finds a violation the further searches for a declaration.
func withoutHint(t *testing.T, target contract.Target) contract.Target {
	t.Helper()
	spec, err := target.Spec()
	if err != nil {
		t.Fatal(err)
	}
	spec.Declarations = nil
	return spec
}

func declared(t *testing.T, target contract.Target, line string) contract.Target {
	t.Helper()
	list := declarations(t, target)
	i := slices.IndexFunc(list, func(d contract.Declaration) bool { return d.Line == line })
	if i < 0 {
		t.Fatalf("%q is not offered", line)
	}
	return list[i].Target
}

// altered changes the operations of a limiter.
func altered(build builder, change func(*limitertest.Ops)) builder {
	return func(c limitertest.Config) (limitertest.Ops, error) {
		ops, err := build(c)
		change(&ops)
		return ops, err
	}
}

// stamped gives AllowN another time than it is told.
func stamped(stamp func(time.Time) time.Time) builder {
	return altered(floatBucket, func(ops *limitertest.Ops) {
		allowN := ops.AllowN
		*ops = limitertest.Ops{AllowN: func(now time.Time, n int) bool { return allowN(stamp(now), n) }}
	})
}

func oneMore(build builder) builder {
	return func(c limitertest.Config) (limitertest.Ops, error) {
		c.Burst++
		return build(c)
	}
}

func TestADeclarationClearsWhatIsMeantAndNoMore(t *testing.T) {
	type target = limitertest.Target
	deaf := altered(gcra, func(ops *limitertest.Ops) {
		wait := ops.Wait
		ops.Wait = func(context.Context) error { return wait(context.Background()) }
	})
	byInterval := func(c limitertest.Config) (limitertest.Ops, error) {
		c.Rate = 1e9 / float64(c.Every)
		return floatBucket(c)
	}
	single := func(c limitertest.Config) (limitertest.Ops, error) {
		c.Burst = 1
		return floatBucket(c)
	}
	// It takes a whole burst for a request that is larger.
	lending := func(c limitertest.Config) (limitertest.Ops, error) {
		ops, err := floatBucket(c)
		return limitertest.Ops{AllowN: func(now time.Time, n int) bool { return ops.AllowN(now, min(n, c.Burst)) }}, err
	}
	// It admits whoever comes while another call is under way.
	unsafe := altered(floatBucket, func(ops *limitertest.Ops) {
		allowN, callers := ops.AllowN, make(chan struct{}, 1)
		*ops = limitertest.Ops{AllowN: func(now time.Time, n int) bool {
			select {
			case callers <- struct{}{}:
				defer func() { <-callers }()
				return allowN(now, n)
			default:
				return true
			}
		}}
	})
	for i, c := range []struct {
		line string
		target
		// faulty is the limiter that must still be caught. If nil, it has one token too many.
		faulty builder
	}{
		{"Policy: limitertest.SteppedBucket,", target{New: stepped, TakesInterval: true}, nil},
		{"Policy: limitertest.SlidingWindow,", target{New: weighted(math.Round), Policy: limitertest.FixedWindow, TakesInterval: true}, nil},
		{"Policy: limitertest.FixedWindow,", target{New: onTheClock}, nil},
		{"Policy: limitertest.Pacer,", target{New: single}, scaled(1.1)},
		{"NoBurst: true,", target{New: single}, oneMore(floatBucket)},
		{"TakesInterval: true,", target{New: byInterval}, nil},
		{"ReadsClock: true,", target{New: stamped(func(time.Time) time.Time { return time.Now() })}, nil},
		{"Slack: time.Millisecond,", target{New: stamped(func(now time.Time) time.Time { return now.Truncate(time.Millisecond) })}, nil},
		{"Tolerance: 0.01,", target{New: scaled(1.005)}, scaled(1.05)},
		{"StartsEmpty: true,", target{New: emptied}, nil},
		{"AdmitsOversize: true,", target{New: lending}, nil},
		{"IgnoresContext: true,", target{New: deaf, Configs: []limitertest.Config{{Rate: 1, Burst: 2}}}, nil},
		{"PacerCancels: false,", target{New: lockedPacer, Policy: limitertest.Pacer, PacerCancels: true}, retimed(lockedPacer, 0.9)},
		{"SingleCaller: true,", target{New: unsafe}, nil},
		{"MaxKeys: 10,", target{New: lru(16, floatBucket)}, lru(9, floatBucket)},
		{"StaleClock: false,", bugs.Named("rewinding-bucket").(target), nil},
		{"Extremes: false,", bugs.Named("credulous-bucket").(target), nil},
	} {
		t.Run(c.line, func(t *testing.T) {
			if i%4 != 0 {
				thorough.Only(t)
			}
			t.Parallel()
			c.Name = "declaring"
			blamed := props.Search(t, withoutHint(t, c.target), props.Effort(0.05)).With(contract.Violated)
			if len(blamed) == 0 {
				t.Fatal("it holds without the declaration")
			}
			meant := declared(t, c.target, c.line).(target)
			for _, result := range blamed {
				if c.Extremes { // its rate is one that the target no longer takes
					break
				}
				if left := props.Replay(t, meant, result.Violation.Scenario).With(contract.Violated); len(left) > 0 {
					t.Errorf("replayed with the declaration: %v", left)
				}
			}
			for _, result := range props.Search(t, meant, props.Effort(thorough.Effort(0.05))).With(contract.Violated) {
				t.Error(result)
			}
			meant.New = c.faulty
			if c.faulty == nil {
				meant.New = oneMore(c.New)
			}
			breaks := "limiter.within-rate"
			if meant.MaxKeys > 0 {
				breaks = keysIndependent
			}
			if result := props.Search(t, meant, props.Until(breaks)).Result(breaks); result.Verdict != contract.Violated {
				t.Errorf("with a fault: got %v, want it violated", result)
			}
		})
	}
}

func TestEveryPolicyFieldIsDeclaredByALineThatSetsItAlone(t *testing.T) {
	offered := map[string]bool{"Name": true, "New": true, "Configs": true, "Waive": true}
	for _, target := range []limitertest.Target{
		{New: gcra, Tolerance: 1e-6, Slack: 2, StaleClock: true, Extremes: true},
		{New: gcra, Tolerance: 1e-6, Slack: 2, Policy: limitertest.Pacer, PacerCancels: true},
	} {
		for _, d := range declarations(t, target) {
			name, _, _ := strings.Cut(d.Line, ":")
			offered[name] = true
			for _, field := range reflect.VisibleFields(reflect.TypeOf(target)) {
				before, after := reflect.ValueOf(target).FieldByIndex(field.Index), reflect.ValueOf(d.Target).FieldByIndex(field.Index)
				if changed := fmt.Sprint(before) != fmt.Sprint(after); changed != (field.Name == name) {
					t.Errorf("%q takes %s from %v to %v", d.Line, field.Name, before, after)
				}
			}
		}
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[limitertest.Target]()) {
		if !offered[field.Name] {
			t.Errorf("no declaration sets %s", field.Name)
		}
	}
}

func TestNoBurstIsHintedOnlyToALimiterThatHasNone(t *testing.T) {
	for name, c := range map[string]struct {
		burst  func(int) int
		hinted bool
	}{
		"ignored": {func(int) int { return 1 }, true},
		"squared": {func(n int) int { return n * n }, false},
	} {
		t.Run(name, func(t *testing.T) {
			build := func(config limitertest.Config) (limitertest.Ops, error) {
				config.Burst = c.burst(config.Burst)
				ops, err := floatBucket(config)
				return limitertest.Ops{AllowN: ops.AllowN}, err
			}
			r := props.Search(t, limitertest.Target{Name: "burst", New: build}, props.Effort(0.05))
			hint := r.Targets[0].Hint
			if hinted := hint != nil && strings.Contains(hint.Text("burst"), "NoBurst"); hinted != c.hinted || len(r.Bugs()) == 0 {
				t.Errorf("got %d bugs and the hint %v, want a bug, and NoBurst hinted to be %t", len(r.Bugs()), hint, c.hinted)
			}
		})
	}
}
