package backofftest

import (
	"math"
	"math/bits"
	"time"
)

// A span is a range of nanoseconds, in floats so that it cannot overflow.
type span struct{ low, high float64 }

func (s span) has(d time.Duration) bool { return s.low <= float64(d) && float64(d) <= s.high }

const (
	// coarse is the relative error of a few roundings to a float32, in which some
	// libraries work out a delay, and fine that of a long sum in a float64.
	coarse, fine = 0x1p-22, 1e-12
)

// widened allows for rounding: to slack, and by a relative error.
func (s span) widened(slack time.Duration, precision float64) span {
	return span{max(0, s.low*(1-precision)-float64(slack)), s.high*(1+precision) + float64(slack)}
}

// String leaves out a width that is only there for rounding.
func (s span) String() string {
	if s.high-s.low < s.high/1e4 {
		return readable((s.low + s.high) / 2)
	}
	return readable(s.low) + " to " + readable(s.high)
}

// readable keeps seven digits or so.
func readable(ns float64) string {
	ns = min(ns, float64(forever))
	return duration(ns).Round(duration(math.Pow10(int(math.Log10(ns+1)) - 6))).String()
}

func duration(ns float64) time.Duration {
	if ns >= float64(forever) {
		return forever
	}
	return time.Duration(ns)
}

// A spread gathers where jittered delays fell in their ranges, from 0 to 1.
//
// The chance that n uniform draws cover less than a quarter is under n/4^(n-1),
// or 1e-57 for a hundred. For jitter with only two values it is 2e-30.
type spread struct {
	samples  int
	covered  span
	attempts uint64 // a bit for each attempt's number, modulo 64
}

const (
	spreadSamples = 100
	spreadWanted  = 0.25
	// A generator with a fixed seed repeats itself in each new backoff, so a
	// failure must rest on several different attempts.
	spreadAttempts = 12
	// With fewer attempts than spreadAttempts, two will do if the delays cover less than spreadNone.
	spreadNone = 1e-4
)

func (s *spread) add(attempt int, position float64) {
	s.samples++
	if s.samples == 1 {
		s.covered = span{position, position}
	}
	s.covered = span{min(s.covered.low, position), max(s.covered.high, position)}
	s.attempts |= 1 << (attempt % 64)
}

func (s *spread) width() float64 { return s.covered.high - s.covered.low }

// conclusive reports whether there are enough samples to judge. maxAttempts is 0 for no limit.
func (s *spread) conclusive(maxAttempts int) bool {
	attempts := bits.OnesCount64(s.attempts)
	few := 0 < maxAttempts && maxAttempts <= spreadAttempts
	return s.samples >= spreadSamples &&
		(s.width() >= spreadWanted || attempts >= spreadAttempts || few && attempts >= 2 && s.width() < spreadNone)
}
