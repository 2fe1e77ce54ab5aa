package bytecode

import (
	"math"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A form is a way to read digits as a value.
type form int

const (
	// exact reaches every value. A float's digits are its bits from the top, so
	// two of them reach NaN, the infinities and the subnormals.
	exact form = iota
	// round is a count of some unit, as people write them.
	round
	// edge is a boundary of the type or the field, and then a nudge.
	edge
	// relative is a multiple of something in the configuration, and then a nudge.
	relative
)

var forms = [8]form{exact, round, round, round, edge, edge, relative, relative}

const exactDigits = 10 // of 7 bits, to hold 64

var (
	units      = []time.Duration{time.Second, time.Millisecond, time.Minute, 100 * time.Millisecond, time.Hour, time.Microsecond, 10 * time.Millisecond, 1}
	divisors   = []float64{1, 10, 100, 60, 0.1, 3, 1000, 0.001}
	multiples  = []float64{1, 2, 0.5, 1.5, 3, 10, 0.1, 1.1}
	nudges     = []int64{0, 1, -1, 2, -2, 3, -3, 0}
	floatEdges = []float64{
		0, 1, math.NaN(), math.Inf(1), math.Inf(-1), math.SmallestNonzeroFloat64, 0x1p-1022, math.MaxFloat64, -1,
		math.MaxFloat32, math.SmallestNonzeroFloat32, 0x1p24, 0x1p53, 0x1p63, 1e9, 1e-9, 1e9 / 0x1p63, 0x1p63 / 1e9,
	}
	wholeEdges = []int64{0, 1, 1 << 24, math.MaxInt32, 1 << 53, 1 << 62}
)

// digits are those of one value. Missing ones are 0.
type digits []byte

func (d digits) at(i int) int {
	if i < len(d) {
		return int(d[i])
	}
	return 0
}

func choose[T any](d digits, i int, from []T) T { return from[d.at(i)%len(from)] }

func bits(v float64) int64 { return int64(math.Float64bits(v)) }

func value(f *contract.Field, in form, d digits, config contract.Args) contract.Arg {
	switch {
	case f.Kind == contract.KindSite:
		return f.Clamp(f.Plain)
	case f.Kind == contract.KindChoice:
		return f.Clamp(int64(d.at(0)) % (f.Max + 1))
	case in == exact:
		return f.Clamp(exactValue(f, d))
	case in == edge:
		return f.Clamp(edgeValue(f, d) + choose(d, 1, nudges))
	case in == relative && len(config) > 0:
		if raw, ok := relativeValue(f, d, config); ok {
			return f.Clamp(raw + choose(d, 2, nudges))
		}
	}
	return f.Clamp(roundValue(f, d))
}

func exactValue(f *contract.Field, d digits) int64 {
	var raw uint64
	if f.IsFloat() {
		for i := range exactDigits - 1 {
			raw = raw<<7 | uint64(d.at(i))
		}
		return int64(raw<<1 | uint64(d.at(exactDigits-1)&1))
	}
	for _, digit := range d[:min(len(d), exactDigits)] {
		raw = raw<<7 | uint64(digit)
	}
	return int64(raw)
}

func roundValue(f *contract.Field, d digits) int64 {
	n := d.at(0)
	switch {
	case f.Kind == contract.KindDuration:
		return int64(n) * int64(choose(d, 1, units))
	case f.Kind == contract.KindRate && d.at(2)%2 == 0 && n > 0:
		return bits(1e9 / float64(time.Duration(n)*choose(d, 1, units)))
	case f.IsFloat():
		return bits(float64(n) / choose(d, 1, divisors))
	case d.at(1)%8 == 7:
		return int64(n)
	}
	return int64(n % 8) // most counts that matter are small
}

func edgeValue(f *contract.Field, d digits) int64 {
	own := []int64{f.Min, f.Max, f.Plain}
	switch {
	case d.at(0)%4 == 3:
		return own[d.at(0)/4%len(own)]
	case f.IsFloat():
		return bits(floatEdges[(d.at(0)/4*3+d.at(0)%4)%len(floatEdges)])
	}
	return wholeEdges[d.at(0)/4%len(wholeEdges)]
}

// relativeValue scales a value of the configuration that is of a matching kind.
func relativeValue(f *contract.Field, d digits, config contract.Args) (int64, bool) {
	by := choose(d, 0, multiples)
	for i := range config {
		a := config[(i+d.at(1))%len(config)]
		v := float64(a.Raw)
		if a.Field.IsFloat() {
			v = math.Float64frombits(uint64(a.Raw))
		}
		if a.Field.Kind == contract.KindRate && f.Kind == contract.KindDuration {
			v = 1e9 / v
		} else if a.Field.Kind != f.Kind {
			continue
		}
		if f.IsFloat() {
			return bits(v * by), true
		}
		return int64(math.Round(v * by)), math.Abs(v*by) < 1<<62
	}
	return 0, false
}

// digitsOf writes a in the round form if it can, as its mutations are round too.
func digitsOf(a contract.Arg) (form, digits) {
	f := a.Field
	if f.Kind == contract.KindChoice {
		return round, digits{byte(a.Raw)}
	}
	for _, last := range []digits{{}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {0, 1}, {1, 1}, {2, 1}, {3, 1}, {4, 1}} {
		d := append(digits{0}, last...)
		for ; d[0] < valueMark; d[0]++ {
			if roundValue(f, d) == a.Raw {
				return round, d
			}
		}
	}
	raw := uint64(a.Raw)
	var d digits
	if f.IsFloat() {
		d, raw = digits{byte(raw & 1)}, raw>>1
	}
	for raw > 0 || f.IsFloat() && len(d) < exactDigits {
		d, raw = append(digits{byte(raw & 0x7f)}, d...), raw>>7
	}
	return exact, d
}
