package bugs

import (
	"errors"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract/breakertest"
)

var errBlown = errors.New("the circuit is open")

type fusePhase int

const (
	fuseClosed fusePhase = iota
	fuseOpen
	fuseHalfOpen
)

// A fuse is a circuit breaker that is correct but for its flaw.
type fuse struct {
	breakertest.Config
	flaw fuseFlaw
	turn chan struct{}

	mu                          sync.Mutex
	phase                       fusePhase
	era                         int
	failures, trials, successes int
	retryAt                     time.Time
	alarm                       *time.Timer
}

func newFuse(c breakertest.Config, flaw fuseFlaw) breakertest.Ops {
	switch flaw {
	case fuseOpensLate:
		c.Threshold++
	case fuseCoolsEarly:
		c.Cooldown -= time.Nanosecond
	case fuseClosesEarly:
		c.Successes = 1
	case fuseLeaksMonitor:
		stop := make(chan struct{})
		go func() { <-stop }()
	}
	f := &fuse{Config: c, flaw: flaw, turn: make(chan struct{}, 1)}
	return breakertest.Ops{Call: f.call, Close: func() {}}
}

func (f *fuse) call(service func() error) (err error) {
	if f.flaw == fuseLocksAcrossCall {
		f.turn <- struct{}{}
		defer func() { <-f.turn }()
	}
	era, ok := f.admit()
	if !ok {
		return errBlown
	}
	panicked := true
	defer func() {
		if panicked && f.flaw == fuseLosesPlaceToPanic {
			return
		}
		failed := err != nil || panicked && f.flaw != fuseTakesPanicForSuccess
		if f.record(era, failed) == fuseOpen && f.flaw == fuseHidesError {
			err = errBlown
		}
	}()
	err = service()
	panicked = false
	return err
}

// gap lets go of the lock for a moment, if that is the flaw.
func (f *fuse) gap(flaw fuseFlaw) {
	if f.flaw == flaw {
		f.mu.Unlock()
		defer f.mu.Lock()
	}
}

func (f *fuse) admit() (era int, ok bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.phase == fuseOpen && !time.Now().Before(f.retryAt) {
		f.become(fuseHalfOpen)
	}
	for f.flaw == fuseSpinsWhenOpen && f.phase == fuseOpen {
		f.gap(fuseSpinsWhenOpen)
	}
	if f.phase != fuseHalfOpen {
		return f.era, f.phase == fuseClosed
	}
	if f.trials >= f.Trials {
		return f.era, false
	}
	f.gap(fuseChecksThenActs)
	f.trials++
	return f.era, true
}

func (f *fuse) record(era int, failed bool) fusePhase {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.phase == fuseOpen && !failed && f.flaw == fuseClosesOnLateSuccess:
		f.become(fuseClosed)
	case f.phase == fuseOpen || era != f.era && f.flaw != fuseCountsLateResults:
	case failed:
		f.fail()
	case f.phase == fuseHalfOpen && f.successes+1 == f.Successes:
		f.become(fuseClosed)
	case f.phase == fuseHalfOpen:
		f.successes++
	case f.flaw != fuseNeverForgives:
		f.failures = 0
	}
	return f.phase
}

func (f *fuse) fail() {
	failures := f.failures + 1
	f.gap(fuseLosesCount)
	f.failures = failures
	if f.phase == fuseClosed && f.failures < f.Threshold {
		return
	}
	switch f.flaw {
	case fuseStopsNilTimer:
		f.alarm.Stop()
	case fuseLocksTwice:
		f.admit()
	}
	if f.phase == fuseClosed || f.flaw != fuseKeepsOldCooldown {
		f.retryAt = time.Now().Add(f.Cooldown)
	}
	f.become(fuseOpen)
}

func (f *fuse) become(phase fusePhase) {
	f.era++
	f.phase, f.successes = phase, 0
	if phase == fuseClosed || f.flaw != fuseKeepsTrials {
		f.trials = 0
	}
	if f.flaw != fuseKeepsOldFailures {
		f.failures = 0
	}
}
