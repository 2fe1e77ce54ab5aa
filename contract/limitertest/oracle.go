package limitertest

import (
	"math"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// never is later than any scenario gets.
const never = time.Duration(math.MaxInt64)

// add returns a+b for times that are not negative, or never if that overflows.
func add(a, b time.Duration) time.Duration { return a + min(b, never-a) }

// nanoseconds rounds ns up, to never if it is past the horizon.
func nanoseconds(ns float64) time.Duration {
	if !(ns < float64(contract.Horizon)) {
		return never
	}
	return time.Duration(math.Ceil(ns))
}

// A ledger counts tokens with arithmetic that cannot drift. It never adds up
// what was earned: it keeps the moment at which it was last full, subtracts whole
// tokens, and multiplies once when asked. So the error is one rounding, at any age.
type ledger struct {
	perNs    float64
	capacity float64
	since    time.Duration
	balance  float64 // at since, less all that was taken after
}

// level returns the tokens at time t, as if there were no capacity.
func (l *ledger) level(t time.Duration) float64 {
	return l.balance + l.perNs*float64(max(t-l.since, 0))
}

// reaches returns when the level comes to n.
func (l *ledger) reaches(n float64) time.Duration {
	if l.balance >= n {
		return l.since
	}
	return add(l.since, nanoseconds((n-l.balance)/l.perNs))
}

func (l *ledger) reset(t time.Duration, balance float64) {
	l.since, l.balance = max(t, l.since), min(balance, l.capacity)
}

// fastest and slowest return the bounds, in tokens a nanosecond, of a limiter
// that keeps rate within tolerance or rounds its interval to a nanosecond.
func fastest(rate, tolerance float64) float64 {
	switch {
	case !(rate > 0):
		return 0
	case rate > 1e9:
		return min(rate, 1e30) / 1e9 * (1 + tolerance)
	}
	return max(rate/1e9, 1/math.Floor(1e9/rate)) * (1 + tolerance)
}

func slowest(rate, tolerance float64) float64 {
	if !(rate > 0) {
		return 0
	}
	return min(rate/1e9, 1/math.Ceil(1e9/rate), 1) * (1 - tolerance)
}

// A ceiling is the faster of the two ideal limiters.
type ceiling struct {
	ledger
	*Target
	// grace is the tokens that Slack is worth.
	grace     float64
	unlimited bool
	// most is the largest request. Windows and steps also never admit more at one instant.
	most      int
	instant   time.Duration
	atInstant int
	// raced is an instant at which requests may have come both before and after a refill.
	raced time.Duration
}

func newCeiling(t *Target, c Config) ceiling {
	ceil := ceiling{Target: t, most: c.Burst, raced: never}
	switch t.Policy {
	case TokenBucket:
		ceil.capacity = float64(c.Burst)
	case FixedWindow:
		ceil.capacity = 2 * float64(c.Burst) // the end of one window and the start of the next
	case SteppedBucket, SlidingWindow:
		// A tick, or the rounding of a weight, brings a token early by less than its interval.
		ceil.capacity = float64(c.Burst) + 1
	case Pacer:
		ceil.most++
		ceil.capacity = float64(ceil.most)
	}
	ceil.fill(0)
	ceil.setRate(0, c.Rate)
	return ceil
}

func (c *ceiling) setRate(t time.Duration, rate float64) {
	// Only a bucket says what becomes of its tokens when the rate changes.
	c.reset(t, c.level(t))
	if c.Policy != TokenBucket || c.unlimited {
		c.fill(t)
	}
	c.perNs, c.unlimited = fastest(rate, c.Tolerance), rate >= math.MaxFloat64
	c.grace = min(c.perNs, 1+c.Tolerance) * float64(c.Slack)
}

func (c *ceiling) fill(t time.Duration) {
	c.reset(t, c.capacity)
	c.atInstant = 0
}

func (c *ceiling) drain(t time.Duration) { c.reset(t, 0) }

func (c *ceiling) left(t time.Duration) float64 {
	most := float64(c.most)
	switch {
	case t != c.instant, t == c.raced:
	case c.Policy == FixedWindow, c.Policy == SlidingWindow:
		most -= float64(c.atInstant)
	case c.Policy == SteppedBucket:
		most -= max(float64(c.atInstant)-math.Floor(c.grace), 0) // Waits that wake late may wake together
	}
	return min(min(c.level(t), c.capacity)+c.grace, most)
}

func (c *ceiling) permits(t time.Duration, n int) bool { return float64(n) <= c.left(t) || c.unlimited }

func (c *ceiling) when(n int) time.Duration { return c.reaches(float64(n) - c.grace) }

func (c *ceiling) take(t time.Duration, n int) {
	if c.level(t) >= c.capacity {
		c.reset(t, c.capacity)
	}
	c.balance -= float64(n)
	if t != c.instant {
		c.instant, c.atInstant = t, 0
	}
	c.atInstant += n
}
