package search_test

import (
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

var brief = props.Effort(0.02 * sim.Slowdown)

// onePoke calls do once in each scenario, and counts that as a check.
func onePoke(do func(contract.Run)) *contract.Spec {
	target := toy(func(r contract.Run, _ int) { do(r); r.Pass(first); r.Pass(second) })
	target.DrawSteps = func(*contract.Gen) []contract.Step { return []contract.Step{opPoke.With()} }
	return target
}

func wantAllHeld(t *testing.T, r *report.Report) {
	t.Helper()
	for _, result := range r.Results {
		if result.Verdict != contract.Held {
			t.Error(result)
		}
	}
	if target := r.Targets[0]; target.Discarded > 0 || target.Stock != "" {
		t.Errorf("%d scenarios were discarded, and the stock runtime has the reason %q; want neither", target.Discarded, target.Stock)
	}
}

func TestWaitingIsNoHang(t *testing.T) {
	for name, do := range map[string]func(contract.Run){
		"a lock across a timer": func(r contract.Run) {
			var mu sync.Mutex
			for range 2 {
				r.Go(func() {
					mu.Lock()
					defer mu.Unlock()
					<-time.After(48 * time.Hour)
				})
			}
			r.Sleep(time.Second)
		},
		"a lock across a hook": func(r contract.Run) {
			var mu sync.Mutex
			hook := make(chan struct{})
			r.OnJam(sync.OnceValue(func() bool { close(hook); return false }))
			for range 2 {
				r.Go(func() {
					mu.Lock()
					defer mu.Unlock()
					<-hook
				})
			}
			r.Settle()
		},
		"a loop until the clock ticks": func(contract.Run) {
			for start := time.Now(); time.Since(start) < 2*time.Microsecond; {
				<-time.After(0)
			}
		},
		"a loop until another goroutine has run": func(r contract.Run) {
			var ready atomic.Bool
			for _, pause := range []func(){runtime.Gosched, func() {}} {
				r.Go(func() {
					for !ready.Load() {
						pause()
					}
				})
			}
			r.Go(func() { ready.Store(true) })
			r.Settle()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantAllHeld(t, props.Search(t, onePoke(do), brief))
		})
	}
}

func TestADeadlockIsOneViolationThatNamesBothSides(t *testing.T) {
	t.Parallel()
	r := props.Search(t, onePoke(func(r contract.Run) {
		var a, b sync.RWMutex
		var done atomic.Int32
		cross := func(name string, from, to *sync.RWMutex) {
			r.Go(func() {
				r.Name(name)
				from.RLock()
				time.Sleep(time.Hour)
				to.Lock()
				done.Add(1)
			})
		}
		cross("left", &a, &b)
		cross("right", &b, &a)
		r.Sleep(2 * time.Hour)
		r.Check(second, done.Load() == 2, "a call has not returned")
	}), brief)
	broken := r.With(contract.Violated)
	if len(broken) != 1 || broken[0].Invariant != "toy.no-deadlock" || broken[0].Violation.At != time.Hour {
		t.Fatalf("got %v, want only a deadlock, after an hour", broken)
	}
	for _, pair := range [][2]string{{"left", "right"}, {"right", "left"}} {
		want := pair[0] + ` waits at hang_test.go:\d+ for a lock that ` + pair[1] + ` took at hang_test.go:\d+`
		if message := broken[0].Violation.Message; !regexp.MustCompile(want).MatchString(message) {
			t.Errorf("got %q, want it to match %q", message, want)
		}
	}
}

func TestClosingAFileThatIsBeingReadIsNoHang(t *testing.T) {
	t.Parallel()
	wantAllHeld(t, props.Search(t, onePoke(func(r contract.Run) {
		in, out, err := os.Pipe()
		if err != nil {
			panic(err)
		}
		r.Go(func() { _, _ = in.Read(make([]byte, 1)) })
		r.Go(func() { _, _ = in.Close(), out.Close() })
		r.Settle()
	}), brief))
}

func TestRealInputIsNamedAndInconclusive(t *testing.T) {
	t.Parallel()
	r := props.Search(t, onePoke(func(r contract.Run) {
		in, out, err := os.Pipe()
		if err != nil {
			panic(err)
		}
		defer runtime.KeepAlive(out)
		r.Go(func() { _, _ = in.Read(make([]byte, 1)) })
		r.Settle()
	}), brief)
	result := r.Result("toy.no-deadlock")
	if len(r.With(contract.Held, contract.Violated)) > 0 || !strings.Contains(result.Reason, "waits at hang_test.go:") {
		t.Errorf("got %v, want nothing held or violated, and the line of the read", r.Results)
	}
}
