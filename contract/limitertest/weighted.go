package limitertest

import (
	"slices"
	"time"
)

// slicesPerWindow bounds the work of a weightedTally. Admissions in one slice all count
// as late as the last of them, which can only make less owed.
const slicesPerWindow = 32

// A weightedTally is the tally of a sliding window. It counts the current fixed window in full,
// and the one before by the part that is still in view. It does not know where the windows
// begin, so it takes the worst place. An exact log never counts for more than that.
type weightedTally struct {
	recent []admission
	used   int
	// opened is when the last slice began.
	opened time.Duration
}

func (w *weightedTally) count(t, length time.Duration, n int) {
	forgotten := 0
	for ; forgotten < len(w.recent) && t-w.recent[forgotten].at >= w.memory(length); forgotten++ {
		w.used -= w.recent[forgotten].n
	}
	w.recent, w.used = slices.Delete(w.recent, 0, forgotten), w.used+n
	if last := len(w.recent) - 1; last >= 0 && t-w.opened <= length/slicesPerWindow {
		w.recent[last] = admission{t, w.recent[last].n + n}
		return
	}
	w.recent, w.opened = append(w.recent, admission{t, n}), t
}

// The count is highest where the current window or the one before begins with an
// admission, so only those places are tried.
func (w *weightedTally) within(t, length time.Duration, room int) bool {
	if w.used <= room {
		return true
	}
	for _, behind := range []time.Duration{0, length} {
		current, both := sweep{rest: w.recent, now: t}, sweep{rest: w.recent, now: t}
		for _, a := range slices.Backward(w.recent) {
			age := t - a.at - behind // of the current window
			if age < 0 || age >= length {
				continue
			}
			full := current.upTo(age)
			part := float64(both.upTo(add(age, length))-full) * float64(length-age) / float64(length)
			if part > float64(room-full) {
				return false
			}
		}
	}
	return true
}

func (w *weightedTally) falls(length time.Duration, room int) time.Duration {
	if w.used <= room {
		return 0
	}
	early := w.recent[len(w.recent)-1].at
	late := add(early, w.memory(length))
	for early < late {
		if middle := early + (late-early)/2; w.within(middle, length, room) {
			late = middle
		} else {
			early = middle + 1
		}
	}
	return late
}

func (*weightedTally) memory(length time.Duration) time.Duration { return add(length, length) }

// A sweep adds up admissions from the youngest, for ages that never fall.
type sweep struct {
	rest []admission
	now  time.Duration
	sum  int
}

func (s *sweep) upTo(age time.Duration) int {
	for last := len(s.rest) - 1; last >= 0 && s.now-s.rest[last].at <= age; last-- {
		s.rest, s.sum = s.rest[:last], s.sum+s.rest[last].n
	}
	return s.sum
}
