// Package runner calls a function on request, but neither too often nor too
// seldom. It suits work such as syncing rules to a changing source: a storm of
// changes costs a bounded number of runs, and a missed change is caught up with.
package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// A Config says how often a [Runner] runs.
type Config struct {
	// Min is the least time between runs. Zero means no limit.
	Min time.Duration
	// Max is the time from the end of a run to the next, if nothing asks for
	// one sooner. It must be positive and at least Min.
	Max time.Duration
	// Burst is how many runs may be saved up, at one per Min. Zero means 1.
	Burst int
	// FromEnd measures Min from the end of a run rather than its start, so that
	// a slow function still leaves a rest. It allows no burst.
	FromEnd bool
	// Retry, if positive, is the time from the end of a failed run to the next.
	// Min and Max take precedence. If it is zero, errors are ignored.
	Retry time.Duration
}

func (c Config) validate() error {
	switch {
	case c.Min < 0 || c.Retry < 0 || c.Burst < 0:
		return fmt.Errorf("runner: Min (%v), Retry (%v) and Burst (%d) must not be negative", c.Min, c.Retry, c.Burst)
	case c.Max <= 0 || c.Max < c.Min:
		return fmt.Errorf("runner: Max (%v) must be positive and at least Min (%v)", c.Max, c.Min)
	case c.FromEnd && c.Burst > 1:
		return fmt.Errorf("runner: FromEnd allows no burst, but Burst is %d", c.Burst)
	}
	return nil
}

// A Runner calls one function, never twice at once. Its methods may be called
// from any goroutine, the function's included, and before or after Loop.
type Runner struct {
	config  Config
	fn      func() error
	looping atomic.Bool
	// pace belongs to Loop.
	pace pace
	// wake tells Loop that asked has moved.
	wake chan struct{}

	mu sync.Mutex
	// asked is the soonest time for which a run has been requested since the
	// last one started, or zero. One time stands for all: that is how they merge.
	asked time.Time
}

// New returns a runner for fn. Nothing runs until [Runner.Loop] is called.
func New(c Config, fn func() error) (*Runner, error) {
	if fn == nil {
		return nil, errors.New("runner: the function is nil")
	}
	if err := c.validate(); err != nil {
		return nil, err
	}
	return &Runner{config: c, fn: fn, pace: newPace(c), wake: make(chan struct{}, 1)}, nil
}

// Trigger asks for a run as soon as Min allows. It never blocks. Triggers that
// wait together are served by one run, which starts after the last of them.
func (r *Runner) Trigger() { r.RetryAfter(0) }

// RetryAfter asks for a run d from now, or as soon after as Min allows. It
// never blocks. The soonest request wins, and any run that starts cancels it.
func (r *Runner) RetryAfter(d time.Duration) {
	at := time.Now().Add(max(d, 0))
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.asked.IsZero() && !at.Before(r.asked) {
		return
	}
	r.asked = at
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Loop serves requests until ctx is done, and returns once a run in progress
// has ended. The first periodic run comes after Max. A panic in the function is
// not recovered. Loop panics if another call to it has not returned.
func (r *Runner) Loop(ctx context.Context) {
	if r.looping.Swap(true) {
		panic("runner: Loop is already running")
	}
	defer r.looping.Store(false)

	scheduled := time.Now().Add(r.config.Max)
	timer := time.NewTimer(r.config.Max)
	defer timer.Stop()
	for ctx.Err() == nil {
		wait := r.claim(scheduled)
		if wait <= 0 {
			scheduled = r.run()
			continue
		}
		// The only timer is armed with a positive time, so the loop cannot spin.
		timer.Reset(wait)
		select {
		case <-ctx.Done():
		case <-r.wake:
		case <-timer.C:
		}
	}
}

// claim returns how long there is to wait. If that is nothing, it has taken
// every request and a token, and the caller must run.
func (r *Runner) claim(scheduled time.Time) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	now, due := time.Now(), scheduled
	if !r.asked.IsZero() && r.asked.Before(due) {
		due = r.asked
	}
	if due.After(now) {
		return due.Sub(now)
	}
	wait := r.pace.admit(now)
	if wait <= 0 {
		r.asked = time.Time{}
	}
	return wait
}

// run calls the function, and returns when to do so again if nobody asks.
func (r *Runner) run() time.Time {
	err := r.fn()
	now := time.Now()
	r.pace.ended(now)
	if err != nil && r.config.Retry > 0 {
		return now.Add(min(r.config.Retry, r.config.Max))
	}
	return now.Add(r.config.Max)
}
