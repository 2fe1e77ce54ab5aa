// Package sim runs a function in virtual time and survives whatever it does,
// short of ending the process. It knows nothing of scenarios or invariants.
//
// With the runtime of package sched, a run follows a schedule, and a deadlock or a
// spin is decided. On the stock runtime it is a testing/synctest bubble, whose clock
// a spin or a wait for a mutex stops; all that can be said then is that it stalled.
package sim

import (
	"fmt"
	"runtime/debug"
	"testing"
	"time"

	"github.com/shakedown/shakedown/internal/sched"
)

// Options says how to run.
type Options struct {
	Schedule sched.Schedule
	// MaxDelay, if positive, lets a timer that is no further away fire while a
	// goroutine could still run.
	MaxDelay time.Duration
	// StepCost is the work that each [World.Step] stands for.
	StepCost time.Duration
	// Limit, if set, cuts a run short once it has done this much work, even in the
	// middle of a sleep, or has used far more CPU than its work explains.
	Limit time.Duration
	// Hasty calls a loop a spin much sooner. It is for when a spin has been found already.
	Hasty bool
	// Trace keeps stacks, and the story of the schedule.
	Trace bool
}

// An Ending says what, if anything, went wrong with a run as a whole.
type Ending struct {
	// Panic is the first panic that escaped a goroutine, or a fatal error.
	Panic *Trouble
	// PanicAt is when that was, if it ended a scheduled run.
	PanicAt  time.Duration
	Deadlock *Deadlock
	Spin     *Trouble
	// Leak is set if goroutines remained after the body. It has a message only if
	// the run was closed.
	Leak *Trouble
	// Stall is set if the run was given up with nothing decided.
	Stall *Stall
	// Missed is set if the run looked for something on the machine's network. Whatever
	// went wrong may follow from that.
	Missed *Stall
	// Spinning says that a goroutine was left burning CPU, and Spoiled that the
	// process is unfit for another run in some other way.
	Spinning, Spoiled bool
	// Exited says that runtime.Goexit ended the body, or a function given to [World.Go].
	Exited bool
	// Pauses holds the pauses that the schedule made. It is nil if they are not known.
	Pauses []sched.Pause
	// Story tells what happened around the pauses, in a traced run.
	Story []Line
}

// Trouble is a message with the stacks that explain it, and for a panic or a leak, its lines.
type Trouble struct{ Message, Stacks, Site string }

// A Deadlock is goroutines that wait for good.
type Deadlock struct {
	Trouble
	// The first of them has waited since this step, and this time.
	Step  int64
	Since time.Duration
	// Open says that a lock's holder waits for a channel or the like, so that a body
	// which ended early may be the cause.
	Open bool
}

// A Stall is a run that could not be followed to its end.
type Stall struct {
	// Why says what stood in the way, and where.
	Why    string
	Stacks string
	// Spin says that it burns CPU, on the stock runtime.
	Spin bool
	// Tainted says that the cause is what an earlier run left in the process.
	Tainted bool
	// Lost is roughly the time that it took to notice.
	Lost time.Duration
}

// shutdownGrace is the virtual time that goroutines get to end after the body.
const shutdownGrace = 5 * time.Minute

// Run calls body as the driver of w, which must be new, and watches over it.
func Run(t *testing.T, w *World, body func()) (end Ending) {
	w.limit.Store(int64(w.Limit))
	if w.scheduled = sched.On(); w.scheduled {
		end = w.runScheduled(body)
	} else {
		end = w.runStock(t, body)
	}
	end.Exited = w.exited.Load()
	if first := w.panicked.Load(); first != nil {
		end.Panic = first
	}
	return end
}

// drive calls the body. A body that runtime.Goexit ends has judged nothing, so it counts as a crash.
func (w *World) drive(body func()) {
	returned := false
	defer func() {
		if !returned {
			stacks := Tidy(string(debug.Stack()))
			w.panicked.CompareAndSwap(nil, &Trouble{"it ended the calling goroutine, by runtime.Goexit", stacks, Site(stacks)})
		}
	}()
	w.guard(body)
	returned = true
}

// guard calls f and records a panic that escapes it.
func (w *World) guard(f func()) {
	returned := false
	defer func() {
		if v := recover(); v != nil {
			stacks := Tidy(string(debug.Stack()))
			w.panicked.CompareAndSwap(nil, &Trouble{fmt.Sprint("panic: ", v), stacks, Site(stacks)})
		} else if !returned {
			w.exited.Store(true)
		}
	}()
	f()
	returned = true
}

func leaked(goroutines int) string {
	return fmt.Sprintf("%d goroutine(s) still there %v minutes after shutdown, want none", goroutines, shutdownGrace.Minutes())
}
