package reference

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/contract/limitertest"
)

// Limiter adapts x/time/rate, which the reference runner is built on.
var Limiter = limitertest.Target{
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
