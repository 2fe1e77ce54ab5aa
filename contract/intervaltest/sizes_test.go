package intervaltest_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/intervaltest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

func TestTheEndOfEverySizeOfDomainIsReached(t *testing.T) {
	const invariant = "interval.no-overflow"
	for power := 2; power <= 18; power++ {
		if power%8 != 2 && !thorough.On() {
			continue
		}
		longest := time.Duration(math.Pow10(power))
		for want, wrapsAt := range map[contract.Verdict]float64{contract.Held: math.Inf(1), contract.Violated: 0.98 * float64(longest)} {
			t.Run(fmt.Sprint(want, "-", longest), func(t *testing.T) {
				t.Parallel()
				target := intervaltest.Target{Name: "sized", Longest: longest, ToInterval: func(rate float64) time.Duration {
					if 1e9/rate > wrapsAt {
						return math.MinInt64
					}
					return time.Duration(1e9 / rate)
				}}
				got := props.Search(t, target, props.Seed(1), props.Until(invariant), props.Effort(0.005)).Result(invariant)
				if got.Verdict != want {
					t.Errorf("got %v, want %s", got, want)
				}
			})
		}
	}
}
