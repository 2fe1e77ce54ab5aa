package limitertest

import "time"

// A window is the floor of a fixed or a sliding window: the burst, less its tally, is owed.
type window struct {
	*Target
	tally
	burst  int
	length time.Duration
	// busy is when every Wait has been served. Each may take until all before it is
	// forgotten, and nothing is owed until the last is forgotten too, which is quiet.
	busy, quiet time.Duration
}

// A tally is the most that admissions can still count for, in windows of some length.
type tally interface {
	count(t, length time.Duration, n int)
	// within reports whether they count for no more than room at t.
	within(t, length time.Duration, room int) bool
	// falls returns the first time at which they do.
	falls(length time.Duration, room int) time.Duration
	// memory returns how long one counts at all.
	memory(length time.Duration) time.Duration
}

func (w *window) owes(t time.Duration, n int) bool {
	return n <= w.burst && w.length != never && t >= w.quiet && w.within(t, w.length, w.burst-n)
}

func (w *window) when(n int) time.Duration {
	if n > w.burst || w.length == never {
		return never
	}
	return max(w.quiet, w.falls(w.length, w.burst-n))
}

func (w *window) take(t time.Duration, n int) {
	if t < w.busy {
		w.postpone(t, w.length)
		return
	}
	w.count(t, w.length, n)
}

func (w *window) reserve(t time.Duration) time.Duration {
	if w.owes(t, 1) {
		w.take(t, 1)
		return t
	}
	w.postpone(t, w.length)
	return w.busy
}

func (w *window) postpone(t, length time.Duration) {
	w.busy = add(max(w.busy, t), w.memory(length))
	w.quiet = add(w.busy, w.memory(w.length))
}

func (w *window) setRate(t time.Duration, rate float64) {
	old := w.length
	w.length = add(nanoseconds(float64(w.burst)/slowest(rate, w.Tolerance)), w.Slack)
	if old > 0 {
		w.postpone(t, old) // the current window may keep either length
	}
}

func (w *window) drain(t time.Duration) { w.quiet = max(w.quiet, add(t, w.memory(w.length))) }

// An exactTally is the tally of a fixed window. Wherever its windows begin, the current one
// lies within the last length.
type exactTally struct {
	recent []admission
	used   int
}

type admission struct {
	at time.Duration
	n  int
}

func (e *exactTally) count(t, length time.Duration, n int) {
	for len(e.recent) > 0 && add(e.recent[0].at, length) <= t {
		e.used -= e.recent[0].n
		e.recent = e.recent[1:]
	}
	e.recent, e.used = append(e.recent, admission{t, n}), e.used+n
}

func (e *exactTally) within(t, length time.Duration, room int) bool {
	return e.falls(length, room) <= t
}

func (e *exactTally) falls(length time.Duration, room int) (at time.Duration) {
	used := e.used
	for _, a := range e.recent {
		if used <= room {
			break
		}
		at, used = max(at, add(a.at, length)), used-a.n
	}
	return at
}

func (*exactTally) memory(length time.Duration) time.Duration { return length }
