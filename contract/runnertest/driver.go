package runnertest

import (
	"context"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract"
)

const (
	// maxRuns ends a scenario whose sleeps are absurdly long for its Max.
	maxRuns = 2_000_000
	// periodsPerSleep is how many periods the driver sleeps through at a time. Runs are
	// judged as they start, and to wake for each would cost more than the run.
	periodsPerSleep = 256
)

// A driver plays one scenario against one runner.
type driver struct {
	run      contract.Run
	ops      Ops
	cancel   context.CancelFunc
	skimming bool
	// Only the driver's goroutine uses these two. Once stopped, it makes no more calls.
	// pendingSleep is the sum of the latest sleep steps, which it will take as one sleep.
	stopped      bool
	pendingSleep time.Duration

	mu     sync.Mutex
	ledger ledger
	// clockReached is a time that the clock is known to have reached.
	clockReached time.Duration
	alarm        *time.Timer
	// over says that nothing more is judged.
	over bool

	next       script
	failures   int // how many of the next runs must fail
	runsAtOnce int // runs since a step was taken or time passed
	heldUntil  time.Duration
	release    chan struct{}
}

func (t *Target) play(run contract.Run) {
	c := configOf(run.Config())
	d := &driver{run: run, skimming: run.Skimming(), ledger: newLedger(run, t, c), release: make(chan struct{})}
	ops, err := t.New(c, d.fn)
	if t.ChecksConfig && !run.Check(checksConfig, err == nil, "it refused a configuration that makes sense: %v", err) {
		return
	}
	if err == nil {
		err = t.validateOps(ops)
	}
	if err != nil {
		run.Refuse(err)
		return
	}
	if t.ChecksConfig {
		t.checkRefusesInvalid(run, c)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	d.ops, d.cancel = ops, cancel
	d.declare(t)
	run.OnJam(d.onLockWait)
	run.Overdue(d.overdue)
	if ops.Loop != nil {
		run.Go(func() {
			run.Name("runner")
			ops.Loop(ctx)
			d.record(func(now time.Duration) { d.ledger.exitedAt = now })
		})
	}
	d.settle()
	for step := range run.Steps() {
		d.do(step)
	}
	d.catchUp()
	d.recover()
}

// record calls f with the lock held, unless judging is over, and returns the time.
func (d *driver) record(f func(now time.Duration)) time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.run.Now()
	if !d.over {
		f(now)
	}
	return now
}

// abandon ends a scenario whose later failures would only follow from one that has
// been reported. It needs d.mu.
func (d *driver) abandon() {
	if !d.over {
		d.over = true
		d.run.Stop()
	}
}

func (d *driver) stop() {
	d.record(func(now time.Duration) {
		d.ledger.checkNotLate(now)
		d.ledger.stoppedAt = min(d.ledger.stoppedAt, now)
		d.next, d.failures = script{}, 0
	})
	d.cancel()
}

func (d *driver) settle() {
	d.run.Settle()
	d.checkSettled()
}

// checkSettled judges a runner that has come to rest, and returns the time.
func (d *driver) checkSettled() time.Duration {
	return d.record(func(now time.Duration) {
		d.runsAtOnce = 0
		d.noteClock(now)
		d.ledger.checkNotLate(now)
		d.ledger.countIdle(now)
		if !d.ledger.checkNeverBlocks() || d.ledger.runs > maxRuns {
			d.abandon()
		}
	})
}

// longestSleep is how long the driver may leave the runner unchecked.
func (d *driver) longestSleep() time.Duration {
	return periodsPerSleep * min(d.ledger.Max, year/periodsPerSleep)
}

// catchUp takes the sleeps that have been put off.
func (d *driver) catchUp() {
	if d.pendingSleep > 0 {
		d.sleep(d.pendingSleep)
		d.pendingSleep = 0
	}
}

// sleep lets left pass, and checks the runner now and then.
func (d *driver) sleep(left time.Duration) {
	for left > 0 {
		var part time.Duration
		from := d.record(func(time.Duration) { part = min(left, d.longestSleep()) })
		if part == 0 {
			return
		}
		d.run.Sleep(part)
		if d.checkSettled() == from {
			return // the search has run out of time
		}
		left -= part
	}
}
