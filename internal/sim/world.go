package sim

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sched/simnet"
)

// Estimates of CPU time, from which a search of fixed size reckons its work.
const (
	goCost     = 1200 * time.Nanosecond
	settleCost = 150 * time.Nanosecond
	sleepCost  = 700 * time.Nanosecond
	// The scheduler counts operations such as a lock, and hand-overs.
	opCost, switchCost = 10 * time.Nanosecond, 150 * time.Nanosecond
)

// endOfTime keeps the bubble's clock, which starts in 2000, short of the overflow in 2262.
const endOfTime = 200 * 365 * 24 * time.Hour

// A World is the clock and the goroutines of one run. Its methods mirror those
// of contract.Run, which documents them.
type World struct {
	Options
	// OnJam lets go of held hooks, and reports whether there were any.
	OnJam func() bool

	scheduled bool
	stock     stock
	// counted is the part of spent that stands for the scheduler's counts.
	counted time.Duration

	// The watchdog reads these while the driver runs.
	steps, spent, slept, skipped, limit atomic.Int64
	closed, stirred, late, cut, exited  atomic.Bool
	panicked                            atomic.Pointer[Trouble]
	stalled                             atomic.Pointer[Ending]
}

// Step counts a step.
func (w *World) Step() {
	n := w.steps.Add(1)
	if w.scheduled {
		sched.Mark(n)
		if n == 1 {
			sched.SetSpinSteps(w.spinSteps())
		}
	}
}

// Steps returns how many steps have begun.
func (w *World) Steps() int64 { return w.steps.Load() }

// Spend adds to the work done, and shows that the run is getting somewhere.
func (w *World) Spend(cost time.Duration) {
	w.spend(cost)
	if w.scheduled && !w.late.Load() {
		sched.Rest()
	}
}

func (w *World) spend(cost time.Duration) {
	if spent, limit := w.spent.Add(int64(cost)), w.limit.Load(); limit == 0 || spent <= limit || w.late.Swap(true) {
		return
	}
	if w.scheduled {
		sched.Interrupt()
	} else {
		close(w.stock.overrun)
	}
}

// Work returns the estimate of work done. It grows whenever there is progress.
func (w *World) Work() time.Duration {
	return time.Duration(w.steps.Load())*w.StepCost + time.Duration(w.spent.Load())
}

// Stirred reports whether the driver has called Go, Settle or Sleep.
func (w *World) Stirred() bool { return w.stirred.Load() }

// Still reports whether the bubble can be rewound to what it was at the start. On the
// stock runtime, a timer that the code has armed does not show.
func (w *World) Still() bool {
	switch {
	case w.scheduled:
		w.count()
		return !w.Over() && sched.Alone()
	case w.Over() || w.closed.Load():
		return false
	}
	return !w.Stirred() && w.stalled.Load() == nil && time.Since(w.stock.start) == 0 && runtime.NumGoroutine() <= w.stock.goroutines
}

// Rewind resets a world that is [World.Still] for another run, with its Options as they are now.
func (w *World) Rewind() {
	w.stock.rewound.Add(int64(w.Work() + w.StepCost))
	for _, n := range [...]*atomic.Int64{&w.steps, &w.spent, &w.slept, &w.skipped} {
		n.Store(0)
	}
	w.stirred.Store(false)
	w.closed.Store(false)
	w.OnJam = nil
	w.limit.Store(int64(w.Limit))
	if w.scheduled {
		sched.SetSpinSteps(setUpSteps)
		simnet.Reset()
		sched.Restart(w.Schedule)
		w.counted = counted()
	} else {
		w.stock.goroutines = runtime.NumGoroutine()
	}
}

// Over reports whether no further step should begin.
func (w *World) Over() bool { return w.late.Load() || w.Crashed() }

// Crashed reports whether a panic has escaped the body or a function given to Go.
func (w *World) Crashed() bool { return w.panicked.Load() != nil }

// Cut reports whether a sleep was cut short, so that times no longer add up.
func (w *World) Cut() bool { return w.cut.Load() }

// Closed says that no goroutine should outlive the run.
func (w *World) Closed() { w.closed.Store(true) }

// IsClosed reports whether Closed has been called.
func (w *World) IsClosed() bool { return w.closed.Load() }

// Now returns the time since the run began. Only the run's goroutines may call it.
func (w *World) Now() time.Duration {
	if w.scheduled {
		return sched.Now() + time.Duration(w.skipped.Load())
	}
	return time.Since(w.stock.start) + time.Duration(w.skipped.Load())
}

// Reached returns the time that the driver has slept to, or is sleeping to.
func (w *World) Reached() time.Duration { return time.Duration(w.slept.Load() + w.skipped.Load()) }

// Skip adds d to the time, and leaves the sleeping for later.
func (w *World) Skip(d time.Duration) {
	w.skipped.Add(int64(min(max(d, 0), endOfTime-w.Reached())))
}

// Name names the calling goroutine, for the story of a schedule or of a deadlock.
func (w *World) Name(name string) {
	if w.scheduled {
		sched.Name(name)
	}
}

// Goroutines counts the run's goroutines.
func (w *World) Goroutines() int {
	if w.scheduled {
		all, _ := sched.Goroutines()
		return all
	}
	return len(w.members(snapshot()))
}

// Go calls f on a goroutine of the run.
func (w *World) Go(f func()) {
	w.markStirred()
	if w.skipped.Load() > 0 {
		w.Sleep(0)
	}
	w.Spend(goCost)
	go w.guard(f)
}

func (w *World) markStirred() {
	if !w.Stirred() {
		w.stirred.Store(true)
	}
}

// Settle returns when every other goroutine of the run is blocked.
func (w *World) Settle() { w.Sleep(0) }

// Sleep lets d pass, and settles.
func (w *World) Sleep(d time.Duration) {
	w.markStirred()
	cost := settleCost
	if d > 0 || w.skipped.Load() > 0 {
		w.Skip(d)
		d, cost = time.Duration(w.skipped.Swap(0)), cost+sleepCost
		w.slept.Add(int64(d))
	}
	w.Spend(cost)
	if w.scheduled {
		w.waitScheduled(max(d, 0))
	} else {
		w.waitStock(d)
	}
}
