package runnertest

import (
	"context"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// mostRuns ends a scenario whose sleeps are absurdly long for its Max.
const mostRuns = 2_000_000

// A player plays one scenario against one runner.
type player struct {
	r      contract.Run
	ops    Ops
	cancel context.CancelFunc
	// stopped is the driver's own: it makes no more calls.
	stopped bool

	mu     sync.Mutex
	ledger ledger
	// witnessed is a time that the clock is known to have reached.
	witnessed time.Duration
	witness   *time.Timer
	// over says that nothing more is judged.
	over bool

	next      script
	failures  int // runs yet to fail
	streak    int // runs since a step was taken or time passed
	hurried   bool
	heldUntil time.Duration
	release   chan struct{}
}

func (t Target) play(r contract.Run) {
	c := configOf(r.Config())
	p := &player{r: r, ledger: newLedger(r, t, c), release: make(chan struct{})}
	ops, err := t.New(c, p.fn)
	if err != nil {
		r.Refuse(err)
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	p.ops, p.cancel = ops, cancel
	declareLacking(r, ops)
	r.OnJam(p.jammed)
	r.Overdue(p.overdue)
	if ops.Loop != nil {
		r.Go(func() {
			ops.Loop(ctx)
			p.record(func(now time.Duration) { p.ledger.exitedAt = now })
		})
	}
	p.settle()
	for step := range r.Steps() {
		p.take(step)
	}
	p.finish()
}

// record calls f with the lock held, unless judging is over, and returns the time.
func (p *player) record(f func(now time.Duration)) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.r.Now()
	if !p.over {
		f(now)
	}
	return now
}

// abandon gives up a scenario in which all that follows would be an echo of a
// failure already reported. It needs p.mu.
func (p *player) abandon() {
	if !p.over {
		p.over = true
		p.r.Stop()
	}
}

func (p *player) take(step *contract.Step) {
	switch {
	case step.Op == opSleep:
		p.sleep(forParam.In(step.Args))
	case p.stopped:
	case step.IsTogether():
		for i := range step.Steps {
			p.start(&step.Steps[i])
		}
		p.settle()
	default:
		p.start(step)
		p.settle()
	}
}

func (p *player) start(step *contract.Step) {
	switch step.Op {
	case opTrigger:
		p.r.Go(p.trigger)
	case opRetryAfter:
		after := afterParam.In(step.Args)
		p.r.Go(func() { p.retryAfter(after) })
	case opStop:
		p.stopped = true
		p.stop()
	case opTriggerAndStop:
		p.stopped = true
		p.r.Go(func() {
			p.trigger()
			p.stop()
		})
	default:
		p.record(func(time.Duration) { p.plan(step) })
	}
}

// plan scripts the next run.
func (p *player) plan(step *contract.Step) {
	switch step.Op {
	case opSlow:
		p.next.takes = forParam.In(step.Args)
	case opFail:
		p.failures = runsParam.In(step.Args)
	case opTriggerInside:
		p.next.triggers = true
	case opRetryInside:
		p.next.retries, p.next.retryAfter = true, afterParam.In(step.Args)
	}
}

func (p *player) stop() {
	p.record(func(now time.Duration) {
		p.ledger.checkNotLate(now)
		p.ledger.stoppedAt = min(p.ledger.stoppedAt, now)
		p.next, p.failures = script{}, 0
	})
	p.cancel()
}

func (p *player) settle() {
	p.r.Settle()
	p.review()
}

// review judges a runner that has come to rest, and returns the time.
func (p *player) review() time.Duration {
	return p.record(func(now time.Duration) {
		p.streak, p.witnessed = 0, now
		p.ledger.checkNotLate(now)
		if !p.ledger.checkNeverBlocks() || p.ledger.runs > mostRuns {
			p.abandon()
		}
	})
}

// sleep lets d pass, and reviews the runner at each event on the way.
func (p *player) sleep(d time.Duration) {
	if p.r.Careful() {
		p.hurry(true)
		defer p.hurry(false)
	}
	for d > 0 {
		var nap time.Duration
		from := p.record(func(now time.Duration) {
			nap = min(d, p.nextEvent(now)-now)
			p.postWitness(nap)
		})
		if nap == 0 {
			return
		}
		p.r.Sleep(nap)
		if p.review() == from {
			return // the search has run out of time
		}
		d -= nap
	}
}

// hurry ends a slow run and allows no other, or allows them again. It is for a
// runner whose goroutines may wait for a mutex while a run holds it: time
// cannot pass then.
func (p *player) hurry(on bool) {
	p.mu.Lock()
	p.hurried = on
	held := on && p.letGo()
	p.mu.Unlock()
	if held {
		p.settle()
	}
}

// finish heals the function, waits for all that is owed, and stops the runner.
func (p *player) finish() {
	c := p.ledger.Config
	p.record(func(time.Duration) { p.next, p.failures = script{}, 0 })
	p.hurry(true)
	if !p.stopped {
		// Two rests for the triggers that may be held, and then a quiet period.
		p.sleep(2*c.rest() + c.Max + 1)
	}
	if p.ops.Loop != nil {
		p.stop()
		p.settle()
		p.awaitExit()
		// A timer that was left armed shows within a period.
		p.sleep(c.Max + c.rest())
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.over && p.ops.Loop != nil {
		p.r.Closed()
	}
	p.over = true
}

// awaitExit waits for Loop to return. A select that finds both a run due and
// its context done picks either, so each run buys more time; 64 in a row are
// not chance.
func (p *player) awaitExit() {
	for range 64 {
		var wait time.Duration
		p.record(func(now time.Duration) {
			if p.ledger.exitedAt == never {
				wait = p.ledger.stopDeadline() - now
			}
		})
		if wait <= 0 {
			break
		}
		p.sleep(wait)
	}
	p.record(func(time.Duration) { p.ledger.checkLoopReturned() })
}
