package xtime_test

import (
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var limiter = limitertest.Target{
	Name: "x-time",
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

// inFloat32 works out its rate from an interval the way Kubernetes' runner did.
var inFloat32 = limitertest.Target{
	Name:          "x-time-float32",
	TakesInterval: true,
	New: func(c limitertest.Config) (limitertest.Ops, error) {
		l := rate.NewLimiter(rate.Limit(float32(time.Second)/float32(c.Every)), c.Burst)
		return limitertest.Ops{AllowN: l.AllowN}, nil
	},
}

var (
	pinned = limitertest.Target{
		Name: "x-time-every-3s", New: inFloat32.New,
		Configs: []limitertest.Config{{Every: 3 * time.Second, Burst: 1}},
	}
	staleClock = limitertest.Target{
		Name: "x-time-stale-clock", New: limiter.New, StaleClock: true,
	}
	extremes = limitertest.Target{
		Name: "x-time-extremes", New: limiter.New, Extremes: true,
	}
)

func TestLimiter(t *testing.T)    { props.Check(t, limiter) }
func TestFloat32(t *testing.T)    { props.Check(t, inFloat32) }
func TestPinned(t *testing.T)     { props.Check(t, pinned) }
func TestStaleClock(t *testing.T) { props.Check(t, staleClock) }
func TestExtremes(t *testing.T)   { props.Check(t, extremes) }

func FuzzLimiter(f *testing.F)    { fuzz.Check(f, limiter) }
func FuzzFloat32(f *testing.F)    { fuzz.Check(f, inFloat32) }
func FuzzStaleClock(f *testing.F) { fuzz.Check(f, staleClock) }
