package search_test

import (
	"crypto/sha256"
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	_ "unsafe" // for go:linkname

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/racetest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

//go:linkname nanotime runtime.nanotime
func nanotime() int64

//go:linkname timeNow time.now
func timeNow() (sec int64, nsec int32, mono int64)

// State that belongs to the process.
var (
	epoch     = time.Now()
	neverStop = make(chan struct{})
	slot      = sync.OnceValue(func() chan int { return make(chan int, 1) })
	timers    = sync.Pool{New: func() any { return time.NewTimer(time.Hour) }}
	oneTimer  = time.NewTimer(time.Hour)
	group     sync.WaitGroup
	coarse    atomic.Int64
	echo      = make(chan int)

	startFlusher = sync.OnceValue(func() chan struct{} {
		flushed := make(chan struct{})
		go func() {
			for range time.Tick(time.Minute) {
				select {
				case flushed <- struct{}{}:
				default:
				}
			}
		}()
		return flushed
	})
	deriveKey = sync.OnceFunc(func() {
		var key [32]byte
		for start := sim.CPUTime(); sim.CPUTime()-start < 4*time.Second; {
			key = sha256.Sum256(key[:])
		}
	})
)

func init() {
	go func() {
		for {
			coarse.Store(time.Now().UnixNano())
			time.Sleep(100 * time.Millisecond)
		}
	}()
	go func() {
		for n := range echo {
			echo <- n
		}
	}()
}

// A cache stops its janitor once no one holds it.
type cache struct{ stop chan struct{} }

func newCache() *cache {
	c := &cache{make(chan struct{})}
	go func(stop chan struct{}) { <-stop }(c.stop)
	runtime.SetFinalizer(c, func(c *cache) { close(c.stop) })
	return c
}

// takes reports whether waiting took d of virtual time.
func takes(d time.Duration, wait func()) bool {
	start := time.Now()
	wait()
	return time.Since(start) == d
}

func TestTheProcesssOwnStateIsOrdinary(t *testing.T) {
	for name, works := range map[string]func(contract.Run) bool{
		"an epoch": func(contract.Run) bool { return time.Since(epoch) > 0 && time.Since(epoch) <= time.Hour },
		"a channel that is never closed": func(contract.Run) bool {
			return takes(time.Hour, func() {
				select {
				case <-neverStop:
				case <-time.After(time.Hour):
				}
			})
		},
		"a channel made at first use": func(contract.Run) bool { slot() <- 1; return <-slot() == 1 },
		"a WaitGroup": func(contract.Run) bool {
			return takes(time.Second, func() { group.Go(func() { time.Sleep(time.Second) }); group.Wait() })
		},
		"pooled timers": func(contract.Run) bool {
			timer := timers.Get().(*time.Timer)
			defer timers.Put(timer)
			return takes(time.Minute, func() { timer.Reset(time.Minute); <-timer.C })
		},
		"a timer from start-up": func(contract.Run) bool {
			return takes(time.Minute, func() { oneTimer.Reset(time.Minute); <-oneTimer.C })
		},
		"a goroutine started at first use": func(contract.Run) bool {
			flushed := startFlusher()
			return takes(time.Minute, func() { <-flushed })
		},
		"a server from start-up": func(contract.Run) bool { echo <- 7; return <-echo == 7 },
		"a coarse clock from start-up": func(r contract.Run) bool {
			r.Sleep(time.Hour)
			return time.Since(time.Unix(0, coarse.Load())).Abs() <= 100*time.Millisecond
		},
		"a finalizer": func(contract.Run) bool { return newCache() != nil },
		"linked clocks": func(r contract.Run) bool {
			before := nanotime()
			r.Sleep(time.Hour)
			sec, _, _ := timeNow()
			return nanotime()-before == int64(time.Hour) && sec == time.Now().Unix()
		},
		"slow work, once": func(contract.Run) bool { deriveKey(); return true },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if name == "slow work, once" {
				thorough.Only(t)
			}
			target := onePoke(func(r contract.Run) {
				r.Check(first, works(r), "it did not work in virtual time")
				r.Closed()
			})
			target.Shutdown = opPoke
			r := props.Search(t, target, brief)
			wantAllHeld(t, r)
			if r.Targets[0].Scenarios < 300 {
				t.Errorf("it played %d scenarios, want the usual thousand or so", r.Targets[0].Scenarios)
			}
		})
	}
}

var audit sync.Mutex

func TestALockThatACrashLeftHeldBlamesNoOtherScenario(t *testing.T) {
	t.Parallel()
	r := props.Search(t, toy(func(r contract.Run, n int) {
		audit.Lock()
		if n == 3 {
			panic("boom")
		}
		audit.Unlock()
		r.Pass(first)
	}), props.Effort(0.1))
	if broken := r.With(contract.Violated, contract.Inconclusive); len(broken) != 1 || broken[0].Invariant != "toy.no-crash" {
		t.Errorf("got %v, want the crash alone", broken)
	}
}

var pokes atomic.Int64

func TestWhatAFreshProcessCannotRepeatIsInconclusive(t *testing.T) {
	t.Parallel()
	r := props.Search(t, onePoke(func(r contract.Run) { r.Check(first, pokes.Add(1) != 500, "it wore out") }), props.Effort(0.1))
	if result := r.Result("toy.first"); result.Verdict != contract.Inconclusive || !strings.Contains(result.Reason, "it wore out") {
		t.Errorf("got %v, want it inconclusive, with what was seen", result)
	}
}

func TestStateThatOutlivesAScenarioIsNotTakenForChance(t *testing.T) {
	brokenIn := func(wanted func(plays int) bool) *report.Result {
		plays := 0
		target := toy(nil)
		target.Play = func(r contract.Run) {
			plays++
			r.Check(first, !wanted(plays), "it broke")
		}
		return props.Search(t, target, props.Effort(0.01)).Result(first.Name)
	}
	if got := brokenIn(func(plays int) bool { return plays > 1 }); got.Verdict != contract.Inconclusive || !strings.Contains(got.Reason, "outlive") {
		t.Errorf("broken in every play but the first: got %v, want it inconclusive, with the cause", got)
	}
	if got := brokenIn(func(plays int) bool { return plays == 1 }); got.Violation == nil || got.Violation.Reproduced != got.Violation.Replays {
		t.Errorf("broken in the first play alone: got %v, want a violation that always replays", got)
	}
}

func TestARaceThatOnlyALaterPlayHasIsStillAViolation(t *testing.T) {
	plays := 0
	target := racetest.Target{Name: "warm", Run: func() error {
		plays++
		var count atomic.Int64
		var wg sync.WaitGroup
		for range min(plays, 2) {
			wg.Go(func() { count.Store(count.Load() + 1) })
		}
		wg.Wait()
		if count.Load() < int64(min(plays, 2)) {
			return errors.New("an update was lost")
		}
		return nil
	}}
	const name = "race.returns-nil"
	if got := props.Search(t, target, props.Until(name)).Result(name); got.Violation == nil || got.Violation.Reproduced == 0 {
		t.Errorf("got %v, want a violation that replays", got)
	}
}
