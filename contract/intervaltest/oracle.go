package intervaltest

import (
	"cmp"
	"math"
	"math/big"
	"time"

	"github.com/shakedown/shakedown/contract"
)

func (d driver) checkCall(op *contract.Op, args contract.Args) {
	c := d.call(op, args)
	got, ok := d.checkResult(c)
	if !ok {
		return
	}
	for _, s := range c.slopes {
		for _, by := range []int{-1, 1} {
			// One more in the raw value is the next nanosecond, attempt or float64.
			raw := args.Raw(s.field)
			next := s.field.Clamp(raw + int64(by))
			if raw+int64(by) < 0 || raw < 0 || next.Raw == raw {
				continue
			}
			neighbour := d.call(op, args.With(next))
			other, ok := d.checkResult(neighbour)
			if !ok {
				continue
			}
			// Two routes through float64 may differ in the last bits.
			noise := mul(ulp(got.value), number(4))
			if other.value.Cmp(got.value) != -by*s.sign || got.value.Sign() != 0 && within(other.value, got.value, noise) {
				d.run.Pass(monotonic)
				continue
			}
			d.run.Fail(monotonic, "the result moves the wrong way with %s: %s; but %s", s.field.Name, c.report(got), neighbour.report(other))
		}
	}
}

// checkResult makes the call if it is in the target's domain, and reports
// whether its result is one to compare with others.
func (d driver) checkResult(c call) (result, bool) {
	if !d.inDomain(c) {
		return result{}, false
	}
	got := c.make()
	if d.run.Tracing() {
		d.run.Note("", "%s = %v", c.text(), got)
	}
	if c.exact == nil {
		d.run.Check(tamesNonsense, !got.negativeOrNaN(), "%s = %v, want 0 or more", c.text(), got)
		return got, false
	}
	due, bound := c.exact, d.bound(c)
	tooLong := !c.toFloat && whole(due) == forever
	if tooLong {
		due = nanos(forever)
	}
	if got.negativeOrNaN() || !c.signOnly && (got.value.IsInf() || tooLong && !within(got.value, due, bound)) {
		d.run.Fail(noOverflow, "%s", c.report(got))
		return got, false
	}
	if d.atEndOfRange(c) {
		d.run.Pass(noOverflow)
	}
	switch {
	case c.signOnly:
		return got, false
	case within(got.value, due, bound):
		d.run.Pass(withinError)
	default:
		d.run.Fail(withinError, "%s; the error allowed is %.4g", c.report(got), bound)
	}
	return got, true
}

func (t *Target) inDomain(c call) bool {
	switch {
	case t.Longest > 0 && c.given > t.Longest:
		return false
	case c.exact == nil:
		return t.Nonsense
	case t.Longest == 0 || c.toFloat:
		return true
	}
	// With such arguments, what is due may be short and yet overflow on the way.
	return !c.signOnly && c.exact.Cmp(nanos(t.Longest)) <= 0
}

// atEndOfRange reports whether careless arithmetic would overflow in c, or else c
// is about as near to that as the target's domain allows.
func (t *Target) atEndOfRange(c call) bool {
	switch {
	case c.uncapped != nil:
		// Some factors are too small to get there in any number of attempts that is tried.
		return whole(c.uncapped) == forever || c.given >= cmp.Or(t.Longest, forever)/2 && whole(c.uncapped) >= c.given
	case c.toFloat:
		return c.signOnly || c.given >= cmp.Or(t.Longest, forever)/2
	case t.Longest > 0:
		return max(c.given, whole(c.exact)) >= t.Longest/2
	}
	return whole(c.exact) == forever || c.ranged && c.given == forever
}

// bound returns the error allowed in the result of c.
func (t *Target) bound(c call) *big.Float {
	if c.toFloat {
		return mul(c.exact, number(t.Tolerance))
	}
	bound := add(mul(least(c.exact, nanos(forever)), number(t.Tolerance)), nanos(t.Slack))
	if c.leeway != nil {
		bound = add(bound, c.leeway)
	}
	return bound
}

const (
	trips  = 100
	starts = 32
	// Shorter durations leave no room to drift in.
	shortestStart = 10 * time.Microsecond
)

// checkTrips looks for a bias. Code that rounds one way, as it may, slips by a
// nanosecond whenever a float64's last bit falls against it, and from some
// durations it does so many times running. So a failure must show from every one
// of many durations, spread from half of first up to it.
func (d driver) checkTrips(first time.Duration, trip func(time.Duration) time.Duration) {
	longest := forever
	if d.Longest > 0 {
		longest = d.Longest
	}
	first = min(first, longest/2)
	if first < shortestStart {
		return
	}
	var firstEnd time.Duration
	for i := range starts {
		_, share := math.Modf(float64(i) * math.Phi)
		start := first - time.Duration(share*float64(first/2))
		end := d.roundTrips(start, longest, trip)
		if i == 0 {
			firstEnd = end
		}
		// One trip is two conversions.
		if within(nanos(end), nanos(start), mul(d.bound(call{exact: nanos(start)}), number(2))) {
			d.run.Pass(noDrift)
			return
		}
	}
	d.run.Fail(noDrift, "after %d round trips %v is %s; one trip makes it %v, and %d other durations drift too",
		trips, first, durationResult(firstEnd).against(nanos(first), first), trip(first), starts-1)
}

// roundTrips makes the round trips, or stops where the duration settles or leaves the domain.
func (d driver) roundTrips(at, longest time.Duration, trip func(time.Duration) time.Duration) time.Duration {
	for range trips {
		d.run.Spend(time.Microsecond)
		next := trip(at)
		if next == at || next <= 0 || next > longest {
			return next
		}
		at = next
	}
	return at
}
