package bugs

import (
	"math"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract/intervaltest"
)

func intervals() []Specimen {
	specimen := func(breaks, flaw string, target intervaltest.Target) Specimen {
		return Specimen{Flaw: flaw, Breaks: "interval." + breaks, Target: target}
	}
	return []Specimen{
		specimen("within-error", "It keeps the rate in a float32.", intervaltest.Target{
			Name:       "float32-rate",
			ToInterval: func(rate float64) time.Duration { return saturated(1e9 / rate) },
			ToRate:     func(d time.Duration) float64 { return float64(float32(1 / d.Seconds())) },
		}),
		specimen("no-drift", "It rounds down both ways, to be safe, and so loses a nanosecond on every trip.", intervaltest.Target{
			Name:       "truncating-round-trip",
			ToDuration: func(tokens, rate float64) time.Duration { return saturated(tokens / rate * 1e9) },
			ToTokens:   func(d time.Duration, rate float64) float64 { return d.Seconds() * rate * (1 - 1e-15) },
		}),
		specimen("no-overflow", "It shifts and then caps, so the delay wraps.", intervaltest.Target{
			Name:    "overflowing-shift",
			Backoff: func(base, limit time.Duration, attempt int) time.Duration { return min(base<<attempt, limit) },
		}),
		specimen("no-overflow", "It adds the jitter to a duration that may already be the longest.", intervaltest.Target{
			Name:   "wrapping-jitter",
			Jitter: func(d time.Duration, j, u float64) time.Duration { return d + saturated(float64(d)*j*u) },
		}),
		specimen("monotonic", "It rounds the seconds and the rest up separately, so the result dips at a whole second.",
			intervaltest.Target{Name: "split-scale", Scale: scaleInParts}),
		specimen("tames-nonsense", "It tests for a rate of zero or less, which NaN passes.", intervaltest.Target{
			Name: "nan-tokens", Nonsense: true,
			ToTokens: func(d time.Duration, rate float64) float64 {
				if d <= 0 || rate <= 0 {
					return 0
				}
				return d.Seconds() * rate
			},
		}),
		specimen("no-crash", "It divides by the interval in whole nanoseconds, which may be none.", intervaltest.Target{
			Name:     "dividing-tokens",
			ToTokens: func(d time.Duration, rate float64) float64 { return float64(d / saturated(1e9/rate)) },
		}),
		specimen("no-deadlock", "For a factor over 1 it calls itself with its lock held.", intervaltest.Target{
			Name:  "relocking-scale",
			Scale: func(d time.Duration, factor float64) time.Duration { return scaleLocked(new(sync.Mutex), d, factor) },
		}),
		specimen("no-spin", "It doubles a small factor until it reaches 1, which zero never does.",
			intervaltest.Target{Name: "normalising-scale", Scale: scaleNormalised}),
	}
}

func saturated(ns float64) time.Duration {
	if ns >= math.MaxInt64 {
		return math.MaxInt64
	}
	return time.Duration(ns)
}

func scaleInParts(d time.Duration, factor float64) time.Duration {
	rest := d % time.Second
	return saturated(math.Ceil(float64(d-rest)*factor) + math.Ceil(float64(rest)*factor))
}

func scaleLocked(mu *sync.Mutex, d time.Duration, factor float64) time.Duration {
	mu.Lock()
	defer mu.Unlock()
	if factor > 1 {
		return scaleLocked(mu, saturated(float64(d)*factor), 1)
	}
	return saturated(float64(d) * factor)
}

func scaleNormalised(d time.Duration, factor float64) time.Duration {
	shift := 0
	for ; factor < 1; factor *= 2 {
		shift--
	}
	return saturated(math.Ldexp(float64(d)*factor, shift))
}
