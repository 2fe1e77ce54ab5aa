package limitertest_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

var (
	onTheClock = windows(time.Time.Truncate)
	onDemand   = windows(func(now time.Time, _ time.Duration) time.Time { return now })
)

// scaled runs a bucket at a multiple of its configured rate.
func scaled(by float64) func(limitertest.Config) (limitertest.Ops, error) {
	return func(c limitertest.Config) (limitertest.Ops, error) {
		c.Rate *= by
		return floatBucket(c)
	}
}

// retimed multiplies a limiter's interval.
func retimed(build builder, by float64) builder {
	return func(c limitertest.Config) (limitertest.Ops, error) {
		c.Every = max(1, time.Duration(float64(c.Every)*by))
		return build(c)
	}
}

func TestCorrectLimitersPass(t *testing.T) {
	for _, target := range []limitertest.Target{
		{Name: "float-bucket", New: floatBucket, StaleClock: true},
		{Name: "gcra", New: gcra},
		{Name: "bucket-as-pacer", New: floatBucket, Policy: limitertest.Pacer, PacerCancels: true},
		{Name: "within-tolerance", New: scaled(1.005), Tolerance: 0.01},
		{Name: "windows-on-the-clock", New: onTheClock, Policy: limitertest.FixedWindow},
		{Name: "windows-on-demand", New: onDemand, Policy: limitertest.FixedWindow},
		{Name: "sliding-log", New: slidingLog, Policy: limitertest.FixedWindow},
		{Name: "ticking", New: ticking, Policy: limitertest.FixedWindow},
		{Name: "locked-pacer", New: lockedPacer, Policy: limitertest.Pacer},
		{Name: "ticker-and-channel", New: tickerAndChannel, Policy: limitertest.SteppedBucket},
		{Name: "steps-on-the-clock", New: stepped, Policy: limitertest.SteppedBucket},
		{Name: "bucket-as-steps", New: floatBucket, Policy: limitertest.SteppedBucket},
		{Name: "log-as-sliding-window", New: slidingLog, Policy: limitertest.SlidingWindow},
		{Name: "weighted-down", New: weighted(math.Floor), Policy: limitertest.SlidingWindow},
		{Name: "weighted-up", New: weighted(math.Ceil), Policy: limitertest.SlidingWindow},
	} {
		t.Run(target.Name, func(t *testing.T) {
			t.Parallel()
			r := props.Search(t, target, props.Effort(thorough.Effort(0.1)))
			for _, result := range r.With(contract.Violated) {
				t.Error(result)
			}
			if result := r.Result("limiter.within-rate"); result.Verdict != contract.Held {
				t.Error(result)
			}
			t.Logf("%+v", r.Targets[0])
		})
	}
}

func TestWrongLimitersFail(t *testing.T) {
	oneTooMany := func(c limitertest.Config) (limitertest.Ops, error) {
		c.Burst++
		return onDemand(c)
	}
	for _, c := range []struct {
		target         limitertest.Target
		breaks, saying string
	}{
		{limitertest.Target{Name: "a-little-fast", New: scaled(1 + 1e-5)}, "limiter.within-rate", "want it refused"},
		{limitertest.Target{Name: "a-little-slow", New: scaled(1 - 1e-5)}, "limiter.admits-when-owed", "want it admitted"},
		{limitertest.Target{Name: "undeclared-windows", New: onTheClock}, "limiter.within-rate", "want it refused"},
		{limitertest.Target{Name: "wide-windows", New: oneTooMany, Policy: limitertest.FixedWindow}, "limiter.within-rate", "want it refused"},
		{limitertest.Target{Name: "long-windows", New: oneTooMany, Policy: limitertest.FixedWindow}, "limiter.admits-when-owed", "want it admitted"},
		{limitertest.Target{Name: "fast-steps", New: retimed(stepped, 0.99), Policy: limitertest.SteppedBucket}, "limiter.within-rate", "want it refused"},
		{limitertest.Target{Name: "slow-steps", New: retimed(stepped, 1.01), Policy: limitertest.SteppedBucket}, "limiter.admits-when-owed", "want it admitted"},
		{limitertest.Target{Name: "windows-as-steps", New: onTheClock, Policy: limitertest.SteppedBucket}, "limiter.within-rate", "want it refused"},
		{limitertest.Target{Name: "windows-as-sliding", New: onTheClock, Policy: limitertest.SlidingWindow}, "limiter.within-rate", "want it refused"},
		{limitertest.Target{Name: "short-log", New: retimed(slidingLog, 0.99), Policy: limitertest.SlidingWindow}, "limiter.within-rate", "want it refused"},
		{limitertest.Target{Name: "long-log", New: retimed(slidingLog, 1.25), Policy: limitertest.SlidingWindow}, "limiter.no-drift", "want it admitted"},
		{limitertest.Target{Name: "long-weights", New: retimed(weighted(math.Ceil), 1.05), Policy: limitertest.SlidingWindow}, "limiter.admits-when-owed", "want it admitted"},
		{limitertest.Target{Name: "short-windows", New: retimed(onDemand, 0.99), Policy: limitertest.FixedWindow}, "limiter.within-rate", "want it refused"},
		{limitertest.Target{Name: "slow-pacer", New: scaled(0.9), Policy: limitertest.Pacer}, "limiter.wait-on-time", "want it served"},
		{limitertest.Target{Name: "fast-pacer", New: scaled(1.1), Policy: limitertest.Pacer}, "limiter.within-rate", "want it refused"},
	} {
		t.Run(c.target.Name, func(t *testing.T) {
			t.Parallel()
			result := props.Search(t, c.target, props.Until(c.breaks)).Result(c.breaks)
			if result.Verdict != contract.Violated || !strings.Contains(result.Violation.Message, c.saying) {
				t.Errorf("got %v\nwant it violated, saying %q", result, c.saying)
			}
		})
	}
}

// It takes two lost updates in one scenario, so a generator that does not aim at them finds it only by luck.
func TestARaceWithTheRefillIsFoundByEverySeed(t *testing.T) {
	thorough.Only(t)
	const breaks = "limiter.within-rate"
	for seed := range int64(5) {
		if result := props.Search(t, bugs.Named("racing-ticker"), props.Seed(seed+2), props.Until(breaks)).Result(breaks); result.Verdict != contract.Violated {
			t.Errorf("with seed %d: got %v, want it violated", seed+2, result)
		}
	}
}

func TestBadTargets(t *testing.T) {
	pin := func(c limitertest.Config) limitertest.Target {
		return limitertest.Target{New: gcra, Configs: []limitertest.Config{c}}
	}
	for want, target := range map[string]limitertest.Target{
		"needs a New":       {},
		"Policy is 7":       {New: gcra, Policy: 7},
		"Tolerance is -1":   {New: gcra, Tolerance: -1},
		"Slack is -1s":      {New: gcra, Slack: -time.Second},
		"MaxKeys is -1":     {New: gcra, MaxKeys: -1},
		"with NoBurst set":  {New: gcra, NoBurst: true, Configs: []limitertest.Config{{Rate: 1, Burst: 2}}},
		"takes an interval": {New: gcra, Policy: limitertest.SlidingWindow, Configs: []limitertest.Config{{Burst: 1}}},
		"conflicts with":    pin(limitertest.Config{Rate: 1, Every: 3 * time.Second, Burst: 1}),
		"Burst is 0":        pin(limitertest.Config{Rate: 1}),
		"Every is -1s":      pin(limitertest.Config{Every: -time.Second, Burst: 1}),
		"with Extremes set": pin(limitertest.Config{Rate: math.NaN(), Burst: 1}),
	} {
		if _, err := target.Spec(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestRateAndEveryAreDerivedFromEachOther(t *testing.T) {
	seen := map[limitertest.Config]bool{}
	props.Search(t, limitertest.Target{
		Name:    "pinned",
		Configs: []limitertest.Config{{Every: 3 * time.Second, Burst: 1}, {Rate: 4, Burst: 2}, {Rate: 3, Burst: 3}},
		New: func(c limitertest.Config) (limitertest.Ops, error) {
			seen[c] = true
			return gcra(c)
		},
	}, props.InProcess(), props.Effort(0.001))
	if len(seen) != 3 || !seen[limitertest.Config{Rate: 1.0 / 3, Every: 3 * time.Second, Burst: 1}] ||
		!seen[limitertest.Config{Rate: 4, Every: 250 * time.Millisecond, Burst: 2}] || !seen[limitertest.Config{Rate: 3, Burst: 3}] {
		t.Errorf("New was given %v", seen)
	}
}
