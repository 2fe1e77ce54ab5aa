package sim_test

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shakedown/shakedown/internal/repotest/scheduled"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sim"
)

func TestWhatWouldEndTheProcessEndsOnlyTheRun(t *testing.T) {
	scheduled.Run(t, func() {
		for message, crash := range map[string]func(){
			"panic: on purpose":                           func() { panic("on purpose") },
			"fatal error: sync: unlock of unlocked mutex": func() { new(sync.Mutex).Unlock() },
		} {
			end := run(t, func(w *sim.World) {
				time.AfterFunc(time.Minute, crash)
				w.Sleep(time.Hour)
			})
			wantEnding(t, end, "panic")
			wantText(t, end.Panic.Site, "scheduled_test.go:")
			if end.Panic.Message != message || end.PanicAt != time.Minute {
				t.Errorf("got %q at %v, want %q at 1m", end.Panic.Message, end.PanicAt, message)
			}
			wantEnding(t, run(t, func(w *sim.World) { w.Sleep(time.Hour) }), "")
		}
	})
}

func TestADeadlockNamesWhoWaitsAndWhoHolds(t *testing.T) {
	scheduled.Run(t, func() {
		var took, waits string
		lockBoth := func(w *sim.World, name string, first, second *sync.Mutex) {
			w.Go(func() {
				w.Name(name)
				took = nextLine()
				first.Lock()
				time.Sleep(time.Second)
				waits = nextLine()
				second.Lock()
			})
			w.Sleep(time.Millisecond)
		}
		end := run(t, func(w *sim.World) {
			var a, b sync.Mutex
			lockBoth(w, "reader", &a, &b)
			lockBoth(w, "writer", &b, &a)
			w.Sleep(time.Minute)
		})
		wantEnding(t, end, "deadlock")
		wantText(t, end.Deadlock.Message,
			"reader waits at "+waits+" for a lock that writer took at "+took,
			"writer waits at "+waits+" for a lock that reader took at "+took)
		if end.Deadlock.Since != time.Second || end.Deadlock.Open {
			t.Errorf("got %+v, want a certain deadlock since 1s", end.Deadlock)
		}
	})
}

func TestWhetherAWaitForALockIsADeadlockDependsOnItsHolder(t *testing.T) {
	scheduled.Run(t, func() {
		waitBehind := func(holder func()) sim.Ending {
			return run(t, func(w *sim.World) {
				var mu sync.Mutex
				w.Go(func() { mu.Lock(); holder() })
				w.Settle()
				w.Go(func() { mu.Lock() })
				w.Settle()
			})
		}
		ended := waitBehind(func() {})
		wantEnding(t, ended, "deadlock")
		wantText(t, ended.Deadlock.Message, "for a lock that a goroutine that has ended took")

		blocked := waitBehind(func() { <-make(chan int) })
		wantEnding(t, blocked, "deadlock")
		if ended.Deadlock.Open || !blocked.Deadlock.Open {
			t.Errorf("Open is %v behind a holder that has ended, and %v behind one that is blocked", ended.Deadlock.Open, blocked.Deadlock.Open)
		}

		wantEnding(t, waitBehind(func() { time.Sleep(year) }), "leak")
	})
}

func TestALoopThatGetsNowhereIsASpin(t *testing.T) {
	scheduled.Run(t, func() {
		var line string
		poll := func(until *atomic.Bool) {
			line = nextLine()
			for !until.Load() {
				continue
			}
		}
		hasty := sim.Options{Hasty: true}
		end := runWith(t, hasty, func(w *sim.World) {
			w.Go(func() { w.Name("poller"); poll(new(atomic.Bool)) })
			w.Settle()
		})
		wantEnding(t, end, "spin")
		wantText(t, end.Spin.Message, "poller", line)
		if end.Spinning {
			t.Error("the loop was not stopped")
		}

		wantEnding(t, runWith(t, hasty, func(w *sim.World) {
			var done atomic.Bool
			w.Go(func() { done.Store(true) })
			poll(&done)
		}), "")
	})
}

func TestALoopWithNoSynchronisationIsASpinThatGoesOn(t *testing.T) {
	scheduled.Run(t, func() {
		end := runWith(t, sim.Options{Hasty: true}, func(*sim.World) {
			for {
				continue
			}
		})
		wantEnding(t, end, "spin")
		wantText(t, end.Spin.Message, "scheduled_test.go:")
		if !end.Spinning {
			t.Error("Spinning is not set, so the process would be used again")
		}
	})
}

func TestARewoundWorldStartsAgain(t *testing.T) {
	scheduled.Run(t, func() {
		var still []bool
		var now time.Time
		var steps int64
		run(t, func(w *sim.World) {
			timer := time.AfterFunc(time.Hour, func() {})
			still = append(still, w.Still())
			timer.Stop()
			w.Go(func() { time.Sleep(time.Second) })
			still = append(still, w.Still())
			w.Sleep(time.Minute)
			still = append(still, w.Still())
			w.Rewind()
			now, steps = time.Now(), w.Steps()
		})
		if !slices.Equal(still, []bool{false, false, true}) {
			t.Errorf("with a timer, a goroutine and neither, Still is %v", still)
		}
		if !now.Equal(time.Unix(0, sched.Epoch)) || steps != 0 {
			t.Errorf("rewound, it is %v after %d steps", now, steps)
		}
	})
}

func TestTheStoryQuotesThePausedLine(t *testing.T) {
	scheduled.Run(t, func() {
		var line string
		body := func(w *sim.World) {
			var count atomic.Int32
			line = nextLine()
			add := func() { count.Store(count.Load() + 1) }
			w.Go(add)
			w.Go(add)
			w.Settle()
		}
		for seed := range uint64(200) {
			end := runWith(t, sim.Options{Trace: true, Schedule: sched.Schedule{Seed: seed, Strategy: sched.Sites}}, body)
			if i := slices.IndexFunc(end.Story, func(l sim.Line) bool { return l.Forced && l.Where == line }); i >= 0 {
				wantText(t, end.Story[i].Text, "stops before an atomic operation", "count.Store(count.Load() + 1)")
				if len(end.Pauses) == 0 {
					t.Error("the ending lists no pause")
				}
				return
			}
		}
		t.Errorf("no story has a pause at %s", line)
	})
}
