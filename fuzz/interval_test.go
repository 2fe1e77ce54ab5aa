package fuzz_test

import (
	"testing"
	"time"

	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/impl/interval"
	"github.com/shakedown/shakedown/internal/reference"
)

func FuzzRateInterval(f *testing.F) { fuzz.RateInterval(f, interval.FromRate, interval.Rate) }

func FuzzTokensDuration(f *testing.F) { fuzz.TokensDuration(f, interval.ToEarn, interval.Earned) }

func FuzzScale(f *testing.F) { fuzz.Scale(f, interval.Scale) }

func FuzzBackoff(f *testing.F) {
	fuzz.Backoff(f, func(base, limit time.Duration, attempt int) time.Duration {
		b, err := interval.NewBackoff(interval.BackoffConfig{Base: base, Max: limit})
		if err != nil {
			panic(err)
		}
		delay, _ := b.Next()
		for range attempt {
			delay, _ = b.Next()
		}
		return delay
	})
}

// A Backoff draws its own random numbers, so this jitter is built on Scale.
func FuzzJitter(f *testing.F) {
	fuzz.Jitter(f, func(d time.Duration, fraction, random float64) time.Duration {
		return interval.Scale(d, 1+fraction*(2*random-1))
	})
}

func FuzzIntervalStrictly(f *testing.F) { fuzz.Check(f, reference.Interval) }
