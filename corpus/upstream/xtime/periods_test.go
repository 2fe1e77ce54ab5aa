package xtime_test

import (
	"flag"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/corpus/bugs"
)

var drifts = flag.Bool("drifts", false, "x/time is the version of February 2021")

// The specimen stands in for the old library in the demo, so it must fail at
// exactly the same calls. Today's library never does.
func TestFirstRefusedPeriod(t *testing.T) {
	const never = 0
	specimen := bugs.Named("drifting-bucket").(limitertest.Target)
	for seconds, want := range map[time.Duration]int{
		3: 100_080, 5: 1_484_445, 6: 50_040, 10: 74_328, 12: 25_020, 20: 288_312, 27: 1_684,
		1: never, 2: never, 4: never, 7: never, 8: never, 9: never, 16: never,
	} {
		firstRefused := func(target limitertest.Target) int {
			ops, err := target.New(limitertest.Config{Every: seconds * time.Second, Burst: 1})
			if err != nil {
				t.Fatal(err)
			}
			now := time.Date(2021, 2, 20, 0, 0, 0, 0, time.UTC)
			for period := 1; period <= 2_000_000; period++ {
				now = now.Add(2 * seconds * time.Second)
				if !ops.AllowN(now, 1) {
					return period
				}
			}
			return never
		}
		if got := firstRefused(specimen); got != want {
			t.Errorf("every %ds: the specimen first refuses at period %d, want %d", seconds, got, want)
		}
		if !*drifts {
			want = never
		}
		if got := firstRefused(inFloat32); got != want {
			t.Errorf("every %ds: x/time first refuses at period %d, want %d", seconds, got, want)
		}
	}
}
