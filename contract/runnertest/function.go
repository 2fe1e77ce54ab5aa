package runnertest

import (
	"errors"
	"time"

	"github.com/shakedown/shakedown/internal/text/human"
)

const (
	// runCost is roughly the CPU time of one run, the runner's share included.
	runCost = 1300 * time.Nanosecond
	// maxRunsAtOnce is more runs than one step can call for without time passing,
	// and more than a runner that has been cancelled has any use for.
	maxRunsAtOnce = 5 * maxBurst
)

var (
	errInjected = errors.New("runnertest: injected failure")
	errPanic    = errors.New("runnertest: a run panics, as the scenario says")
)

// A script is what one run of the function does.
type script struct {
	takes             time.Duration
	triggers, retries bool
	retryAfter        time.Duration
	fails, panics     bool
}

// fn is the function that the runner calls.
func (d *driver) fn() error {
	s, release, ok := d.begin()
	if !ok {
		// It runs again and again with no time passing. Only blocking it lets the scenario finish.
		select {}
	}
	if s.triggers {
		d.trigger()
	}
	if s.retries {
		d.retryAfter(s.retryAfter)
	}
	if s.takes > 0 {
		select {
		case <-time.After(s.takes):
		case <-release:
		}
	}
	d.end(s)
	if s.panics {
		panic(errPanic)
	}
	if s.fails {
		return errInjected
	}
	return nil
}

// begin judges the start of a run, and returns what the run should do.
func (d *driver) begin() (s script, release <-chan struct{}, ok bool) {
	d.run.Spend(runCost)
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.run.Now()
	if now > d.ledger.lastStart && !d.over {
		d.runsAtOnce = 0
	}
	d.runsAtOnce++
	if d.runsAtOnce > maxRunsAtOnce {
		d.abandon()
		return s, nil, false
	}
	if d.over {
		return s, nil, true
	}
	if d.run.Tracing() {
		d.run.Note("runner", "run %s starts", human.Count(d.ledger.runs+1))
	}
	if !d.ledger.checkNoRunAfterStop(now) {
		d.abandon()
		return s, nil, true
	}
	d.ledger.runStarted(now)

	s, d.next = d.next, script{}
	if s.fails = d.failures > 0; s.fails {
		d.failures--
	}
	d.heldUntil = max(d.heldUntil, now+s.takes)
	return s, d.release, true
}

func (d *driver) end(s script) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.over {
		return
	}
	now := d.run.Now()
	switch {
	case s.panics:
		d.run.Note("runner", "the run panics")
	case s.fails:
		d.run.Note("runner", "the run fails")
	case now > d.ledger.lastStart:
		d.run.Note("runner", "the run ends")
	}
	d.ledger.runEnded(now, s)
	d.noteClock(now)
}

// endSlowRun ends a slow run now, and reports whether there was one. It needs d.mu.
func (d *driver) endSlowRun() bool {
	if d.heldUntil <= d.run.Now() {
		return false
	}
	close(d.release)
	d.release, d.heldUntil = make(chan struct{}), 0
	return true
}

// onLockWait is called when a goroutine waits for a mutex, which the runner may
// hold across a slow run. That is allowed, unless the waiter is in Trigger or RetryAfter.
func (d *driver) onLockWait() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.endSlowRun() {
		return false
	}
	if !d.over {
		d.ledger.checkNeverBlocks()
	}
	return true
}

func (d *driver) trigger() {
	var busy bool
	began := d.record(func(now time.Duration) {
		busy = d.ledger.busy()
		d.ledger.triggerCalled(now)
	})
	d.ops.Trigger()
	d.record(func(now time.Duration) {
		d.ledger.triggerReturned()
		d.ledger.returned("Trigger", now-began, busy)
	})
}

func (d *driver) retryAfter(delay time.Duration) {
	var busy bool
	began := d.record(func(now time.Duration) {
		busy = d.ledger.busy()
		d.ledger.retryCalled(now, delay)
	})
	d.ops.RetryAfter(delay)
	d.record(func(now time.Duration) { d.ledger.returned("RetryAfter", now-began, busy) })
}
