package sim

import (
	"runtime"
	"sync/atomic"
	"testing/synctest"
	"time"
)

// Estimates of CPU time, from which a search of fixed size reckons its work.
const (
	goCost     = 1500 * time.Nanosecond
	settleCost = 700 * time.Nanosecond
	sleepCost  = 1200 * time.Nanosecond
	pollCost   = 150 * time.Microsecond
)

const (
	// endOfTime keeps the bubble's clock, which starts in 2000, short of the
	// overflow in 2262.
	endOfTime = 200 * 365 * 24 * time.Hour
	// A run on the real clock that has slept for its Span sleeps at most realNap at a time.
	realNap = 10 * time.Millisecond
)

// A World is the clock and the goroutines of one run. Its methods mirror those
// of contract.Run, which documents them.
type World struct {
	Options
	// OnJam lets go of held hooks, and reports whether there were any.
	OnJam func() bool

	start   time.Time
	crowd   int // the process's goroutines, at the start
	alarm   *time.Timer
	racing  bool
	lineup  []func()
	giveUp  chan<- Ending
	overrun chan struct{}  // gets a value when the Limit is passed
	before  map[int64]bool // the goroutines that were there before a Real run

	// The watchdog reads these while the driver runs.
	bubble, steps, spent, slept, skipped atomic.Int64
	rewound                              atomic.Int64 // the work done before the last Rewind
	closed, returned, stirred            atomic.Bool
	late, overran, cut, abandoned        atomic.Bool
	panicked                             atomic.Pointer[Trouble]
	// contended says that a goroutine was seen waiting for a mutex, on the real clock.
	contended atomic.Bool
	// calls orders a finished call before the next poll, for the race detector.
	calls atomic.Int64
}

// Step counts a step. A racing one holds back its calls until the next Settle.
func (w *World) Step(racing bool) {
	w.steps.Add(1)
	w.racing = racing
}

// Steps returns how many steps have begun.
func (w *World) Steps() int64 { return w.steps.Load() }

// Spend adds to the work done.
func (w *World) Spend(cost time.Duration) {
	if spent := w.spent.Add(int64(cost)); w.Limit > 0 && spent > int64(w.Limit) && !w.overran.Swap(true) {
		w.late.Store(true)
		w.overrun <- struct{}{}
	}
}

// Work returns the estimate of work done. It grows whenever there is progress.
func (w *World) Work() time.Duration {
	return time.Duration(w.steps.Load())*w.StepCost + time.Duration(w.spent.Load())
}

// progress is like Work, but counts what came before a Rewind too.
func (w *World) progress() time.Duration { return time.Duration(w.rewound.Load()) + w.Work() }

// Stirred reports whether the driver has called Go, Settle or Sleep.
func (w *World) Stirred() bool { return w.stirred.Load() }

// Still reports whether the bubble is as it was at the start, as far as can be
// told: a timer that the code has armed does not show.
func (w *World) Still() bool {
	return w.Clock != Real && !w.Stirred() && !w.Over() && !w.closed.Load() && !w.abandoned.Load() &&
		time.Since(w.start) == 0 && runtime.NumGoroutine() <= w.crowd
}

// Rewind makes a world that is [World.Still] a new one.
func (w *World) Rewind() {
	w.rewound.Add(int64(w.Work() + w.StepCost))
	w.steps.Store(0)
	w.spent.Store(0)
	w.skipped.Store(0)
	w.OnJam, w.racing, w.crowd = nil, false, runtime.NumGoroutine()
}

// Over reports whether no further step should begin.
func (w *World) Over() bool { return w.late.Load() || w.panicked.Load() != nil }

// Cut reports whether a sleep was cut short, so that times no longer add up.
func (w *World) Cut() bool { return w.cut.Load() }

// Contended reports whether a run on the real clock had a wait for a mutex.
func (w *World) Contended() bool { return w.contended.Load() }

// Closed says that no goroutine should outlive the run.
func (w *World) Closed() { w.closed.Store(true) }

// IsClosed reports whether Closed has been called.
func (w *World) IsClosed() bool { return w.closed.Load() }

// Now returns the time since the run began. Only the run's goroutines may call it.
func (w *World) Now() time.Duration { return time.Since(w.start) + time.Duration(w.skipped.Load()) }

// Reached returns the time that the driver has slept to, or is sleeping to.
func (w *World) Reached() time.Duration { return time.Duration(w.slept.Load() + w.skipped.Load()) }

// Skip adds d to the time, and leaves the sleeping for later.
func (w *World) Skip(d time.Duration) {
	w.skipped.Add(int64(min(max(d, 0), endOfTime-w.Reached())))
}

func (w *World) catchUp() {
	if !w.Stirred() {
		w.stirred.Store(true)
	}
	if w.skipped.Load() > 0 {
		w.Sleep(0)
	}
}

// Go calls f on a goroutine of the run.
func (w *World) Go(f func()) {
	w.catchUp()
	w.Spend(goCost)
	if w.racing {
		w.lineup = append(w.lineup, f)
		return
	}
	go w.call(f)
}

func (w *World) call(f func()) {
	defer w.calls.Add(1)
	growStack(0)
	w.guard(f)
}

// growStack has a new goroutine's stack doubled while it is empty. Most calls into
// a target need that much, and copying a stack costs more with every frame on it.
//
//go:noinline
func growStack(i int) byte {
	var room [1200]byte
	return room[i]
}

// Settle returns when every other goroutine of the run is blocked.
func (w *World) Settle() {
	w.catchUp()
	w.startRace()
	w.Spend(settleCost)
	if w.Clock == Fast {
		synctest.Wait()
	} else {
		w.poll()
	}
	if w.abandoned.Load() {
		select {}
	}
}

// Sleep lets d pass, and settles.
func (w *World) Sleep(d time.Duration) {
	w.Skip(d)
	d = time.Duration(w.skipped.Swap(0))
	if w.Clock != Fast || len(w.lineup) > 0 {
		w.Settle()
	}
	slept := time.Duration(w.slept.Add(int64(d))) - d
	w.Spend(sleepCost)
	switch w.Clock {
	case Fast:
		w.doze(d)
	case Careful:
		w.sleepInStages(d)
	case Real:
		time.Sleep(min(d, max(w.Span-slept, realNap)))
	}
	w.Settle()
}

// doze sleeps, unless the target's work in that time passes the Limit.
func (w *World) doze(d time.Duration) {
	if w.overrun == nil || d == 0 {
		time.Sleep(d)
		return
	}
	if w.alarm == nil {
		w.alarm = time.NewTimer(d)
	} else {
		w.alarm.Reset(d)
	}
	select {
	case <-w.alarm.C:
	case <-w.overrun:
		w.cut.Store(true)
		w.overrun <- struct{}{} // for the next
	}
}

// Linger gives a spin on the real clock time to show, before recovery ends it.
func (w *World) Linger() {
	if w.Clock == Real {
		time.Sleep(4 * spinProof)
	}
}

// sleepInStages shows progress as time passes. A target with a fast ticker can
// take minutes over a virtual month, which must not be mistaken for a spin. Each
// stage is as long as all before it, so it costs no more than they did.
func (w *World) sleepInStages(d time.Duration) {
	for stage := time.Microsecond; d > 0; stage *= 2 {
		if w.late.Load() {
			w.cut.Store(true)
			return
		}
		stage = min(stage, d)
		time.Sleep(stage)
		d -= stage
		w.Spend(1)
	}
}

// poll settles by reading stacks until none of the run's goroutines is busy.
func (w *World) poll() {
	const patience = 30 // polls before a busy goroutine is taken to be waiting for a hook
	w.Spend(pollCost)
	defer w.calls.Load()
	for polls := 1; !w.abandoned.Load(); polls++ {
		w.pause(polls)
		all := snapshot()[1:] // the first is the caller
		members := w.members(all)
		switch jammed := members.any(goroutine.onMutex); {
		case members.any(goroutine.busy):
			if polls%patience == 0 {
				w.unjam()
			}
		case !jammed:
			return
		case w.Clock == Careful && all.any(goroutine.busy) && polls < patience:
			// The holder may be outside the bubble, and about to let go.
		case w.unjam():
			polls = 0
		case w.Clock == Real:
			w.contended.Store(true)
			return
		default:
			w.giveUp <- Ending{Stall: stallOf(members, false)}
			select {}
		}
	}
}

// pause spaces the polls out, as each of them stops the world.
func (w *World) pause(polls int) {
	if w.Clock == Real {
		time.Sleep(min(time.Duration(polls)*100*time.Microsecond, 5*time.Millisecond))
		return
	}
	for range min(polls*polls, 10_000) {
		runtime.Gosched()
	}
}

func (w *World) unjam() bool {
	w.calls.Load()
	return w.OnJam != nil && w.OnJam()
}
