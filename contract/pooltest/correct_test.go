package pooltest_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/props"
)

// channelSemaphore is the semaphore that everyone writes.
func channelSemaphore(c pooltest.Config, _ pooltest.Hooks) (pooltest.Ops, error) {
	slots := make(chan struct{}, c.Size)
	return pooltest.Ops{Acquire: func(ctx context.Context, _ pooltest.Request) (pooltest.Lease, error) {
		select {
		case slots <- struct{}{}:
			return pooltest.Lease{Release: func() { <-slots }}, nil
		case <-ctx.Done():
			return pooltest.Lease{}, ctx.Err()
		}
	}}, nil
}

// coarse holds one mutex across every hook, and so stops virtual time whenever
// one is slow. When it is full it refuses, or tries again after a pause.
func coarse(pause time.Duration) func(pooltest.Config, pooltest.Hooks) (pooltest.Ops, error) {
	return func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
		var (
			mu   sync.Mutex
			idle []*pooltest.Resource
			out  int
		)
		errFull := errors.New("full")
		take := func(ctx context.Context) (r *pooltest.Resource, err error) {
			mu.Lock()
			defer mu.Unlock()
			for r == nil && len(idle) > 0 {
				r, idle = idle[0], idle[1:]
				if !h.Valid(r) {
					h.Destroy(r)
					r = nil
				}
			}
			if r == nil && out == c.Size {
				return nil, errFull
			} else if r == nil {
				if r, err = h.Create(ctx, ""); err != nil {
					return nil, err
				}
			}
			out++
			return r, nil
		}
		return pooltest.Ops{Acquire: func(ctx context.Context, _ pooltest.Request) (pooltest.Lease, error) {
			r, err := take(ctx)
			for ; errors.Is(err, errFull) && pause > 0 && ctx.Err() == nil; r, err = take(ctx) {
				time.Sleep(pause)
			}
			return pooltest.Lease{Resource: r, Release: func() {
				mu.Lock()
				defer mu.Unlock()
				idle, out = append(idle, r), out-1
			}}, err
		}}, nil
	}
}

func TestCorrectPoolsPass(t *testing.T) {
	for _, target := range []pooltest.Target{
		{Name: "channel-semaphore", New: channelSemaphore},
		{Name: "pinned-semaphore", New: channelSemaphore, Configs: []pooltest.Config{{Size: 50}}},
		{Name: "coarse-refusing", New: coarse(0), Takes: pooltest.SizeOnly, Validates: true, RefusesWhenFull: true},
		{Name: "coarse-polling", New: coarse(500 * time.Millisecond), Takes: pooltest.SizeOnly, Validates: true},
	} {
		t.Run(target.Name, func(t *testing.T) {
			t.Parallel()
			r := props.Search(t, target, props.Effort(0.15))
			for _, result := range r.With(contract.Violated, contract.Inconclusive) {
				t.Error(result)
			}
			if result := r.Result("pool.capacity-returns"); result.Verdict != contract.Held {
				t.Error(result)
			}
			t.Logf("%d judged, %d discarded", r.Targets[0].Scenarios, r.Targets[0].Discarded)
		})
	}
}

// The first waiter polls at 1.4s and 2.1s. The second takes the resource at 1s,
// and the first's context ends while the checker waits for it to be served.
func TestAContextThatHasJustEndedGetsItsOwnPatience(t *testing.T) {
	sleep := func(d string) corpus.Step { return corpus.Step{Do: "sleep", Args: corpus.Values{"for": d}} }
	r := props.Replay(t, pooltest.Target{Name: "polling", New: coarse(700 * time.Millisecond), Takes: pooltest.SizeOnly, Validates: true}, corpus.Scenario{
		Config: corpus.Values{"size": "1"},
		Steps: []corpus.Step{
			{Do: "acquire"}, {Do: "acquire", Args: corpus.Values{"timeout": "1.5s"}}, sleep("300ms"),
			{Do: "acquire"}, sleep("450ms"), {Do: "release"},
		},
	})
	if result := r.Result("pool.acquire-honours-context"); result.Verdict != contract.Held {
		t.Error(result)
	}
}
