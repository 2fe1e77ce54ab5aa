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
	// napPeriods is how many periods the driver sleeps through at a time. Runs are
	// judged as they start, and to wake for each would cost more than the run.
	napPeriods = 256
)

// A driver plays one scenario against one runner.
type driver struct {
	run      contract.Run
	ops      Ops
	cancel   context.CancelFunc
	skimming bool
	// These are the driver's own. Once stopped, it makes no more calls; unslept is
	// the length of the latest sleeps, which it has yet to take as one.
	stopped bool
	unslept time.Duration

	mu     sync.Mutex
	ledger ledger
	// witnessed is a time that the clock is known to have reached.
	witnessed time.Duration
	alarm     *time.Timer
	// over says that nothing more is judged.
	over bool

	next      script
	failures  int // runs yet to fail
	streak    int // runs since a step was taken or time passed
	heldUntil time.Duration
	release   chan struct{}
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
		t.checkRefusesNonsense(run, c)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	d.ops, d.cancel = ops, cancel
	d.declare(t)
	run.OnJam(d.jammed)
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

// abandon gives up a scenario in which all that follows would be an echo of a
// failure already reported. It needs d.mu.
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
	d.review()
}

// review judges a runner that has come to rest, and returns the time.
func (d *driver) review() time.Duration {
	return d.record(func(now time.Duration) {
		d.streak = 0
		d.witness(now)
		d.ledger.checkNotLate(now)
		d.ledger.countIdle(now)
		if !d.ledger.checkNeverBlocks() || d.ledger.runs > maxRuns {
			d.abandon()
		}
	})
}

// longestNap is how long the driver may leave the runner unreviewed.
func (d *driver) longestNap() time.Duration { return napPeriods * min(d.ledger.Max, year/napPeriods) }

// catchUp takes the sleeps that have been put off.
func (d *driver) catchUp() {
	if d.unslept > 0 {
		d.sleep(d.unslept)
		d.unslept = 0
	}
}

// sleep lets left pass, and reviews the runner now and then.
func (d *driver) sleep(left time.Duration) {
	for left > 0 {
		var nap time.Duration
		from := d.record(func(time.Duration) { nap = min(left, d.longestNap()) })
		if nap == 0 {
			return
		}
		d.run.Sleep(nap)
		if d.review() == from {
			return // the search has run out of time
		}
		left -= nap
	}
}
