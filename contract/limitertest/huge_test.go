package limitertest_test

import (
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/props"
)

func TestHugeRequests(t *testing.T) {
	const refused = "limiter.extreme-requests"
	// xTime lets a test stand between the caller and a correct limiter.
	xTime := func(allow func(l *rate.Limiter, now time.Time, n int) bool) builder {
		return func(c limitertest.Config) (limitertest.Ops, error) {
			l := rate.NewLimiter(rate.Limit(c.Rate), c.Burst)
			return limitertest.Ops{AllowN: func(now time.Time, n int) bool { return allow(l, now, n) }}, nil
		}
	}
	narrows := func(l *rate.Limiter, now time.Time, n int) bool {
		return n < 1<<62 && l.AllowN(now, int(int32(n)))
	}
	punishes := func(l *rate.Limiter, now time.Time, n int) bool {
		if n > 1<<40 {
			l.AllowN(now, 1)
		}
		return l.AllowN(now, n)
	}
	for _, c := range []struct {
		target limitertest.Target
		breaks string
	}{
		{limitertest.Target{Name: "x-time", New: xTime((*rate.Limiter).AllowN)}, ""},
		{limitertest.Target{Name: "counts-steps", New: stepped, Policy: limitertest.SteppedBucket}, ""},
		{limitertest.Target{Name: "adds", New: onDemand, Policy: limitertest.FixedWindow}, refused},
		{limitertest.Target{Name: "multiplies", New: gcra}, refused},
		{limitertest.Target{Name: "narrows", New: xTime(narrows)}, refused},
		{limitertest.Target{Name: "punishes", New: xTime(punishes)}, "limiter.refusal-is-free"},
	} {
		t.Run(c.target.Name, func(t *testing.T) {
			t.Parallel()
			c.target.Extremes, c.target.Configs = true, []limitertest.Config{{Every: time.Second, Burst: 3}}
			if c.breaks != "" {
				if got := props.Search(t, c.target, props.Until(c.breaks)).Result(c.breaks); got.Verdict != contract.Violated {
					t.Errorf("got %v, want it violated", got)
				}
				return
			}
			r := props.Search(t, c.target, props.Effort(0.05))
			if r.Result(refused).Verdict != contract.Held || len(r.Bugs()) > 0 {
				t.Errorf("got %v and the bugs %v, want it held with none", r.Result(refused), r.Bugs())
			}
		})
	}
}
