package intervaltest

import (
	"fmt"
	"math"
	"math/big"
	"time"
)

// precision holds the product of a Duration and a float64 exactly, and leaves
// quotients and powers some 200 bits finer than anything they are compared with.
const precision = 256

func newFloat() *big.Float             { return new(big.Float).SetPrec(precision) }
func number(v float64) *big.Float      { return newFloat().SetFloat64(v) }
func nanos(d time.Duration) *big.Float { return newFloat().SetInt64(int64(d)) }
func add(a, b *big.Float) *big.Float   { return newFloat().Add(a, b) }
func sub(a, b *big.Float) *big.Float   { return newFloat().Sub(a, b) }
func mul(a, b *big.Float) *big.Float   { return newFloat().Mul(a, b) }
func quo(a, b *big.Float) *big.Float   { return newFloat().Quo(a, b) }

func within(a, b, bound *big.Float) bool { return newFloat().Abs(sub(a, b)).Cmp(bound) <= 0 }

func least(a, b *big.Float) *big.Float {
	if a.Cmp(b) < 0 {
		return a
	}
	return b
}

func greatest(a, b *big.Float) *big.Float {
	if a.Cmp(b) > 0 {
		return a
	}
	return b
}

func pow(x *big.Float, n int) *big.Float {
	product := number(1)
	for ; n > 0; n, x = n/2, mul(x, x) {
		if n%2 == 1 {
			product = mul(product, x)
		}
	}
	return product
}

// whole truncates nanoseconds, and saturates.
func whole(ns *big.Float) time.Duration {
	n, _ := ns.Int64()
	return time.Duration(n)
}

// ulp returns the gap between float64s of the size of v.
func ulp(v *big.Float) *big.Float {
	return newFloat().SetMantExp(number(1), max(v.MantExp(nil)-53, -1074))
}

// A result is what a function returned.
type result struct {
	// value is nil for NaN.
	value      *big.Float
	isDuration bool
}

func durationResult(d time.Duration) result { return result{nanos(d), true} }

func floatResult(v float64) result {
	if math.IsNaN(v) {
		return result{}
	}
	return result{value: number(v)}
}

func (r result) negativeOrNaN() bool { return r.value == nil || r.value.Sign() < 0 }

func (r result) String() string {
	switch {
	case r.value == nil:
		return "NaN"
	case r.isDuration:
		return whole(r.value).String()
	}
	v, _ := r.value.Float64()
	return fmt.Sprint(v)
}

// against sets r beside the exact value. The error of a rate or of tokens is
// given in nanoseconds as the same share of the duration that was converted.
func (r result) against(exact *big.Float, converted time.Duration) string {
	text := fmt.Sprintf("%v, exact %.22g", r, exact)
	if r.isDuration {
		text = fmt.Sprintf("%v (%dns), exact %.22gns", r, whole(r.value), exact)
	}
	if r.value == nil || r.value.IsInf() {
		return text
	}
	off := sub(r.value, exact)
	switch {
	case exact.Sign() == 0:
		return text
	case r.isDuration:
		return fmt.Sprintf("%s: off by %.4gns, %.4g ULPs", text, off, quo(off, ulp(exact)))
	}
	return fmt.Sprintf("%s: off by %.4g ULPs, worth %.4gns", text, quo(off, ulp(exact)), mul(quo(off, exact), nanos(converted)))
}
