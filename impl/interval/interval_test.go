package interval_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/shakedown/shakedown/impl/interval"
)

const (
	forever = interval.Forever
	tiny    = math.SmallestNonzeroFloat64
)

var nan, inf = math.NaN(), math.Inf(1)

func Example() {
	rate := interval.Rate(3 * time.Second)
	fmt.Println(interval.FromRate(rate))
	fmt.Println(interval.ToEarn(1e-12, rate))
	fmt.Println(interval.Scale(time.Hour, 1e30) == interval.Forever)
	// Output:
	// 3s
	// 1ns
	// true
}

func TestEdges(t *testing.T) {
	for i, c := range []struct{ got, want time.Duration }{
		{interval.FromRate(0), forever},
		{interval.FromRate(-1), forever},
		{interval.FromRate(nan), forever},
		{interval.FromRate(tiny), forever},
		{interval.FromRate(1e9 / (1 << 63)), forever},
		{interval.FromRate(inf), 0},
		{interval.FromRate(1e10), 0},
		{interval.ToEarn(0, 0), 0},
		{interval.ToEarn(-inf, nan), 0},
		{interval.ToEarn(1, inf), 0},
		{interval.ToEarn(tiny, math.MaxFloat64), 1},
		{interval.ToEarn(tiny, tiny), time.Second},
		{interval.ToEarn(nan, 1), forever},
		{interval.ToEarn(inf, inf), forever},
		{interval.ToEarn(1, nan), forever},
		{interval.ToEarn(1, -1), forever},
		{interval.Scale(forever-1, 1), forever - 1},
		{interval.Scale(forever, 2), forever},
		{interval.Scale(forever, tiny), 0},
		{interval.Scale(3, 0.5), 2},
		{interval.Scale(1, nan), forever},
		{interval.Scale(1, inf), forever},
		{interval.Scale(0, inf), 0},
		{interval.Scale(-1, -1), 0},
	} {
		if c.got != c.want {
			t.Errorf("duration %d is %d, want %d", i, c.got, c.want)
		}
	}
	for i, c := range []struct{ got, want float64 }{
		{interval.Rate(0), inf},
		{interval.Rate(-1), inf},
		{interval.Rate(1), 1e9},
		{interval.Earned(time.Second, tiny), tiny},
		{interval.Earned(forever, math.MaxFloat64), inf},
		{interval.Earned(1, inf), inf},
		{interval.Earned(0, inf), 0},
		{interval.Earned(1, nan), 0},
		{interval.Earned(-1, -1), 0},
	} {
		if c.got != c.want {
			t.Errorf("number %d is %g, want %g", i, c.got, c.want)
		}
	}
}

// The reference is binary floating point, wide enough to decide every rounding.
func wide() *big.Float                  { return new(big.Float).SetPrec(512) }
func float(v float64) *big.Float        { return wide().SetFloat64(v) }
func nanos(d time.Duration) *big.Float  { return wide().SetInt64(int64(d)) }
func toFloat64(v *big.Float) float64    { f, _ := v.Float64(); return f }
func floor(ns *big.Float) time.Duration { n, _ := ns.Int64(); return time.Duration(n) }
func round(ns *big.Float) time.Duration { return floor(wide().Add(ns, float(0.5))) }

func ceil(ns *big.Float) time.Duration {
	if n := floor(ns); n == forever || ns.IsInt() {
		return n
	}
	return floor(ns) + 1
}

func TestAgainstBigFloat(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	number := func() float64 {
		if rng.IntN(8) == 0 {
			return math.Float64frombits(1 + rng.Uint64N(math.Float64bits(math.MaxFloat64)))
		}
		return math.Ldexp(1+rng.Float64(), rng.IntN(80)-40)
	}
	for range 10_000 {
		d, x, rate := time.Duration(max(1, rng.Int64()>>rng.IntN(63))), number(), number()
		if got, want := interval.Rate(d), toFloat64(wide().Quo(float(1e9), nanos(d))); got != want {
			t.Fatalf("Rate(%d) = %g, want %g", d, got, want)
		}
		if got, want := interval.FromRate(rate), round(wide().Quo(float(1e9), float(rate))); got != want {
			t.Fatalf("FromRate(%g) = %d, want %d", rate, got, want)
		}
		if got, want := interval.ToEarn(x, rate), ceil(wide().Quo(wide().Mul(float(x), float(1e9)), float(rate))); got != want {
			t.Fatalf("ToEarn(%g, %g) = %d, want %d", x, rate, got, want)
		}
		if got, want := interval.Earned(d, rate), floor64(wide().Quo(wide().Mul(nanos(d), float(rate)), float(1e9))); got != want {
			t.Fatalf("Earned(%d, %g) = %g, want %g", d, rate, got, want)
		}
		if got, want := interval.Scale(d, x), round(wide().Mul(nanos(d), float(x))); got != want {
			t.Fatalf("Scale(%d, %g) = %d, want %d", d, x, got, want)
		}
	}
}

func floor64(v *big.Float) float64 {
	f, accuracy := v.Float64()
	if accuracy == big.Above && !math.IsInf(f, 1) {
		return math.Nextafter(f, 0)
	}
	return f
}

func TestRateRoundTrips(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 10_000 {
		d := time.Duration(1 + rng.Int64N(int64(52*24*time.Hour))>>rng.IntN(52))
		if got := interval.FromRate(interval.Rate(d)); got != d {
			t.Fatalf("FromRate(Rate(%d)) = %d", d, got)
		}
	}
}
