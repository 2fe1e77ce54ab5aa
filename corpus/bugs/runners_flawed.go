package bugs

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract/runnertest"
)

// A runnerFlaw is the one thing wrong with a flawedRunner; see runners.
type runnerFlaw int

const (
	runsInBackground runnerFlaw = iota
	retrySkipsLimit
	errorEndsPeriodic
	clearsAfterRun
	ignoresBurst
	queuesTriggers
	locksAcrossRun
	latestRetryWins
	retriesOnce
	runsAtStart
	keepsRetry
	stopsOnTick
	panicsOnError
	errorKeepsLock
	pollsWhenThrottled
	leavesHelper
	takesMaxUnderMin
)

func (flaw runnerFlaw) target(name string) runnertest.Target {
	return runnertest.Target{
		Name:           name,
		RetriesOnError: flaw == retriesOnce,
		ChecksConfig:   flaw == takesMaxUnderMin,
		New: func(c runnertest.Config, fn func() error) (runnertest.Ops, error) {
			if min(c.Min, c.Retry) < 0 || c.Max <= 0 || c.Burst < 0 || fn == nil {
				return runnertest.Ops{}, errors.New("a setting is out of range")
			}
			if c.Burst > 1 && flaw != ignoresBurst {
				return runnertest.Ops{}, errors.New("no burst")
			}
			r := &flawedRunner{Config: c, flaw: flaw, fn: fn, wake: make(chan struct{}, 1)}
			return runnertest.Ops{Loop: r.loop, Trigger: r.trigger, RetryAfter: r.retryAfter}, nil
		},
	}
}

// A flawedRunner is a start-to-start runner with no burst, correct but for its flaw.
type flawedRunner struct {
	runnertest.Config
	flaw runnerFlaw
	fn   func() error
	wake chan struct{}

	runLock             sync.Mutex // held during a run
	scheduled, nextFree time.Time
	failedLast          bool

	mu       sync.Mutex
	triggers int
	retryAt  time.Time
}

func (r *flawedRunner) trigger() {
	if r.flaw == locksAcrossRun {
		r.runLock.Lock()
		defer r.runLock.Unlock()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.triggers++
	offer(r.wake)
}

func (r *flawedRunner) retryAfter(d time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at := time.Now().Add(d); r.retryAt.IsZero() || at.Before(r.retryAt) || r.flaw == latestRetryWins {
		r.retryAt = at
	}
	offer(r.wake)
}

func (r *flawedRunner) loop(ctx context.Context) {
	r.scheduled = time.Now().Add(r.Max)
	done := ctx.Done()
	switch r.flaw {
	case runsAtStart:
		r.scheduled = time.Now()
	case stopsOnTick:
		done = nil
	case leavesHelper:
		go func() { <-make(chan struct{}) }()
	default:
	}
	for ctx.Err() == nil {
		wait := r.claim(time.Now())
		if wait <= 0 {
			r.run()
			continue
		}
		select {
		case <-done:
		case <-r.wake:
		case <-time.After(wait):
		}
	}
}

// claim returns the time until the next run. If that is now, it takes the requests.
func (r *flawedRunner) claim(now time.Time) time.Duration {
	r.mu.Lock()
	due, throttle := r.scheduled.Sub(now), r.nextFree.Sub(now)
	if !r.retryAt.IsZero() {
		due = min(due, r.retryAt.Sub(now))
		if r.flaw == retrySkipsLimit {
			throttle = 0
		}
	}
	if r.triggers > 0 {
		due = 0
	}
	wait := max(due, throttle)
	if wait <= 0 {
		r.takeRequests(now)
	}
	r.mu.Unlock()
	for r.flaw == pollsWhenThrottled && due <= 0 && now.Before(r.nextFree) {
		offer(r.wake)
	}
	return wait
}

func (r *flawedRunner) takeRequests(now time.Time) {
	if r.flaw == queuesTriggers {
		r.triggers = max(r.triggers-1, 0)
	} else {
		r.triggers = 0
	}
	if r.flaw != keepsRetry || !r.retryAt.After(now) {
		r.retryAt = time.Time{}
	}
}

func (r *flawedRunner) run() {
	r.nextFree = time.Now().Add(r.Min)
	var err error
	r.runLock.Lock()
	if r.flaw == runsInBackground {
		go func() { _ = r.fn() }()
	} else {
		err = r.fn()
	}
	if err == nil || r.flaw != errorKeepsLock {
		r.runLock.Unlock()
	}
	if r.flaw == clearsAfterRun {
		r.mu.Lock()
		r.triggers = 0
		r.mu.Unlock()
	}

	next := r.Max
	switch {
	case err == nil:
	case r.flaw == panicsOnError:
		panic(err)
	case r.flaw == errorEndsPeriodic:
		next = 1000 * r.Max
	case r.flaw == retriesOnce && !r.failedLast:
		next = min(r.Retry, r.Max)
	}
	r.scheduled, r.failedLast = time.Now().Add(next), err != nil
}
