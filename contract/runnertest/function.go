package runnertest

import (
	"errors"
	"time"

	"github.com/shakedown/shakedown/internal/human"
)

const (
	// runCost is roughly the CPU time of one run, the runner's share included.
	runCost = 1500 * time.Nanosecond
	// runaway is more runs than one step can call for without time passing,
	// and more than a runner that has been cancelled has any use for.
	runaway = 5 * mostBurst
)

var errInjected = errors.New("runnertest: injected failure")

// A script is what one run of the function does.
type script struct {
	takes             time.Duration
	triggers, retries bool
	retryAfter        time.Duration
	fails             bool
}

// fn is the function that the runner calls.
func (p *player) fn() error {
	s, release, ok := p.begin()
	if !ok {
		// Parking a runaway is the one way to let the scenario finish.
		select {}
	}
	if s.triggers {
		p.trigger()
	}
	if s.retries {
		p.retryAfter(s.retryAfter)
	}
	if s.takes > 0 {
		select {
		case <-time.After(s.takes):
		case <-release:
		}
	}
	p.end(s.fails)
	if s.fails {
		return errInjected
	}
	return nil
}

// begin judges the start of a run, and returns what the run should do.
func (p *player) begin() (s script, release <-chan struct{}, ok bool) {
	p.r.Spend(runCost)
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.r.Now()
	if now > p.ledger.lastStart && !p.over {
		p.streak = 0
	}
	if p.streak++; p.streak > runaway {
		p.abandon()
		return s, nil, false
	}
	if p.over {
		return s, nil, true
	}
	if p.r.Tracing() {
		p.r.Note("runner", "run %s starts", human.Count(p.ledger.runs+1))
	}
	if !p.ledger.checkNoRunAfterStop(now) {
		p.abandon()
		return s, nil, true
	}
	p.ledger.runStarted(now)

	s, p.next = p.next, script{}
	if s.fails = p.failures > 0; s.fails {
		p.failures--
	}
	if p.hurried {
		s.takes = 0
	}
	p.heldUntil = max(p.heldUntil, now+s.takes)
	return s, p.release, true
}

func (p *player) end(fails bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.over {
		return
	}
	now := p.r.Now()
	if fails {
		p.r.Note("runner", "the run fails")
	} else if now > p.ledger.lastStart {
		p.r.Note("runner", "the run ends")
	}
	p.ledger.runEnded(now, fails)
}

// letGo ends a slow run now, and reports whether there was one. It needs p.mu.
func (p *player) letGo() bool {
	if p.heldUntil <= p.r.Now() {
		return false
	}
	close(p.release)
	p.release, p.heldUntil = make(chan struct{}), 0
	return true
}

// jammed is called when a goroutine waits for a mutex, which the runner may
// hold across a slow run. That is its own affair, unless a caller is the waiter.
func (p *player) jammed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.letGo() {
		return false
	}
	if !p.over {
		p.ledger.checkNeverBlocks()
	}
	return true
}

func (p *player) trigger() {
	began := p.record(p.ledger.triggerCalled)
	p.ops.Trigger()
	p.record(func(now time.Duration) {
		p.ledger.triggerReturned()
		p.ledger.returned("Trigger", now-began)
	})
}

func (p *player) retryAfter(d time.Duration) {
	began := p.record(func(now time.Duration) { p.ledger.retryCalled(now, d) })
	p.ops.RetryAfter(d)
	p.record(func(now time.Duration) { p.ledger.returned("RetryAfter", now-began) })
}
