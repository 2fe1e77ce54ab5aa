package props_test

import (
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/props"
)

// xtime is the limiter that the reference runner is built on.
var xtime = limitertest.Target{
	Name: "x-time-rate",
	New: func(c limitertest.Config) (limitertest.Ops, error) {
		l := rate.NewLimiter(rate.Limit(c.Rate), c.Burst)
		return limitertest.Ops{
			AllowN:  l.AllowN,
			Allow:   l.Allow,
			Wait:    l.Wait,
			SetRate: func(now time.Time, r float64) { l.SetLimitAt(now, rate.Limit(r)) },
		}, nil
	},
}

func TestLimiter(t *testing.T) { props.Check(t, xtime) }
