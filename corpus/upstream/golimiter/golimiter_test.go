package golimiter_test

import (
	"context"
	"testing"
	"time"

	"github.com/sethvargo/go-limiter/memorystore"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var limiter = limitertest.Target{
	Name:          "go-limiter",
	Policy:        limitertest.FixedWindow,
	TakesInterval: true,
	New: func(c limitertest.Config) (limitertest.Ops, error) {
		ctx := context.Background()
		// Its docs ask that a key be kept for at least its interval.
		store, err := memorystore.New(&memorystore.Config{
			Tokens: uint64(c.Burst), Interval: c.Window(), SweepInterval: time.Minute, SweepMinTTL: c.Window(),
		})
		return limitertest.Ops{
			AllowKey: func(key string) bool {
				_, _, _, ok, err := store.Take(ctx, key)
				return ok && err == nil
			},
			Close: func() { _ = store.Close(ctx) },
		}, err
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
