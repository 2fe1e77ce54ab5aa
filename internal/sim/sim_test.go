package sim_test

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/internal/repotest/scheduled"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sim"
)

// onBothRuntimes is for what must be the same with the scheduler and without.
func onBothRuntimes(t *testing.T, test func(*testing.T)) {
	t.Run("scheduled", func(t *testing.T) { scheduled.Run(t, func() { test(t) }) })
	t.Run("stock", func(t *testing.T) {
		needStock(t)
		test(t)
	})
}

func needStock(t *testing.T) {
	if sched.On() {
		t.Skip("it needs the stock runtime: run go test without the scheduler's GOFLAGS")
	}
}

// run plays body as the first step of a traced run.
func run(t *testing.T, body func(*sim.World)) sim.Ending {
	return runWith(t, sim.Options{Trace: true}, body)
}

func runWith(t *testing.T, opts sim.Options, body func(*sim.World)) sim.Ending {
	w := &sim.World{Options: opts}
	return sim.Run(t, w, func() {
		w.Step()
		body(w)
	})
}

// wantEnding checks that the one named thing went wrong, or for "" that nothing did.
func wantEnding(t *testing.T, end sim.Ending, want string) {
	t.Helper()
	var got []string
	for name, set := range map[string]bool{
		"panic": end.Panic != nil, "deadlock": end.Deadlock != nil, "spin": end.Spin != nil, "leak": end.Leak != nil, "stall": end.Stall != nil,
	} {
		if set {
			got = append(got, name)
		}
	}
	if strings.Join(got, " and ") != want {
		t.Fatalf("the run ended with %q, want %q: %+v", got, want, end)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// nextLine names the line after the call, as an ending would.
func nextLine() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", path.Base(file), line+1)
}

const year = 365 * 24 * time.Hour

func TestTimeIsVirtual(t *testing.T) {
	onBothRuntimes(t, func(t *testing.T) {
		var start time.Time
		var now, passed time.Duration
		var woken []time.Duration
		wantEnding(t, run(t, func(w *sim.World) {
			start = time.Now()
			wakes := make(chan time.Duration, 3)
			for _, d := range []time.Duration{year, time.Nanosecond, time.Hour} {
				w.Go(func() {
					time.Sleep(d)
					wakes <- w.Now()
				})
			}
			w.Sleep(year)
			now, passed = w.Now(), time.Since(start)
			for len(wakes) > 0 {
				woken = append(woken, <-wakes)
			}
		}), "")
		if !start.Equal(time.Unix(0, sched.Epoch)) || now != year || passed != year {
			t.Errorf("it began at %v, and a year's sleep took %v by Now and %v by package time", start, now, passed)
		}
		if want := []time.Duration{time.Nanosecond, time.Hour, year}; !slices.Equal(woken, want) {
			t.Errorf("the sleepers woke at %v, want %v", woken, want)
		}
	})
}

func TestSkippedTimePassesWhenTheRunSettles(t *testing.T) {
	onBothRuntimes(t, func(t *testing.T) {
		var got []time.Duration
		run(t, func(w *sim.World) {
			start := time.Now()
			w.Skip(time.Hour)
			got = append(got, w.Now(), time.Since(start))
			w.Settle()
			got = append(got, w.Now(), time.Since(start))
		})
		if want := []time.Duration{time.Hour, 0, time.Hour, time.Hour}; !slices.Equal(got, want) {
			t.Errorf("Now and package time, before and after settling: got %v, want %v", got, want)
		}
	})
}

func TestTheLimitCutsASleepShort(t *testing.T) {
	onBothRuntimes(t, func(t *testing.T) {
		var cut, over bool
		var now time.Duration
		runWith(t, sim.Options{Limit: time.Second}, func(w *sim.World) {
			w.Go(func() {
				time.Sleep(time.Hour)
				w.Spend(2 * time.Second)
			})
			w.Sleep(year)
			cut, over, now = w.Cut(), w.Over(), w.Now()
		})
		if !cut || !over || now != time.Hour {
			t.Errorf("Cut is %v and Over is %v at %v, want both at 1h", cut, over, now)
		}
	})
}

func TestAPanicIsCaughtWithItsLine(t *testing.T) {
	onBothRuntimes(t, func(t *testing.T) {
		line := nextLine()
		crash := func() { panic("on purpose") }
		for _, body := range []func(*sim.World){
			func(*sim.World) { crash() },
			func(w *sim.World) { w.Go(crash); w.Settle() },
		} {
			end := run(t, body)
			wantEnding(t, end, "panic")
			if end.Panic.Message != "panic: on purpose" || end.Panic.Site != line {
				t.Errorf("got %+v, want the panic at %s", end.Panic, line)
			}
		}
	})
}

func TestGoexitIsACrashOnlyInTheBody(t *testing.T) {
	onBothRuntimes(t, func(t *testing.T) {
		inBody := run(t, func(*sim.World) { runtime.Goexit() })
		wantEnding(t, inBody, "panic")
		wantText(t, inBody.Panic.Message, "runtime.Goexit")

		aside := run(t, func(w *sim.World) { w.Go(runtime.Goexit); w.Settle() })
		wantEnding(t, aside, "")
		if !inBody.Exited || !aside.Exited {
			t.Errorf("Exited is %v and %v, want it set for both", inBody.Exited, aside.Exited)
		}
	})
}

func TestABodyThatNothingCanWakeIsADeadlock(t *testing.T) {
	onBothRuntimes(t, func(t *testing.T) {
		var line string
		end := run(t, func(w *sim.World) {
			w.Sleep(time.Minute)
			w.Step()
			line = nextLine()
			<-make(chan int)
		})
		wantEnding(t, end, "deadlock")
		wantText(t, end.Deadlock.Stacks, line)
		if end.Deadlock.Step != 2 || end.Deadlock.Since != time.Minute {
			t.Errorf("it has waited since step %d at %v, want step 2 at 1m", end.Deadlock.Step, end.Deadlock.Since)
		}
	})
}

func TestAGoroutineThatOutlivesTheCloseIsALeak(t *testing.T) {
	onBothRuntimes(t, func(t *testing.T) {
		line := nextLine()
		forGood := func() { select {} }
		end := run(t, func(w *sim.World) { go forGood(); w.Closed() })
		wantEnding(t, end, "leak")
		wantText(t, end.Leak.Message, "1 goroutine(s) still there")
		wantText(t, end.Leak.Stacks, line)

		end = run(t, func(*sim.World) { go forGood() })
		wantEnding(t, end, "leak")
		if end.Leak.Message != "" {
			t.Errorf("a run that was never closed is blamed: %s", end.Leak.Message)
		}

		wantEnding(t, run(t, func(w *sim.World) { go time.Sleep(time.Minute); w.Closed() }), "")
	})
}
