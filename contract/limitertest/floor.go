package limitertest

import (
	"math"
	"time"
)

// A floor is the slower of the two ideal limiters: what it admits is owed.
type floor interface {
	owes(t time.Duration, n int) bool
	// when returns the first time at which n tokens are owed, or never.
	when(n int) time.Duration
	take(t time.Duration, n int)
	// reserve takes a token for a Wait, and returns when all Waits are due.
	reserve(t time.Duration) time.Duration
	setRate(t time.Duration, rate float64)
	// drain gives up all claims, so that one failure is not reported as many.
	drain(t time.Duration)
}

func newFloor(t *Target, c Config) floor {
	var f floor
	switch t.Policy {
	case FixedWindow:
		f = &window{Target: t, burst: c.Burst, tally: new(exactTally)}
	case SlidingWindow:
		f = &window{Target: t, burst: c.Burst, tally: new(weightedTally)}
	case Pacer:
		f = &bucket{Target: t, ledger: ledger{capacity: 1, balance: 1}}
	default:
		f = &bucket{Target: t, ledger: ledger{capacity: float64(c.Burst), balance: float64(c.Burst)}}
	}
	f.setRate(0, c.Rate)
	if t.StartsEmpty {
		f.drain(0)
	}
	return f
}

// A bucket is the floor of a token bucket, and with room for one token, of a
// pacer. It runs late by the target's Slack. It is the floor of a stepped bucket too, as
// any stretch of time has a tick for each whole token that is earned in it.
type bucket struct {
	ledger
	*Target
}

func (b *bucket) owes(t time.Duration, n int) bool {
	return float64(n) <= min(b.level(t-b.Slack), b.capacity) && t >= b.since
}

func (b *bucket) when(n int) time.Duration {
	if float64(n) > b.capacity {
		return never
	}
	return b.due(float64(n))
}

func (b *bucket) due(n float64) time.Duration {
	if b.balance >= n {
		return b.since
	}
	return add(b.reaches(n), b.Slack+1)
}

func (b *bucket) take(t time.Duration, n int) {
	if b.level(t) >= b.capacity {
		b.reset(t, b.level(t-b.Slack))
	}
	b.balance -= float64(n)
}

func (b *bucket) reserve(t time.Duration) time.Duration {
	owed := b.owes(t, 1)
	b.take(t, 1)
	if owed {
		return t
	}
	due := max(t, b.due(0))
	b.balance -= b.perNs * float64(b.Slack) // each wake-up may be late, and a full bucket loses that time
	return due
}

func (b *bucket) setRate(t time.Duration, rate float64) {
	switch {
	case b.Policy == Pacer && b.perNs > 0:
		b.reset(max(t, b.due(1)), 0) // the next call may be timed by either rate
	case b.Policy == SteppedBucket && b.perNs > 0:
		// The next tick may be timed by either rate, and the part of a token is lost.
		b.reset(add(max(t, b.since), nanoseconds(1/b.perNs)), math.Floor(b.level(t-b.Slack)))
	default:
		b.reset(t, b.level(t-b.Slack))
	}
	// Correct limiters differ on whether one that never refills has a burst to give.
	b.perNs = slowest(rate, b.Tolerance)
	if nanoseconds(b.capacity/b.perNs) == never {
		b.drain(t)
	}
}

func (b *bucket) drain(t time.Duration) { b.reset(t, min(b.level(t-b.Slack), 0)) }
