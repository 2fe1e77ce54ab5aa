package limitertest_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
)

// A way is the one operation that a limiter offers, and the largest burst that it can use up.
type way struct {
	name  string
	reach int
	ops   func(*rate.Limiter) limitertest.Ops
}

var ways = []way{
	{"AllowN", 1e9, func(l *rate.Limiter) limitertest.Ops { return limitertest.Ops{AllowN: l.AllowN} }},
	{"Allow", 1e6, func(l *rate.Limiter) limitertest.Ops { return limitertest.Ops{Allow: l.Allow} }},
	{"Wait", 1e5, func(l *rate.Limiter) limitertest.Ops {
		return limitertest.Ops{Wait: func(ctx context.Context) error { return l.Wait(ctx) }}
	}},
}

func (w way) target(burst int, build func(limitertest.Config) *rate.Limiter) limitertest.Target {
	return limitertest.Target{
		Name: "sized", Configs: []limitertest.Config{{Every: time.Second, Burst: burst}},
		New: func(c limitertest.Config) (limitertest.Ops, error) { return w.ops(build(c)), nil },
	}
}

func TestTooGenerousALimiterIsNeverHeld(t *testing.T) {
	if sim.Slowdown > 1 {
		t.Skip("under the race detector, a search does too little for the largest")
	}
	const withinRate = "limiter.within-rate"
	for flaw, build := range map[string]func(limitertest.Config) *rate.Limiter{
		"no limit":   func(limitertest.Config) *rate.Limiter { return rate.NewLimiter(rate.Inf, 0) },
		"off by one": func(c limitertest.Config) *rate.Limiter { return rate.NewLimiter(rate.Limit(c.Rate), c.Burst+1) },
	} {
		for _, w := range ways {
			for burst := 1; burst <= min(10*w.reach, 1e7); burst *= 10 {
				t.Run(fmt.Sprint(flaw, "/", w.name, "/", burst), func(t *testing.T) {
					// AllowN takes any burst in one call, and Allow's largest shows the verdict beyond reach.
					if quick := burst <= 100 || w.name == "AllowN" || w.name == "Allow" && burst > w.reach; !quick {
						thorough.Only(t)
					}
					t.Parallel()
					result := props.Search(t, w.target(burst, build), props.Until(withinRate), props.Effort(0.5)).Result(withinRate)
					if burst <= w.reach && result.Verdict != contract.Violated {
						t.Errorf("got %v, want it violated", result)
					} else if burst > w.reach && (result.Verdict != contract.NotExercised || result.Reason == "") {
						t.Errorf("got %v, want it not exercised, with the reason", result)
					}
				})
			}
		}
	}
}

func TestOffByOneIsCaughtAtEverySize(t *testing.T) {
	for policy, build := range map[limitertest.Policy]builder{limitertest.SteppedBucket: stepped, limitertest.SlidingWindow: weighted(math.Round)} {
		for by, breaks := range map[int]string{1: "limiter.within-rate", -1: "limiter.starts-full"} {
			for _, burst := range []int{2, 100, 10_000, 1e9} {
				t.Run(fmt.Sprint(policy, "/", by, "/", burst), func(t *testing.T) {
					t.Parallel()
					target := limitertest.Target{
						Name: "off-by-one", Policy: policy, Configs: []limitertest.Config{{Every: time.Millisecond, Burst: burst}},
						New: func(c limitertest.Config) (limitertest.Ops, error) {
							c.Burst += by
							return build(c)
						},
					}
					if result := props.Search(t, target, props.Until(breaks)).Result(breaks); result.Verdict != contract.Violated {
						t.Errorf("got %v, want it violated", result)
					}
				})
			}
		}
	}
}

func TestALargeLimiterHoldsAndSaysForHowLong(t *testing.T) {
	if sim.Slowdown > 1 {
		t.Skip("under the race detector, a search does too little for the largest")
	}
	for _, w := range ways {
		t.Run(w.name, func(t *testing.T) {
			if w.name != "Allow" {
				thorough.Only(t)
			}
			t.Parallel()
			target := w.target(w.reach/10, func(c limitertest.Config) *rate.Limiter { return rate.NewLimiter(rate.Limit(c.Rate), c.Burst) })
			r := props.Search(t, target)
			for _, result := range r.Results {
				if result.Verdict != contract.Held {
					t.Error(result)
				}
			}
			if result := r.Result("limiter.no-drift"); !strings.Contains(result.String(), "periods in a row, which took") {
				t.Errorf("got %v, want its horizon", result)
			}
		})
	}
}
