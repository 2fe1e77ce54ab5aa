package xtime_test

import (
	"math"
	"runtime"
	"testing"
	"time"

	"golang.org/x/time/rate"
)

// What limiter.extreme-rates reports, shown without the framework.
func TestFindingBurstOfOneAdmitsMoreAtOnce(t *testing.T) {
	for limit, want := range map[float64]int{math.NaN(): 100, 1e10: 10, 1e9 / (1 << 63): 2} {
		l, now, admitted := rate.NewLimiter(rate.Limit(limit), 1), time.Now(), 0
		for range 100 {
			if l.AllowN(now, 1) {
				admitted++
			}
		}
		// How a float too large for a Duration converts depends on the processor.
		if admitted != want && (runtime.GOARCH == "amd64" || limit == 1e10) {
			t.Errorf("rate %v admitted %d of 100 at one instant; the finding says %d", limit, admitted, want)
		}
	}
}
