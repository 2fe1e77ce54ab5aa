package intervaltest

import (
	"math"
	"time"
)

// A formula is the jitter d x (1 + fraction x (from + width x random)).
type formula struct {
	from, width float64
	// full says that the fraction is taken to be 1.
	full bool
}

var formulas = []formula{
	{from: -1, width: 2}, {from: 1, width: -2}, {from: -0.5, width: 1}, // symmetric
	{from: 0, width: 1},                        // additive
	{from: 0, width: -1}, {from: -1, width: 1}, // subtractive
	{from: -1, width: 1, full: true},
}

// formula finds which of the usual formulas the target follows, by calls on
// which they all differ.
func (t *Target) formula() (formula, bool) {
	d := time.Minute
	if t.Longest > 0 {
		d = min(d, t.Longest/2)
	}
	follows := func(f formula, j, u float64) bool {
		got := float64(t.Jitter(d, j, u)) / float64(d)
		if f.full {
			j = 1
		}
		return math.Abs(got-(1+j*(f.from+f.width*u))) < 1e-3
	}
	for _, f := range formulas {
		if follows(f, 0.5, 0.1) && follows(f, 0.25, 0.7) {
			return f, true
		}
	}
	return formula{}, false
}

func (t *Target) jitter(d time.Duration, j, u float64) call {
	c := call{
		make:  func() result { return durationResult(t.Jitter(d, j, u)) },
		text:  describe("Jitter(%v, %v, %v)", d, j, u),
		given: d,
	}
	if d < 0 || !(j > 0 && j <= 1) {
		return c
	}
	f, known := t.formula()
	reach := nanos(d)
	if !f.full {
		reach = mul(reach, number(j))
	}
	top := add(nanos(d), reach)
	c.given = whole(top)
	// A sum that cancels keeps the error of its terms.
	c.leeway = mul(nanos(d), number(t.Tolerance))
	if !known || c.given == forever { // saturating may come before the draw, or after it
		c.exact, c.leeway, c.ranged = nanos(d), add(c.leeway, reach), true
		return c
	}
	c.exact = add(nanos(d), mul(reach, add(number(f.from), mul(number(f.width), number(u)))))
	c.slopes = []slope{{random.Field, int(math.Copysign(1, f.width))}}
	return c
}
