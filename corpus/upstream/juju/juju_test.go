package juju_test

import (
	"context"
	"testing"
	"time"

	"github.com/juju/ratelimit"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var limiter = limitertest.Target{
	Name:           "juju-ratelimit",
	Policy:         limitertest.SteppedBucket,
	ReadsClock:     true,
	IgnoresContext: true,
	New: func(c limitertest.Config) (limitertest.Ops, error) {
		b := ratelimit.NewBucket(c.Every, int64(c.Burst))
		return limitertest.Ops{
			AllowN: func(_ time.Time, n int) bool { return b.WaitMaxDuration(int64(n), 0) },
			Allow:  func() bool { return b.TakeAvailable(1) == 1 },
			Wait:   func(context.Context) error { b.Wait(1); return nil },
		}, nil
	},
}

func TestLimiter(t *testing.T) { props.Check(t, limiter) }

func FuzzLimiter(f *testing.F) { fuzz.Check(f, limiter) }

func TestOneTooManyIsCaught(t *testing.T) {
	faulty := limiter
	faulty.New = func(c limitertest.Config) (limitertest.Ops, error) {
		c.Burst++
		return limiter.New(c)
	}
	const breaks = "limiter.within-rate"
	if result := props.Search(t, faulty, props.Until(breaks)).Result(breaks); result.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", result)
	}
}
