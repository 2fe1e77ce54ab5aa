// Package sim runs a function in virtual time and survives whatever it does,
// short of ending the process. It knows nothing of scenarios or invariants.
//
// Virtual time is a testing/synctest bubble, whose clock moves only when every
// goroutine in it is blocked on something that the bubble owns. A spin or a wait
// for a mutex therefore stops the clock, and a watchdog outside has to notice.
package sim

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A Clock is a way to pass time and to tell that everything has settled.
type Clock int

const (
	// Fast is virtual time, settled by synctest.Wait.
	Fast Clock = iota
	// Careful is virtual time, settled by reading stacks. It is some ten times
	// slower, and in return sees a wait for a mutex in time to resolve it, and
	// tells a busy ticker from a spin.
	Careful
	// Real is the machine's clock. It serves only to confirm a [Stall].
	Real
)

// Options says how to run.
type Options struct {
	Clock Clock
	// StepCost is the work that each [World.Step] stands for.
	StepCost time.Duration
	// Patience is the CPU time without progress that counts as a spin.
	Patience time.Duration
	// Limit, if set, cuts a run short once it has done this much work, even in the
	// middle of a sleep, or has used far more CPU than its work explains.
	Limit time.Duration
	// LongTimers says that the code may hold timers that outlast any wait on the
	// real clock, so nothing is confirmed while a goroutine could be on one.
	LongTimers bool
	// Span is how long a run on the real clock may sleep in all.
	Span time.Duration
}

// An Ending says what, if anything, went wrong with a run as a whole.
type Ending struct {
	// Panic is the first that escaped the body or a function given to [World.Go].
	Panic *Trouble
	// Deadlock is set if the body was blocked with nothing left to wake it.
	Deadlock *Trouble
	// Leak is set if goroutines remained after the body.
	Leak *Trouble
	// Stall is set if the run was abandoned. Its goroutines are still there.
	Stall *Stall
	// CPU is the processor time used, if the run lasted long enough to measure.
	CPU time.Duration
	// Lag is the longest that a run on the real clock was seen to wait for a core.
	Lag time.Duration
}

// Trouble is a message with the stacks that explain it.
type Trouble struct{ Message, Stacks string }

// A Stall is a run that stopped making progress. In virtual time that is no
// proof of a fault: correct code may hold a mutex across a timer.
type Stall struct {
	// Spin says that it burns CPU. Otherwise it is blocked.
	Spin bool
	// Where names the functions that are stuck, to tell one stall from another.
	Where  string
	Stacks string
}

// shutdownGrace is the virtual time that goroutines get to end after the body.
const shutdownGrace = 5 * time.Minute

// Run calls body as the driver of w, which must be new, and watches over it.
func Run(t *testing.T, w *World, body func()) Ending {
	done := make(chan Ending, 2)
	w.giveUp = done
	if w.Clock == Real {
		w.before = ids(snapshot())
		go func() {
			defer func() { done <- Ending{} }()
			w.drive(body)
		}()
		return w.watchReal(done)
	}
	go func() {
		defer func() { done <- w.ending(recover()) }()
		synctest.Test(t, func(*testing.T) {
			growStack(0)
			w.bubble.Store(self().bubble)
			w.drive(body)
			w.returned.Store(true)
			if w.closed.Load() {
				w.Sleep(shutdownGrace)
			}
		})
	}()
	end := w.watch(done)
	end.Panic = w.panicked.Load()
	return end
}

func (w *World) drive(body func()) {
	w.start, w.crowd = time.Now(), runtime.NumGoroutine()
	if w.Limit > 0 {
		w.overrun = make(chan struct{}, 1)
	}
	w.guard(body)
}

// guard calls f and records a panic that escapes it.
func (w *World) guard(f func()) {
	defer func() {
		if v := recover(); v != nil {
			w.panicked.CompareAndSwap(nil, &Trouble{fmt.Sprint("panic: ", v), Tidy(string(debug.Stack()))})
		}
	}()
	f()
}

// ending interprets the panic with which synctest reports blocked goroutines.
// It names none of them, but they are still there to be looked at.
func (w *World) ending(v any) Ending {
	switch {
	case v == nil:
		return Ending{}
	case !strings.HasPrefix(fmt.Sprint(v), "deadlock:"):
		panic(v)
	case !w.returned.Load():
		return Ending{Deadlock: &Trouble{"a call is blocked, and nothing is left to wake it", render(w.members(snapshot()))}}
	case !w.closed.Load():
		return Ending{Leak: &Trouble{}}
	}
	left := w.members(snapshot())
	return Ending{Leak: &Trouble{fmt.Sprintf("%d goroutine(s) still there %v minutes after shutdown, want none", len(left), shutdownGrace.Minutes()), render(left)}}
}
