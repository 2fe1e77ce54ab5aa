package intervaltest_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/intervaltest"
	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/props"
)

func TestADeclarationClearsOnlyWhatItIsFor(t *testing.T) {
	scale := func(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }
	wrapping := intervaltest.Target{Name: "wrapping", Scale: func(d time.Duration, factor float64) time.Duration {
		if float64(d)*factor >= math.MaxInt64 {
			return -1
		}
		return scale(d, factor)
	}}
	coarse := intervaltest.Target{Name: "coarse", Longest: time.Hour, Scale: func(d time.Duration, factor float64) time.Duration {
		return scale(d, factor).Truncate(time.Millisecond)
	}}
	tripling := intervaltest.Target{Name: "tripling", Longest: time.Hour, Backoff: func(base, limit time.Duration, attempt int) time.Duration {
		return time.Duration(min(float64(base)*math.Pow(3, float64(attempt)), float64(limit)))
	}}
	for _, c := range []struct {
		target          contract.Target
		clears, useless string
	}{
		{bugs.Named("float32-rate"), "Tolerance: 1e-6,", "Tolerance: 1e-9,"},
		{bugs.Named("nan-tokens"), "Nonsense: false,", "Tolerance: 1e-3,"},
		{wrapping, "Longest: 100 * 365 * 24 * time.Hour,", "Slack: time.Second,"},
		{coarse, "Slack: time.Millisecond,", "Slack: time.Microsecond,"},
		{tripling, "Factor: 3,", "Factor: 1.5,"},
	} {
		t.Run(c.clears, func(t *testing.T) {
			t.Parallel()
			spec, err := c.target.Spec()
			if err != nil {
				t.Fatal(err)
			}
			all := spec.Declarations()
			for _, line := range []string{c.clears, c.useless} {
				i := slices.IndexFunc(all, func(d contract.Declaration) bool { return d.Line == line })
				if i < 0 {
					t.Fatalf("%s is not offered", line)
				}
				blamed := props.Search(t, all[i].Target, props.Effort(0.03)).With(contract.Violated)
				if (len(blamed) == 0) != (line == c.clears) {
					t.Errorf("with %s got %v", line, blamed)
				}
			}
		})
	}
}
