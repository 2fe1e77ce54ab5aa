package intervaltest

import (
	"fmt"
	"math"
	"math/big"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A call is one of the target's functions with its arguments, and the result expected of it.
type call struct {
	make func() result
	text func() string
	// exact is nil if the arguments make no sense. A duration is in nanoseconds.
	exact *big.Float
	// leeway, if set, is the error allowed besides the target's tolerance.
	leeway *big.Float
	// given is the longest duration among the arguments.
	given time.Duration
	// uncapped, if set, is what the result would be without its limit.
	uncapped *big.Float
	// toFloat says that the result is a rate or tokens, and not a duration.
	toFloat bool
	// signOnly says that ordinary float64 arithmetic may overflow on the way.
	signOnly bool
	// ranged says that exact is only the middle of the range allowed.
	ranged bool
	// slopes says which way the result moves as each argument rises.
	slopes []slope
}

type slope struct {
	field *contract.Field
	sign  int
}

// report shows the call, what it returned, and how far off that is.
func (c call) report(got result) string {
	if c.ranged {
		return fmt.Sprintf("%s = %v, outside %v to %v", c.text(), got,
			max(0, whole(sub(c.exact, c.leeway))), whole(add(c.exact, c.leeway)))
	}
	return c.text() + " = " + got.against(c.exact, c.given)
}

func describe(format string, args ...any) func() string {
	return func() string { return fmt.Sprintf(format, args...) }
}

func finite(v float64) bool   { return v >= 0 && v <= math.MaxFloat64 }
func positive(v float64) bool { return v > 0 && finite(v) }

// moderate reports whether a few values of the size of v can be multiplied and divided,
// in any order, within the range of a float64.
func moderate(v float64) bool { return v == 0 || v >= 1e-100 && v <= 1e100 }

func (t *Target) call(op *contract.Op, args contract.Args) call {
	switch op {
	case opToInterval:
		return t.toInterval(rate.In(args))
	case opToRate:
		return t.toRate(duration.In(args))
	case opToDuration:
		return t.toDuration(tokens.In(args), rate.In(args))
	case opToTokens:
		return t.toTokens(duration.In(args), rate.In(args))
	case opScale:
		return t.scale(duration.In(args), factor.In(args))
	case opBackoff:
		return t.backoff(base.In(args), max(base.In(args), limit.In(args)), attempt.In(args))
	}
	return t.jitter(duration.In(args), fraction.In(args), random.In(args))
}

func (t *Target) toInterval(r float64) call {
	c := call{
		make:   func() result { return durationResult(t.ToInterval(r)) },
		text:   describe("ToInterval(%v)", r),
		slopes: []slope{{rate.Field, -1}},
	}
	if positive(r) {
		c.exact = quo(nanos(time.Second), number(r))
	}
	return c
}

func (t *Target) toRate(d time.Duration) call {
	c := call{
		make:  func() result { return floatResult(t.ToRate(d)) },
		text:  describe("ToRate(%v)", d),
		given: d, toFloat: true,
		slopes: []slope{{duration.Field, -1}},
	}
	if d > 0 {
		c.exact = quo(nanos(time.Second), nanos(d))
	}
	return c
}

func (t *Target) toDuration(n, r float64) call {
	c := call{
		make:     func() result { return durationResult(t.ToDuration(n, r)) },
		text:     describe("ToDuration(%v, %v)", n, r),
		signOnly: !moderate(n) || !moderate(r),
		slopes:   []slope{{tokens.Field, 1}, {rate.Field, -1}},
	}
	if finite(n) && positive(r) {
		c.exact = quo(mul(number(n), nanos(time.Second)), number(r))
	}
	return c
}

func (t *Target) toTokens(d time.Duration, r float64) call {
	c := call{
		make:  func() result { return floatResult(t.ToTokens(d, r)) },
		text:  describe("ToTokens(%v, %v)", d, r),
		given: d, toFloat: true, signOnly: !moderate(r),
		slopes: []slope{{duration.Field, 1}, {rate.Field, 1}},
	}
	if d >= 0 && positive(r) {
		c.exact = quo(mul(nanos(d), number(r)), nanos(time.Second))
	}
	return c
}

func (t *Target) scale(d time.Duration, by float64) call {
	c := call{
		make:   func() result { return durationResult(t.Scale(d, by)) },
		text:   describe("Scale(%v, %v)", d, by),
		given:  d,
		slopes: []slope{{duration.Field, 1}, {factor.Field, 1}},
	}
	if d >= 0 && finite(by) {
		c.exact = mul(nanos(d), number(by))
	}
	return c
}

func (t *Target) backoff(first, most time.Duration, n int) call {
	growth := pow(number(t.Factor), n)
	uncapped := mul(nanos(first), growth)
	// A loop rounds at each attempt, and later attempts multiply what it lost.
	lost := mul(uncapped, number(float64(n)*t.Tolerance))
	if t.Factor != math.Trunc(t.Factor) {
		lost = add(lost, mul(growth, number(float64(t.Slack)*min(float64(n), 1/(t.Factor-1)))))
	}
	exact := least(uncapped, nanos(most))
	return call{
		make:  func() result { return durationResult(t.Backoff(first, most, n)) },
		text:  describe("Backoff(%v, %v, %d)", first, most, n),
		given: most, exact: exact, uncapped: uncapped,
		// What the cap cuts off makes up for what was lost.
		leeway: greatest(number(0), sub(lost, sub(uncapped, exact))),
		slopes: []slope{{attempt.Field, 1}},
	}
}
