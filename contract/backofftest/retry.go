package backofftest

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract"
)

var errAttempt = errors.New("the attempt failed")

const (
	attemptCost = 2 * time.Microsecond
	// spareAttempts bounds a loop that never waits, and so never meets its cancellation.
	spareAttempts = 100
)

// A loop is one call of Retry. Its delays are the gaps between attempts.
type loop struct {
	failures int
	work     time.Duration
	cancelAt string
	cancel   context.CancelFunc

	mu sync.Mutex // guards the rest, and the oracle while Retry runs
	*oracle
	attempts                       int
	events                         int // counts attempts and cancellations, so that await sees progress
	working, succeeded             bool
	cancelled, returned, abandoned bool
	// idleSince is when the last attempt ended, or the context if that was later.
	idleSince time.Duration
}

// retry reports whether Retry returned.
func (d *driver) retry(args contract.Args) bool {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	l := &loop{
		oracle: &d.oracle, failures: failures.In(args), cancelAt: cancel.In(args), cancel: stop, idleSince: d.run.Now(),
		work: work.In(args),
	}
	if d.NoContext {
		l.cancelAt = "never"
	}
	if l.cancelAt == "beforehand" {
		l.endContext()
	}
	d.retried = true
	d.run.Go(func() {
		defer l.locked(func() { l.returned = true })
		err := d.ops.Retry(ctx, l.op)
		l.locked(func() { l.checkReturn(err) })
	})
	d.run.Settle()
	if l.await() {
		return true
	}
	stop()
	d.run.Settle()
	return false
}

func (l *loop) locked(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
}

// await lets time pass until Retry returns, or is silent for longer than it may be.
func (l *loop) await() bool {
	for seen, idleWaits := -1, 0; ; {
		l.mu.Lock()
		idleWaits++
		if l.events != seen {
			seen, idleWaits = l.events, 0
		}
		pause := min(l.longest(), contract.Horizon) + l.work
		if idleWaits == 1 {
			// It is late. Wait on, to learn by how much.
			pause = min(duration(2*l.bounds().high), contract.Horizon-l.run.Now())
		}
		returned := l.returned
		l.abandoned = !returned && (idleWaits > 1 || l.run.Now() > contract.Horizon)
		if l.abandoned && idleWaits > 1 {
			l.checkStuck()
		}
		over := returned || l.abandoned
		l.mu.Unlock()
		if over {
			return returned
		}
		l.run.Sleep(pause)
	}
}

func (l *loop) endContext() {
	if !l.returned && !l.abandoned {
		l.run.Note("", "the context is cancelled")
		l.cancelled, l.idleSince = true, l.run.Now()
		l.events++
		l.cancel()
	}
}

// op is the operation that Retry is given.
func (l *loop) op() (err error) {
	var pause time.Duration
	l.run.Spend(attemptCost)
	l.locked(func() { pause = l.beginAttempt() })
	time.Sleep(pause)
	l.locked(func() { err = l.endAttempt() })
	return err
}

func (l *loop) beginAttempt() time.Duration {
	if l.abandoned {
		return 0
	}
	var tick time.Duration
	switch gap := l.run.Now() - l.idleSince; {
	case l.succeeded || l.returned:
		l.run.Fail(reportsOutcome, "attempt %d was made after Retry had its outcome, want no more", l.attempts+1)
	case l.cancelled:
		l.checkPromptness("it made another attempt")
	case l.attempts > 0:
		tick = l.checkDelay(l.idleSince, gap, l.overlap())
	}
	l.attempts++
	l.working = true
	if l.attempts > l.failures+spareAttempts {
		return 0
	}
	l.events++
	return l.work + tick
}

// overlap returns how much of a delay may have passed while attempts were running.
func (l *loop) overlap() time.Duration {
	if l.OwnTimer {
		return duration(float64(l.work) * float64(l.attempts))
	}
	return l.work
}

func (l *loop) endAttempt() error {
	if l.abandoned {
		return nil
	}
	l.working, l.idleSince = false, l.run.Now()
	last := l.failures
	if l.cancelAt != "never" {
		last += spareAttempts
	}
	tooLong := l.longest() > contract.Horizon-l.run.Now()-l.work
	if tooLong && l.work == 0 {
		l.countHorizon()
	}
	if l.succeeded || l.attempts > last || tooLong {
		l.run.Note("", "attempt %d succeeds", l.attempts)
		l.succeeded = true
		return nil
	}
	if l.attempts == max(l.failures, 1) {
		switch l.cancelAt {
		case "in-attempt":
			l.endContext()
		case "in-delay":
			time.AfterFunc(duration(l.plain.low/2), func() { l.locked(l.endContext) })
		}
	}
	return errAttempt
}

func (l *loop) checkPromptness(what string) {
	if late := l.run.Now() - l.idleSince; late > l.Slack {
		l.run.Fail(honoursContext, "%s %v after its context ended, want it to return at once", what, late)
	} else if !l.succeeded && l.delayAhead(l.idleSince) {
		l.run.Pass(honoursContext)
	}
}

func (l *loop) checkReturn(err error) {
	if l.abandoned {
		return
	}
	now := l.run.Now()
	l.run.Note("", "Retry returns %v", err)
	switch {
	case l.cancelled:
		l.checkPromptness("Retry returned")
	case l.attempts == 0 && err != nil && !l.reaches(l.began, now, l.longest()):
		l.run.Fail(keepsTrying, "Retry returned %q before it had made an attempt, want at least one", err)
	case !l.succeeded && err != nil:
		l.checkGivingUp(l.idleSince)
		l.checkSpending(now - l.idleSince)
	}
	switch {
	case !l.succeeded:
		l.run.Check(reportsOutcome, err != nil, "Retry returned nil after %d attempts of which none succeeded, want an error", l.attempts)
	case !l.cancelled && !l.reaches(l.began, now, 0): // or else it may report either
		l.run.Check(reportsOutcome, err == nil && now-l.idleSince <= l.Slack,
			"Retry returned %v, %v after an attempt succeeded, want nil at once", err, now-l.idleSince)
	}
}

func (l *loop) checkStuck() {
	switch gap := l.run.Now() - l.idleSince; {
	case l.working:
	case l.cancelled:
		l.checkPromptness("Retry had not returned")
	case l.succeeded:
		l.run.Fail(reportsOutcome, "Retry had not returned %v after an attempt succeeded, want nil at once", gap)
	case float64(gap) > l.bounds().high:
		l.run.Fail(withinBounds, "delay %d had not ended after %v, want %v", l.attempt, gap, l.bounds())
	case gap > l.longest():
		l.checkDelay(l.idleSince, gap, 0)
	}
}
