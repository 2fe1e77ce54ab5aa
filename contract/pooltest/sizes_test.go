package pooltest_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
)

const withinSize = "pool.within-size"

// kinds are a semaphore that waits and a pool of resources that refuses.
var kinds = []pooltest.Target{
	{Name: "semaphore", New: channelSemaphore},
	{Name: "resources", New: coarse(0), Validates: true, RefusesWhenFull: true},
}

// sized pins target at a size, and has it allow extra more than that.
func sized(target pooltest.Target, size, extra int) pooltest.Target {
	build := target.New
	target.Configs = []pooltest.Config{{Size: size}}
	target.New = func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
		c.Size += extra
		return build(c, h)
	}
	return target
}

func TestTheLimitIsTestedAtEverySize(t *testing.T) {
	if sim.Slowdown > 1 {
		t.Skip("under the race detector, a search does too little for the largest")
	}
	largest := 100 // which is a large pool to the generator already
	if thorough.On() {
		largest = 10_000
	}
	for _, kind := range kinds {
		for size := 1; size <= largest; size *= 10 {
			effort := props.Effort(0.03 + float64(size)/40_000)
			for flaw, extra := range map[string]int{"no-limit": 1 << 30, "off-by-one": 1} {
				t.Run(fmt.Sprint(kind.Name, "/", size, "/", flaw), func(t *testing.T) {
					t.Parallel()
					r := props.Search(t, sized(kind, size, extra), props.Seed(1), effort, props.Until(withinSize))
					if result := r.Result(withinSize); result.Verdict != contract.Violated {
						t.Errorf("got %v, want it violated", result)
					}
				})
			}
			t.Run(fmt.Sprint(kind.Name, "/", size, "/correct"), func(t *testing.T) {
				t.Parallel()
				for _, result := range props.Search(t, sized(kind, size, 0), props.Seed(1), effort).Results {
					if result.Verdict != contract.Held {
						t.Error(result)
					}
				}
			})
		}
	}
}

func TestARaceForTheLastLeaseOfALargePoolIsFound(t *testing.T) {
	target := pooltest.Target{Name: "racy", RefusesWhenFull: true, New: func(c pooltest.Config, _ pooltest.Hooks) (pooltest.Ops, error) {
		var out atomic.Int64
		return pooltest.Ops{Acquire: func(context.Context, pooltest.Request) (pooltest.Lease, error) {
			if out.Load() >= int64(c.Size) {
				return pooltest.Lease{}, errors.New("full")
			}
			out.Add(1)
			return pooltest.Lease{Release: func() { out.Add(-1) }}, nil
		}}, nil
	}}
	r := props.Search(t, sized(target, 100, 0), props.Seed(1), props.Until(withinSize))
	if result := r.Result(withinSize); result.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", result)
	}
}

func TestAPoolThatWasNeverOverfullHoldsNoLimit(t *testing.T) {
	acquire := corpus.Step{Do: "acquire"}
	for _, kind := range kinds {
		t.Run(kind.Name, func(t *testing.T) {
			r := props.Replay(t, sized(kind, 2, 1), corpus.Scenario{
				Config: corpus.Values{"size": "2"}, Steps: []corpus.Step{acquire, acquire, {Do: "release"}},
			})
			for _, name := range []string{withinSize, "pool.no-stranded-waiter", "pool.acquire-honours-context", "pool.failed-acquire-is-free"} {
				if result := r.Result(name); result.Verdict != contract.NotExercised || result.Reason == "" {
					t.Errorf("got %v, want it not exercised, with a reason", result)
				}
			}
		})
	}
}

func TestAFailedAcquireMayCostCapacityThatReturnsLater(t *testing.T) {
	r := props.Replay(t, bugs.Named("tardy-pool"), corpus.Scenario{
		Config: corpus.Values{"size": "2"}, Steps: []corpus.Step{{Do: "acquire"}, {Do: "fault"}, {Do: "acquire"}},
	})
	if broken := r.With(contract.Violated); len(broken) != 1 || broken[0].Invariant != "pool.failed-acquire-is-free" {
		t.Errorf("got %v, want only pool.failed-acquire-is-free violated", broken)
	}
	if result := r.Result("pool.capacity-returns"); result.Verdict != contract.Held {
		t.Error(result)
	}
}
