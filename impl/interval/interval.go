// Package interval converts between rates, intervals and tokens without the
// usual accidents: truncation, overflow that wraps, and NaN. [Backoff] spaces
// retries with the same care.
//
// Each result is the exact value of its arguments, rounded once. A duration too
// long to represent is [Forever], and none is ever negative. Input that makes no
// sense gives the answer that admits the least. Rates are per second.
package interval

import (
	"math"
	"math/big"
	"time"
)

// Forever is the longest duration, about 292 years. Longer ones saturate to it.
const Forever = time.Duration(math.MaxInt64)

// Rate returns the rate of one event every interval: +Inf if that is not
// positive. For an interval of up to 52 days, FromRate(Rate(d)) is d.
func Rate(every time.Duration) float64 {
	if every <= 0 {
		return math.Inf(1)
	}
	rate, _ := big.NewRat(int64(time.Second), int64(every)).Float64()
	return rate
}

// FromRate returns the interval between events at rate, to the nearest
// nanosecond. It is Forever for a rate that is zero, negative or NaN.
func FromRate(rate float64) time.Duration {
	switch {
	case !(rate > 0):
		return Forever
	case math.IsInf(rate, 1):
		return 0
	}
	return nearest(new(big.Rat).Quo(nanos(time.Second), exact(rate)))
}

// ToEarn returns the shortest whole duration in which rate earns tokens. It
// rounds up, so that a wait for a sliver of a token is never a wait of zero.
//
// No tokens, or fewer, take no time. Otherwise NaN, infinite tokens and a rate
// that is not positive take Forever, and an infinite rate takes no time.
func ToEarn(tokens, rate float64) time.Duration {
	switch {
	case tokens <= 0:
		return 0
	case math.IsNaN(tokens) || math.IsInf(tokens, 1) || !(rate > 0):
		return Forever
	case math.IsInf(rate, 1):
		return 0
	}
	ns := exact(tokens)
	return ceiling(ns.Quo(ns.Mul(ns, nanos(time.Second)), exact(rate)))
}

// Earned returns the tokens that rate earns in d: none if either is not
// positive or the rate is NaN, and +Inf if there are too many for a float64.
// It rounds down as [ToEarn] rounds up, so that round trips do not add up.
func Earned(d time.Duration, rate float64) float64 {
	switch {
	case d <= 0 || !(rate > 0):
		return 0
	case math.IsInf(rate, 1):
		return rate
	}
	seconds := big.NewRat(int64(d), int64(time.Second))
	earned := seconds.Mul(seconds, exact(rate))
	tokens, _ := earned.Float64()
	if !math.IsInf(tokens, 1) && exact(tokens).Cmp(earned) > 0 {
		return math.Nextafter(tokens, 0)
	}
	return tokens
}

// Scale returns d times factor, to the nearest nanosecond. It is zero if either
// is zero or negative, and otherwise Forever for a factor of NaN.
func Scale(d time.Duration, factor float64) time.Duration {
	switch {
	case d <= 0 || factor <= 0:
		return 0
	case math.IsNaN(factor) || math.IsInf(factor, 1):
		return Forever
	}
	return nearest(new(big.Rat).Mul(nanos(d), exact(factor)))
}

func nanos(d time.Duration) *big.Rat { return new(big.Rat).SetInt64(int64(d)) }

// exact returns a finite number as a fraction.
func exact(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

// nearest rounds a positive number of nanoseconds, halves upwards.
func nearest(ns *big.Rat) time.Duration {
	ns.Add(ns, big.NewRat(1, 2))
	return saturate(new(big.Int).Quo(ns.Num(), ns.Denom()))
}

// ceiling rounds a positive number of nanoseconds up.
func ceiling(ns *big.Rat) time.Duration {
	whole := new(big.Int).Quo(ns.Num(), ns.Denom())
	if !ns.IsInt() {
		whole.Add(whole, big.NewInt(1))
	}
	return saturate(whole)
}

func saturate(ns *big.Int) time.Duration {
	if !ns.IsInt64() {
		return Forever
	}
	return time.Duration(ns.Int64())
}
