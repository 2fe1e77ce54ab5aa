package bugs

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract/backofftest"
)

type backoffFlaw int

const (
	backoffOverflows backoffFlaw = iota
	backoffTruncatesFactor
	backoffStaysAtBase
	backoffRollsOnce
	backoffLooksBack
	backoffCountsAttempts
	backoffKeepsDeadline
	backoffSleepsOn
	backoffSwallowsError
	backoffOverrunsTable
	backoffKeepsLock
	backoffRedraws
	backoffTakesNaN
	backoffCountsRetries
	backoffKeepsCount
)

// backoffAttempts is the most attempts of the specimens that declare a number.
const backoffAttempts = 4

func backoffs() []Specimen {
	specimen := func(name string, flaw backoffFlaw, breaks, description string) Specimen {
		return Specimen{Flaw: description, Breaks: "backoff." + breaks, Target: backofftest.Target{
			Name: name, CapBeforeJitter: true, ChecksConfig: flaw == backoffTakesNaN, MaxAttempts: flaw.maxAttempts(),
			New: func(c backofftest.Config) (backofftest.Ops, error) { return newBackoff(c, flaw) },
		}}
	}
	return []Specimen{
		specimen("overflowing-backoff", backoffOverflows, "within-bounds", "It doubles by shifting and caps afterwards, so the delay wraps to negative."),
		specimen("truncating-backoff", backoffTruncatesFactor, "grows", "It converts the factor to a Duration, so 1.5 is 1."),
		specimen("hasty-backoff", backoffStaysAtBase, "jitter-in-range", "With jitter on, it jitters Base and not the delay that has grown."),
		specimen("lockstep-backoff", backoffRollsOnce, "jitter-spreads", "It draws its random number once."),
		specimen("overspending-backoff", backoffLooksBack, "within-budget", "It asks whether the budget is spent, not whether the delay fits."),
		specimen("quitting-backoff", backoffCountsAttempts, "keeps-trying", "It guards against overflow by giving up after 63 attempts."),
		specimen("persistent-backoff", backoffCountsRetries, "within-attempts", "It takes its most attempts for its most retries, and so makes one more."),
		specimen("weary-backoff", backoffKeepsCount, "resets", "Reset does not restart the count of attempts."),
		specimen("half-reset-backoff", backoffKeepsDeadline, "resets", "Reset does not restart the budget."),
		specimen("deaf-backoff", backoffSleepsOn, "honours-context", "Retry looks at its context only between sleeps."),
		specimen("swallowing-backoff", backoffSwallowsError, "reports-outcome", "Retry returns nil when the budget runs out."),
		specimen("credulous-backoff", backoffTakesNaN, "checks-config", "It tests for a factor under 1, which NaN passes."),
		specimen("panicking-backoff", backoffOverrunsTable, "no-crash", "It counts attempts in a table of 32."),
		specimen("locked-backoff", backoffKeepsLock, "no-deadlock", "Giving up returns without unlocking."),
		specimen("redrawing-backoff", backoffRedraws, "no-spin", "It draws jitter until the delay is under the cap, which without jitter may be never."),
	}
}

func (flaw backoffFlaw) maxAttempts() int {
	if flaw == backoffCountsRetries || flaw == backoffKeepsCount {
		return backoffAttempts
	}
	return 0
}

type backoff struct {
	backofftest.Config
	flaw backoffFlaw
	roll float64

	mu       sync.Mutex
	attempt  int
	ever     int // attempts, across resets
	plain    time.Duration
	deadline time.Time
	counts   [32]int
}

func newBackoff(c backofftest.Config, flaw backoffFlaw) (backofftest.Ops, error) {
	if flaw == backoffOverflows && (c.Factor != 2 || c.Jitter != 0) {
		return backofftest.Ops{}, errors.New("it only doubles")
	}
	if c.Base <= 0 || c.Max < c.Base || c.Budget < 0 || c.Factor < 1 || !(c.Jitter >= 0 && c.Jitter <= 1) {
		return backofftest.Ops{}, errors.New("a setting is out of range")
	}
	b := &backoff{Config: c, flaw: flaw, roll: rand.Float64(), plain: c.Base, deadline: time.Now().Add(c.Budget)}
	if flaw == backoffSleepsOn || flaw == backoffSwallowsError {
		return backofftest.Ops{Retry: b.retry}, nil
	}
	return backofftest.Ops{Next: b.next, Reset: b.reset}, nil
}

func (b *backoff) reset() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.attempt, b.plain = 0, b.Base
	if b.flaw != backoffKeepsDeadline {
		b.deadline = time.Now().Add(b.Budget)
	}
}

func (b *backoff) next() (time.Duration, bool) {
	b.mu.Lock()
	delay := b.draw()
	end := time.Now()
	if b.flaw != backoffLooksBack {
		end = end.Add(delay)
	}
	ok := b.Budget == 0 || !end.After(b.deadline)
	switch b.flaw {
	case backoffCountsAttempts:
		ok = ok && b.attempt <= 63
	case backoffCountsRetries:
		ok = ok && b.attempt <= backoffAttempts
	case backoffKeepsCount:
		ok = ok && b.ever < backoffAttempts
	}
	if ok || b.flaw != backoffKeepsLock {
		b.mu.Unlock()
	}
	return delay, ok
}

func (b *backoff) draw() time.Duration {
	delay, factor := b.jittered(), b.Factor
	switch b.flaw {
	case backoffOverflows:
		delay = min(b.Base<<b.attempt, b.Max)
	case backoffTruncatesFactor:
		factor = math.Trunc(factor)
	case backoffStaysAtBase:
		if b.Jitter > 0 {
			factor = 1
		}
	case backoffOverrunsTable:
		b.counts[b.attempt]++
	case backoffRedraws:
		for delay >= b.Max {
			delay = b.jittered()
		}
	}
	b.attempt++
	b.ever++
	b.plain = time.Duration(min(float64(b.plain)*factor, float64(b.Max)))
	return delay
}

func (b *backoff) jittered() time.Duration {
	if b.flaw != backoffRollsOnce {
		b.roll = rand.Float64()
	}
	return b.plain + time.Duration(float64(b.plain)*b.Jitter*(2*b.roll-1))
}

func (b *backoff) retry(ctx context.Context, op func() error) error {
	for ctx.Err() == nil {
		err := op()
		if err == nil {
			return nil
		}
		delay, ok := b.next()
		switch {
		case !ok && b.flaw == backoffSwallowsError:
			return nil
		case !ok:
			return err
		case b.flaw == backoffSleepsOn:
			time.Sleep(delay)
		default:
			select {
			case <-time.After(delay):
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}
