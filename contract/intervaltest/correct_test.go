package intervaltest_test

import (
	"math"
	"time"

	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/contract/intervaltest"
)

const century = 100 * 365 * 24 * time.Hour

// rounding is ordinary float64 arithmetic that saturates.
func rounding(name string, round func(float64) float64) intervaltest.Target {
	ns := func(v float64) time.Duration {
		if v >= 0x1p63 {
			return math.MaxInt64
		}
		return time.Duration(round(v))
	}
	return intervaltest.Target{
		Name:       name,
		ToInterval: func(r float64) time.Duration { return ns(1e9 / r) },
		ToRate:     func(d time.Duration) float64 { return 1e9 / float64(d) },
		ToDuration: func(n, r float64) time.Duration { return ns(n * 1e9 / r) },
		ToTokens:   func(d time.Duration, r float64) float64 { return float64(d) * r / 1e9 },
		Scale:      func(d time.Duration, by float64) time.Duration { return ns(d.Seconds() * by * 1e9) },
		Jitter:     func(d time.Duration, j, u float64) time.Duration { return ns(float64(d) * (1 - j + 2*j*u)) },
		Factor:     1.5,
		Backoff: func(d, limit time.Duration, attempt int) time.Duration {
			for ; attempt > 0 && d < limit; attempt-- {
				d = min(ns(float64(d)*1.5), limit)
			}
			return d
		},
	}
}

func jittering(name string, offset func(d, j, u float64) float64) intervaltest.Target {
	return intervaltest.Target{Name: name, Longest: century, Jitter: func(d time.Duration, j, u float64) time.Duration {
		return d + time.Duration(offset(float64(d), j, u))
	}}
}

// drained returns an x/time limiter that has no tokens at the epoch.
func drained(r float64) *rate.Limiter {
	l := rate.NewLimiter(rate.Limit(r), math.MaxInt)
	l.AllowN(epoch, math.MaxInt)
	return l
}

var epoch = time.Unix(0, 0)

var correct = []intervaltest.Target{
	rounding("down", math.Floor), rounding("up", math.Ceil), rounding("nearest", math.Round),
	{
		Name: "x-time", Longest: century,
		ToRate:     func(d time.Duration) float64 { return float64(rate.Every(d)) },
		ToInterval: func(r float64) time.Duration { return drained(r).ReserveN(epoch, 1).DelayFrom(epoch) },
	},
	{
		Name: "by-seconds", Longest: century,
		ToDuration: func(n, r float64) time.Duration { return time.Duration(n / r * 1e9) },
		ToTokens:   func(d time.Duration, r float64) float64 { return d.Seconds() * r },
	},
	{Name: "shifting", Backoff: func(base, limit time.Duration, attempt int) time.Duration {
		if base > limit>>attempt {
			return limit
		}
		return base << attempt
	}},
	jittering("additive", func(d, j, u float64) float64 { return d * j * u }),
	// Past 2^53, float64(d) may exceed d, and taking all of it away would flip the sign.
	jittering("subtractive", func(d, j, u float64) float64 { return -d * j * u * (1 - 1e-15) }),
	jittering("full", func(d, _, u float64) float64 { return d * (u - 1) * (1 - 1e-15) }),
}
