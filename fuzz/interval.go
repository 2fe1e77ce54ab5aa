package fuzz

import (
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract/intervaltest"
)

// RateInterval fuzzes the conversions between a rate per second and the interval
// between events. Either may be nil.
//
// Like [TokensDuration], [Scale], [Backoff] and [Jitter], it calls [Check] on an
// [intervaltest.Target] that is named after the fuzz test. Write that target
// yourself to set a tolerance, a domain or a waiver.
func RateInterval(f *testing.F, toInterval func(rate float64) time.Duration, toRate func(interval time.Duration) float64) {
	f.Helper()
	Check(f, intervaltest.Target{Name: f.Name(), ToInterval: toInterval, ToRate: toRate})
}

// TokensDuration fuzzes the conversions between tokens and the time in which a
// rate per second earns them. Either may be nil.
func TokensDuration(f *testing.F, toDuration func(tokens, rate float64) time.Duration, toTokens func(d time.Duration, rate float64) float64) {
	f.Helper()
	Check(f, intervaltest.Target{Name: f.Name(), ToDuration: toDuration, ToTokens: toTokens})
}

// Scale fuzzes a function that multiplies a duration by a factor.
func Scale(f *testing.F, scale func(d time.Duration, factor float64) time.Duration) {
	f.Helper()
	Check(f, intervaltest.Target{Name: f.Name(), Scale: scale})
}

// Backoff fuzzes a function that gives base for attempt 0, and twice as much for
// each attempt after it, up to limit.
func Backoff(f *testing.F, delay func(base, limit time.Duration, attempt int) time.Duration) {
	f.Helper()
	Check(f, intervaltest.Target{Name: f.Name(), Backoff: delay})
}

// Jitter fuzzes a function that moves d by up to a fraction of itself, given a
// random number in [0, 1).
func Jitter(f *testing.F, jitter func(d time.Duration, fraction, random float64) time.Duration) {
	f.Helper()
	Check(f, intervaltest.Target{Name: f.Name(), Jitter: jitter})
}
