package limitertest

import (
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
		f = &window{Target: t, burst: c.Burst}
	case Pacer:
		f = &bucket{Target: t, ledger: ledger{capacity: 1, balance: 1}}
	default:
		f = &bucket{Target: t, ledger: ledger{capacity: float64(c.Burst), balance: float64(c.Burst)}}
	}
	if f.setRate(0, c.Rate); t.StartsEmpty {
		f.drain(0)
	}
	return f
}

// A bucket is the floor of a token bucket, and with room for one token, of a
// pacer. It runs late by the target's Slack.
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
	if b.take(t, 1); owed {
		return t
	}
	due := max(t, b.due(0))
	b.balance -= b.perNs * float64(b.Slack) // each wake-up may be late, and a full bucket loses that time
	return due
}

func (b *bucket) setRate(t time.Duration, rate float64) {
	if b.Policy == Pacer && b.perNs > 0 {
		b.reset(max(t, b.due(1)), 0) // the next call may be timed by either rate
	} else {
		b.reset(t, b.level(t-b.Slack))
	}
	// Correct limiters differ on whether one that never refills has a burst to give.
	if b.perNs = slowest(rate, b.Tolerance); nanoseconds(b.capacity/b.perNs) == never {
		b.drain(t)
	}
}

func (b *bucket) drain(t time.Duration) { b.reset(t, min(b.level(t-b.Slack), 0)) }

// A window is the floor of a fixed window. Wherever its windows begin, the
// current one lies within the last length, so what was not used in that time is owed.
type window struct {
	*Target
	burst  int
	length time.Duration
	recent []request
	used   int
	// busy is when every Wait has been served. Each may take a whole window, and
	// nothing is owed until one more has passed, which is quiet.
	busy, quiet time.Duration
}

func (w *window) owes(t time.Duration, n int) bool { return w.when(n) <= t }

func (w *window) when(n int) time.Duration {
	at, used := w.quiet, w.used
	for _, r := range w.recent {
		if used+n <= w.burst {
			break
		}
		at, used = max(at, add(r.at, w.length)), used-r.n
	}
	if n > w.burst || w.length == never {
		return never
	}
	return at
}

func (w *window) take(t time.Duration, n int) {
	if t < w.busy {
		w.postpone(t)
		return
	}
	for len(w.recent) > 0 && add(w.recent[0].at, w.length) <= t {
		w.used -= w.recent[0].n
		w.recent = w.recent[1:]
	}
	w.recent, w.used = append(w.recent, request{at: t, n: n}), w.used+n
}

func (w *window) reserve(t time.Duration) time.Duration {
	if w.owes(t, 1) {
		w.take(t, 1)
		return t
	}
	w.postpone(t)
	return w.busy
}

func (w *window) postpone(t time.Duration) {
	w.busy = add(max(w.busy, t), w.length)
	w.quiet = add(w.busy, w.length)
}

func (w *window) setRate(t time.Duration, rate float64) {
	old := w.length
	w.length = add(nanoseconds(float64(w.burst)/slowest(rate, w.Tolerance)), w.Slack)
	if old > 0 {
		// The current window may keep either length.
		w.busy = add(max(w.busy, t), old)
		w.quiet = add(w.busy, w.length)
	}
}

func (w *window) drain(t time.Duration) { w.quiet = max(w.quiet, add(t, w.length)) }
