package runnertest_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

type (
	config = runnertest.Config
	slot   chan struct{}
)

func (s slot) offer() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// pause reports whether d passed before ctx was done.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// plain is the runner that most people write: a timer and a one-slot channel
// around serve, which runs the function and returns the time to the next run.
func plain(c config, serve func(context.Context) time.Duration) runnertest.Ops {
	triggers := make(slot, 1)
	return runnertest.Ops{Trigger: triggers.offer, Loop: func(ctx context.Context) {
		timer := time.NewTimer(c.Max)
		defer timer.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-timer.C:
			case <-triggers:
			}
			timer.Reset(serve(ctx))
		}
	}}
}

func waitsFirst(c config, fn func() error) (runnertest.Ops, error) {
	if c.Burst > 1 {
		return runnertest.Ops{}, errors.New("no burst")
	}
	var last time.Time
	return plain(c, func(ctx context.Context) time.Duration {
		if pause(ctx, time.Until(last.Add(c.Min))) {
			last = time.Now()
			_ = fn()
		}
		return c.Max
	}), nil
}

func sleepsAfter(c config, fn func() error) (runnertest.Ops, error) {
	return plain(c, func(context.Context) time.Duration {
		next := c.Max
		if fn() != nil && c.Retry > 0 {
			next = min(next, c.Retry)
		}
		time.Sleep(c.Min)
		return next - c.Min
	}), nil
}

func float32Limiter(c config) *rate.Limiter {
	if c.Min == 0 {
		return rate.NewLimiter(rate.Inf, c.Burst)
	}
	return rate.NewLimiter(rate.Limit(float32(time.Second)/float32(c.Min)), c.Burst)
}

func waitsForToken(c config, fn func() error) (runnertest.Ops, error) {
	limiter := float32Limiter(c)
	return plain(c, func(ctx context.Context) time.Duration {
		if limiter.Wait(ctx) == nil {
			_ = fn()
		}
		return c.Max
	}), nil
}

// rearms asks again when Min has passed. Where its rate was rounded down, that
// is a timer of zero until the clock moves, which in virtual time it never does.
func rearms(c config, fn func() error) (runnertest.Ops, error) {
	limiter := float32Limiter(c)
	var last time.Time
	return plain(c, func(context.Context) time.Duration {
		if !limiter.Allow() {
			return c.Min - time.Since(last)
		}
		_ = fn()
		last = time.Now()
		return c.Max
	}), nil
}

// onTimers has no goroutine of its own, and its timers wait for a mutex that is
// held during a run.
func onTimers(c config, fn func() error) (runnertest.Ops, error) {
	var (
		running, mu sync.Mutex
		timer       *time.Timer
		due, free   = time.Now().Add(c.Max), time.Time{}
		stopped     bool
	)
	ask := func(d time.Duration) {
		mu.Lock()
		defer mu.Unlock()
		if at := time.Now().Add(d); at.Before(due) {
			due = at
		}
		timer.Reset(max(time.Until(due), time.Until(free)))
	}
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(c.Max, func() {
		running.Lock()
		defer running.Unlock()
		mu.Lock()
		if stopped || time.Now().Before(due) || time.Now().Before(free) {
			mu.Unlock()
			return
		}
		due = time.Now().AddDate(10, 0, 0)
		mu.Unlock()
		_ = fn()
		mu.Lock()
		free = time.Now().Add(c.Min)
		mu.Unlock()
		ask(c.Max)
	})
	return runnertest.Ops{Trigger: func() { ask(0) }, RetryAfter: ask, Loop: func(ctx context.Context) {
		<-ctx.Done()
		mu.Lock()
		defer mu.Unlock()
		stopped = true
	}}, nil
}

func TestCorrectRunnersHold(t *testing.T) {
	for _, target := range []runnertest.Target{
		{Name: "waits-first", New: waitsFirst},
		{Name: "waits-for-token", New: waitsForToken},
		{Name: "sleeps-after", New: sleepsAfter, Gap: runnertest.EndToStart},
		{Name: "sleeps-after-retrying", New: sleepsAfter, Gap: runnertest.EndToStart, RetriesOnError: true},
	} {
		t.Run(target.Name, func(t *testing.T) {
			wantOnly(t, props.Search(t, target, props.Effort(thorough.Effort(0.1))), contract.Held)
		})
	}
}

func TestCorrectRunnersThatStopVirtualTimeAreNotBlamed(t *testing.T) {
	for _, target := range []runnertest.Target{
		{Name: "rearms", New: rearms, Configs: []config{{Min: 30 * time.Second, Max: time.Minute}}},
		{Name: "on-timers", New: onTimers, Gap: runnertest.EndToStart},
	} {
		t.Run(target.Name, func(t *testing.T) {
			wantOnly(t, props.Search(t, target, props.Effort(thorough.Effort(0.1))), contract.Held, contract.NotExercised, contract.Inconclusive)
		})
	}
}
