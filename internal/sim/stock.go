package sim

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// stock is the state of a run on Go's own runtime.
type stock struct {
	start      time.Time
	goroutines int // the process's goroutines, at the start
	alarm      *time.Timer
	overrun    chan struct{} // closed when the Limit is passed

	bubble   atomic.Int64
	rewound  atomic.Int64 // the work done before the last Rewind
	returned atomic.Bool
}

const (
	stockTick = 3 * time.Millisecond
	// stockPatience is the CPU time without progress after which a run is given up.
	stockPatience = 150 * time.Millisecond
)

func (w *World) runStock(t *testing.T, body func()) Ending {
	done := make(chan Ending, 1)
	go func() {
		defer func() { done <- w.stockEnding(recover()) }()
		synctest.Test(t, func(*testing.T) {
			s := &w.stock
			s.bubble.Store(self().bubble)
			s.start, s.goroutines, s.overrun = time.Now(), runtime.NumGoroutine()+1, make(chan struct{})
			var driver sync.WaitGroup // package testing must not see a Goexit
			driver.Go(func() { w.drive(body) })
			driver.Wait()
			s.returned.Store(true)
			if w.closed.Load() {
				w.waitStock(shutdownGrace)
			}
		})
	}()
	return w.watchStock(done)
}

// stockEnding interprets the panic with which synctest reports blocked goroutines.
// It names none of them, but they are still there to be looked at.
func (w *World) stockEnding(v any) Ending {
	switch {
	case v == nil:
		return Ending{}
	case !strings.HasPrefix(fmt.Sprint(v), "deadlock:"):
		panic(v)
	case !w.stock.returned.Load():
		trouble := Trouble{Message: "a call is blocked, and nothing is left to wake it", Stacks: render(w.members(snapshot()))}
		return Ending{Deadlock: &Deadlock{Trouble: trouble, Step: w.Steps(), Since: w.Reached()}}
	case !w.closed.Load():
		return Ending{Leak: &Trouble{}}
	}
	left := w.members(snapshot())
	return Ending{Leak: &Trouble{Message: leaked(len(left)), Stacks: render(left)}}
}

// waitStock sleeps, unless the target's work in that time passes the Limit.
func (w *World) waitStock(d time.Duration) {
	if s := &w.stock; d > 0 {
		if s.alarm == nil {
			s.alarm = time.NewTimer(d)
		} else {
			s.alarm.Reset(d)
		}
		select {
		case <-s.alarm.C:
		case <-s.overrun:
			w.cut.Store(true)
		}
	}
	synctest.Wait()
	if w.stalled.Load() != nil {
		select {}
	}
}

// members returns the goroutines that belong to the run.
func (w *World) members(all goroutines) goroutines {
	bubble := w.stock.bubble.Load()
	return slices.DeleteFunc(slices.Clone(all), func(g goroutine) bool {
		return g.bubble != bubble || bubble == 0 || strings.Contains(g.text, "sim.(*World).stockEnding")
	})
}

// watchStock waits for a run to end, and abandons it if virtual time has stopped. It
// judges by stacks and CPU time, so a loaded machine does not look like a stall.
func (w *World) watchStock(done <-chan Ending) Ending {
	timer := time.NewTimer(stockTick)
	defer timer.Stop()
	progress := func() int64 { return w.stock.rewound.Load() + int64(w.Work()) }
	var first, current quietPeriod
	for jams := 0; ; timer.Reset(stockTick << min(time.Since(current.began)/stockPatience, 5)) {
		select {
		case end := <-done:
			return end
		case <-timer.C:
		}
		if first.began.IsZero() {
			first = newQuietPeriod(0)
		}
		if current.began.IsZero() || progress() != current.progress {
			current, jams = newQuietPeriod(progress()), 0
			w.checkPace(current.cpu - first.cpu)
			continue
		}
		members := w.members(snapshot())
		busy, jammed := members.filter(goroutine.busy), members.filter(goroutine.onMutex)
		jams++
		if len(busy) > 0 || len(jammed) == 0 {
			jams = 0
		}
		waited, cpuUsed := time.Since(current.began), (CPUTime()-current.cpu)/Slowdown
		stall := &Stall{Stacks: render(slices.Concat(busy, jammed, members)), Lost: waited}
		switch {
		case len(members) == 0 || len(done) > 0 || progress() != current.progress:
			continue
		case len(busy) > 0 && cpuUsed > w.patience(stockPatience, slices.ContainsFunc(busy, goroutine.inOnce)):
			stall.Spin, stall.Why = true, "a goroutine stays busy "+busy.place()
		case jams == 3:
			stall.Why = "a goroutine waits for a lock " + jammed.place()
		case len(busy) == 0 && waited > outsideWait, waited > syscallWait && cpuUsed < waited/50:
			stall.Why = "a goroutine waits for the world outside " + slices.Concat(members.filter(goroutine.onIO), busy, members).place()
		default:
			continue
		}
		stall.Why += ", which stops virtual time on the stock runtime"
		end := Ending{Stall: stall, Spinning: stall.Spin}
		w.stalled.Store(&end)
		return end
	}
}
