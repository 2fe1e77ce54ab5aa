package human

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestText(t *testing.T) {
	for _, tt := range []struct{ got, want string }{
		{Count(0), "0"},
		{Count(999), "999"},
		{Count(100080), "100,080"},
		{Count(-100), "-100"},
		{Count(-1000), "-1,000"},
		{Count(math.MinInt64), "-9,223,372,036,854,775,808"},
		{Duration(0), "0s"},
		{Duration(10 * time.Minute), "10m"},
		{Duration(time.Hour + time.Second), "1h0m1s"},
		{Duration(2 * day), "2d"},
		{Duration(1000800 * time.Second), "11d14h"},
		{Duration(day + 1), "1d1ns"},
		{Duration(-time.Hour), "-1h"},
		{Roughly(1000799 * time.Second), "11d13h"},
		{Roughly(time.Hour + 61*time.Second), "1h1m"},
		{Roughly(1500 * time.Millisecond), "1s"},
		{Roughly(time.Millisecond), "1ms"},
		{Rate(1.0 / 3), "1/3s"},
		{Rate(2.5), "2.5/s"},
		{Rate(0), "0/s"},
		{Quantity(1, "target"), "1 target"},
		{Quantity(1200, "target"), "1,200 targets"},
	} {
		if tt.got != tt.want {
			t.Errorf("got %q, want %q", tt.got, tt.want)
		}
	}
}

func TestEvery(t *testing.T) {
	for rate, want := range map[float64]time.Duration{
		1.0 / 3: 3 * time.Second, 1e9: 1, 3: 0, 2e9: 0, 0: 0, -1: 0, 1e-11: 0, math.Inf(1): 0, math.NaN(): 0,
	} {
		if got := Every(rate); got != want {
			t.Errorf("Every(%v) = %v, want %v", rate, got, want)
		}
	}
}

// A saved scenario replays only if its rate comes back to the last bit.
func TestRateRoundTrips(t *testing.T) {
	rates := []float64{0, math.Inf(1), math.Inf(-1), math.NaN(), math.SmallestNonzeroFloat64, math.MaxFloat64}
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		rates = append(rates, math.Float64frombits(r.Uint64()), 1e9/float64(1+r.Int64N(1<<r.IntN(63))), 1/float64(1+r.IntN(1e5)))
	}
	for _, rate := range rates {
		got, err := ParseRate(Rate(rate))
		if err != nil || got != rate && (!math.IsNaN(got) || !math.IsNaN(rate)) {
			t.Errorf("ParseRate(%q) = %v, %v, want %v", Rate(rate), got, err, rate)
		}
	}
}

func TestParseRateRefuses(t *testing.T) {
	for _, text := range []string{"", "fast", "1/3", "1/week", "/3s", "1,5/s", "1/0s", "1/-3s"} {
		if got, err := ParseRate(text); err == nil {
			t.Errorf("ParseRate(%q) = %v, want an error", text, got)
		}
	}
}

// A rate that parses is written so that it parses to the same, and has the sign
// of its count: there is no such thing as an interval of no or negative length.
func FuzzParseRate(f *testing.F) {
	for _, text := range []string{"3", "2.5/s", "1/3s", "7/1h30m", "NaN/s", "-Inf", "1e300/1ns"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rate, err := ParseRate(text)
		if err != nil || math.IsNaN(rate) {
			return
		}
		if got, err := ParseRate(Rate(rate)); err != nil || math.Float64bits(got) != math.Float64bits(rate) {
			t.Errorf("%q is %v, written %q, which reads as %v, %v", text, rate, Rate(rate), got, err)
		}
		if math.Signbit(rate) != (text[0] == '-') {
			t.Errorf("%q is %v", text, rate)
		}
	})
}
