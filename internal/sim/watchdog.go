package sim

import (
	"time"
)

const (
	tick = 3 * time.Millisecond
	// outsideWait is how long a run may wait for something that is not in its
	// bubble, such as a socket, and syscallWait how long for a system call.
	outsideWait = 2 * time.Second
	syscallWait = 30 * time.Second
	// overflowWait is the CPU time that endless recursion gets to crash by itself.
	overflowWait = 5 * time.Second
)

// A lull is a stretch of real time without progress.
type lull struct {
	work  time.Duration
	began time.Time
	cpu   time.Duration
}

func (w *World) newLull() lull { return lull{w.progress(), time.Now(), CPUTime()} }

// watch waits for a run in virtual time to end, and abandons it if it stalls.
// It judges by stacks and CPU time, so a loaded machine does not look like a stall.
func (w *World) watch(done <-chan Ending) (end Ending) {
	timer := time.NewTimer(tick)
	defer timer.Stop()
	select {
	case end = <-done:
		return end
	case <-timer.C:
	}
	first := w.newLull()
	defer func() { end.CPU = CPUTime() - first.cpu }()
	for current, jams, cpu := first, 0, first.cpu; ; {
		timer.Reset(tick)
		select {
		case end = <-done:
			return end
		case <-timer.C:
		}
		before := cpu
		cpu = CPUTime()
		if w.Limit > 0 && cpu-first.cpu > Slowdown*(40*time.Millisecond+20*w.progress()) {
			w.late.Store(true)
		}
		if w.progress() != current.work {
			current, jams = w.newLull(), 0
			continue
		}
		if cpu-before > tick/2 && cpu-current.cpu <= w.Patience {
			continue // it is computing, and reading its stack would only slow it down
		}
		all := snapshot()[1:]
		members := w.members(all)
		busy, waited := members.any(goroutine.busy), time.Since(current.began)
		if jams++; all.any(goroutine.busy) || members.any(goroutine.polling) || !members.any(goroutine.onMutex) {
			jams = 0
		}
		if members.any(goroutine.recursing) && cpu-current.cpu < overflowWait {
			time.Sleep(100 * tick) // a stack so deep is slow to read, and about to overflow
			continue
		}
		spin := busy && cpu-current.cpu > w.Patience
		stalled := spin || jams == 2 || !busy && waited > outsideWait || waited > syscallWait
		if stalled && len(members) > 0 && len(done) == 0 && w.progress() == current.work {
			w.abandoned.Store(true)
			return Ending{Stall: stallOf(members, spin)}
		}
		cpu = CPUTime()
	}
}

// What it takes to confirm a stall on the real clock.
const (
	// realSpans is how long a run is watched, as a multiple of its Span.
	realSpans = 9
	// A spin that merely waits for the clock to tick is over in microseconds.
	spinProof = 30 * time.Millisecond
	// A deadlock is certain sooner when no goroutine could be waiting for a timer.
	// If one could, it takes so many times the Span, which the timers were scaled to fit.
	deadlockProof      = 250 * time.Millisecond
	timedDeadlockSpans = 3
)

// watchReal follows a run on the real clock, and returns a Stall only for a spin
// or a deadlock that lasts.
func (w *World) watchReal(done <-chan Ending) (end Ending) {
	defer w.abandoned.Store(true)
	var (
		began              = time.Now()
		spinning, stuck    = w.newLull(), w.newLull()
		samples, busyCount int
	)
	for time.Since(began) < realSpans*w.Span {
		due := time.Now().Add(tick)
		time.Sleep(tick)
		if time.Since(began) > 2*w.Span {
			w.late.Store(true)
		}
		finished := len(done) > 0
		members := w.members(snapshot()[1:])
		// A snapshot waits for every thread, so it is late if any of them lacks a core.
		end.Lag = max(end.Lag, time.Since(due))
		busy, jammed := members.any(goroutine.busy), members.any(goroutine.onMutex)
		if jammed {
			w.contended.Store(true)
		}
		sleeping := members.any(goroutine.asleep)
		timed := members.any(goroutine.maybeOnTimer)
		if finished && !busy && (!jammed || sleeping && time.Since(began) > 2*w.Span || timed && w.LongTimers) {
			break
		}

		if samples++; busy {
			busyCount++
		}
		if w.progress() != spinning.work || busyCount*5 < samples*4 {
			spinning, samples, busyCount = w.newLull(), 0, 0
		}
		if burnt := CPUTime() - spinning.cpu; busy && samples >= 8 && burnt > spinProof && burnt > time.Since(spinning.began)/4 {
			return Ending{Stall: stallOf(members, true)}
		}

		if w.progress() != stuck.work || sleeping || timed && w.LongTimers || busy && !jammed {
			stuck = w.newLull()
		}
		if waited := time.Since(stuck.began); !busy && (waited > timedDeadlockSpans*w.Span || waited > deadlockProof && !timed) {
			return Ending{Stall: stallOf(members, false)}
		}
	}
	return end
}
