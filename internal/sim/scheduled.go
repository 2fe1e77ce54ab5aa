package sim

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sched/simnet"
)

// A spin is so many operations that other goroutines can observe, with no step of the
// scenario in between, no call of a hook, and no timer waited for. Before the first
// step the target is being built, which may take far more.
const spinSteps, hastySteps, setUpSteps = 2_000_000, 300_000, 40_000_000

func (w *World) spinSteps() int64 {
	if w.Hasty {
		return hastySteps
	}
	return spinSteps
}

// runMu is held for a run, as the process has one bubble.
var runMu sync.Mutex

func (w *World) runScheduled(body func()) Ending {
	runMu.Lock()
	defer runMu.Unlock()
	watch(w)
	simnet.Reset()
	var ended time.Duration
	result := sched.Run(w.Schedule, sched.Options{Trace: w.Trace, MaxDelay: w.MaxDelay, SpinSteps: setUpSteps}, func() {
		w.counted = counted()
		w.drive(body)
		ended = sched.Now()
		w.waitForLeftovers()
	})
	watch(nil)
	if result.End != sched.Returned {
		w.count()
	}

	// Whoever stopped in the middle of writing to a map has left it unusable.
	end := Ending{Spoiled: slices.ContainsFunc(result.Left, func(g sched.Goroutine) bool { return g.Op == sched.OpMapWrite })}
	switch left := leftovers(result.Left); result.End {
	case sched.Returned:
		end.Deadlock = w.lockedForGood(left, ended)
		if end.Deadlock == nil && len(left) > 0 {
			end.Leak = w.leak(left)
		}
	case sched.Blocked, sched.Ticking:
		end.Deadlock = w.blockedForGood(left)
	case sched.Spun:
		message := fmt.Sprintf("%s goes round and round at %s, and gets nowhere", who(left.find(result.Culprit).Actor), where(left.find(result.Culprit).Place))
		end.Spin = &Trouble{Message: message, Stacks: w.stacks(left, result.Culprit)}
	case sched.Panicked:
		end.Panic = &Trouble{fmt.Sprint("panic: ", result.Value), w.stacks(nil, result.Culprit), where(left.find(result.Culprit).Place)}
	case sched.Fatal:
		end.Panic = &Trouble{fmt.Sprint("fatal error: ", result.Value), w.stacks(nil, result.Culprit), where(left.find(result.Culprit).Place)}
	case sched.Tainted:
		end.Spoiled, end.Stall = true, &Stall{Tainted: true, Why: left.describe(onLock) + ", which an earlier scenario left locked"}
	case sched.Abandoned:
		end = w.abandoned(left)
	}
	if end.Panic != nil {
		end.PanicAt = w.Now()
	}
	if what, stack := simnet.Missed(); what != "" {
		stack = Tidy(stack)
		end.Missed = &Stall{Stacks: stack, Why: fmt.Sprintf("at %s it %s; the machine's network is out of reach, so serve it from the adapter", Site(stack), what)}
	}
	end.Pauses = sched.Pauses()
	if w.Trace {
		end.Story = story(sched.Events())
	}
	return end
}

// counted returns the work that the scheduler has counted in this run.
func counted() time.Duration {
	steps, switches := sched.Counts()
	return time.Duration(steps)*opCost + time.Duration(switches)*switchCost
}

// count adds what the scheduler has counted since the last call to the work done.
func (w *World) count() {
	if cost := counted(); cost != w.counted {
		w.spend(cost - w.counted)
		w.counted = cost
	}
}

func (w *World) waitScheduled(d time.Duration) {
	if w.OnJam != nil && d > 0 {
		w.waitScheduled(0)
	}
	for until := sched.Now() + d; ; {
		if w.late.Load() && until > sched.Now() {
			w.cut.Store(true)
			until = 0
		}
		wake := sched.Wait(until)
		w.count()
		// Whoever waits for a lock, or in a loop, may be waiting for a hook of ours.
		_, jammed := sched.Goroutines()
		if (wake == sched.Busy || wake == sched.Settled && jammed > 0) && w.OnJam != nil && w.OnJam() {
			sched.Rest()
		} else if wake == sched.Settled {
			return
		}
	}
}

// waitForLeftovers gives the goroutines that the body has left time to end, or to get their locks.
func (w *World) waitForLeftovers() {
	w.OnJam = nil // it may be all that keeps the target from its finalizer
	if sched.Alone() {
		return
	}
	w.waitScheduled(0)
	for i, grace := range [...]time.Duration{shutdownGrace, 12 * shutdownGrace} {
		if _, jammed := sched.Goroutines(); jammed > 0 || i == 0 && w.closed.Load() {
			w.waitScheduled(grace)
		}
	}
}

// finalized remembers, by where they were started, which goroutines end once the
// target is garbage. It needs runMu.
var finalized = map[string]bool{}

func (w *World) leak(left leftovers) *Trouble {
	if !w.closed.Load() {
		return &Trouble{}
	}
	var places []string
	for _, g := range left {
		places = append(places, where(g.Born))
	}
	slices.Sort(places)
	born := strings.Join(slices.Compact(places), ", ")
	ends, known := finalized[born]
	if !known {
		runFinalizers()
		ends = sched.Lingering() == 0
		finalized[born] = ends
	}
	if ends {
		return nil
	}
	return &Trouble{leaked(len(left)) + "; started at " + born, w.stacks(left, 0), born}
}

// runFinalizers returns when the finalizers of all garbage have run. They run in no order, so
// it takes a later round to be sure of an earlier one. Clean-ups have threads of their own.
func runFinalizers() {
	for range 3 {
		done := make(chan struct{}, 2)
		garbage := new([32]byte)
		runtime.SetFinalizer(garbage, func(*[32]byte) { done <- struct{}{} })
		runtime.AddCleanup(new([32]byte), func(done chan struct{}) { done <- struct{}{} }, done)
		runtime.GC()
		for range 2 {
			select {
			case <-done:
			case <-time.After(outsideWait): // one of the target's is blocked
			}
		}
	}
}

// stacks returns the stacks of some goroutines of a traced run, led by the one whose ID is first.
func (w *World) stacks(of leftovers, first uint64) string {
	if !w.Trace {
		return ""
	}
	var lead, rest goroutines
	for _, g := range snapshot() {
		if uint64(g.id) == first {
			lead = append(lead, g)
		} else if of.find(uint64(g.id)).ID != 0 {
			rest = append(rest, g)
		}
	}
	return render(append(lead, rest...))
}
