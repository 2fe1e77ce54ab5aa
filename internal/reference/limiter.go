package reference

import (
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/contract/limitertest"
)

// Limiter adapts x/time/rate, which the reference runner is built on.
//
// Before v0.10.0, x/time admits at once a request that should wait for longer than
// a Duration holds. Such a version is spared the rates at which that can happen,
// and so SetRate, which cannot refuse one. A later version is spared nothing.
var Limiter = xTime(longWaitsOverflow())

func longWaitsOverflow() bool {
	l, now := rate.NewLimiter(1e-18, 1), time.Unix(0, 0)
	l.AllowN(now, 1)
	return l.AllowN(now, 1)
}

// mostWaiters is more than any scenario leaves waiting for a token.
const mostWaiters = 1000

func xTime(spareLongWaits bool) limitertest.Target {
	return limitertest.Target{
		Name: "x-time-rate",
		New: func(c limitertest.Config) (limitertest.Ops, error) {
			l := rate.NewLimiter(rate.Limit(c.Rate), c.Burst)
			ops := limitertest.Ops{AllowN: l.AllowN, Allow: l.Allow, Wait: l.Wait}
			switch {
			case !spareLongWaits:
				ops.SetRate = func(now time.Time, r float64) { l.SetLimitAt(now, rate.Limit(r)) }
			case c.Rate > 0 && float64(c.Burst+mostWaiters)/c.Rate > rate.InfDuration.Seconds():
				return limitertest.Ops{}, errors.New("at this rate a wait overflows in x/time before v0.10.0")
			}
			return ops, nil
		},
	}
}
