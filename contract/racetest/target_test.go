package racetest_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/racetest"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

func search(t *testing.T, target racetest.Target, opts ...props.Option) *report.Report {
	t.Helper()
	r := props.Search(t, target, append([]props.Option{props.Seed(1), props.Budget(0), props.Effort(thorough.Effort(0.05))}, opts...)...)
	if why := r.Targets[0].Stock; why != "" {
		t.Skip("there is no scheduler:", why)
	}
	return r
}

func wantHeld(t *testing.T, target racetest.Target) {
	t.Helper()
	for _, result := range search(t, target).Results {
		if result.Verdict != contract.Held {
			t.Errorf("want it held, got %v", result)
		}
	}
}

// wantBroken checks that the invariant breaks and no other, and that it does at every replay.
func wantBroken(t *testing.T, target racetest.Target, invariant, message string, opts ...props.Option) {
	t.Helper()
	r := search(t, target, append(opts, props.Until(invariant))...)
	broken := r.With(contract.Violated)
	if len(broken) != 1 || broken[0].Invariant != invariant {
		t.Fatalf("want only %s violated, got %v", invariant, r.Results)
	}
	if v := broken[0].Violation; !strings.Contains(v.Message, message) || v.Reproduced != v.Replays {
		t.Errorf("want %q at every replay, got %q at %d of %d", message, v.Message, v.Reproduced, v.Replays)
	}
}

func together(fs ...func()) {
	var wg sync.WaitGroup
	for _, f := range fs {
		wg.Go(f)
	}
	wg.Wait()
}

func lostUpdate() error {
	var n atomic.Int64
	add := func() { n.Store(n.Load() + 1) }
	together(add, add)
	if n.Load() != 2 {
		return errors.New("an update is lost")
	}
	return nil
}

func lockBoth(first, second *sync.Mutex) {
	first.Lock()
	defer first.Unlock()
	second.Lock()
	defer second.Unlock()
}

func TestBugsAreFound(t *testing.T) {
	for _, tt := range []struct {
		name, invariant, message string
		run                      func() error
	}{
		{"lost-update", "race.returns-nil", "an update is lost", lostUpdate},
		{"goexit", "race.returns-nil", "Goexit", func() error { runtime.Goexit(); return nil }},
		{"double-close", "race.no-crash", "close of closed channel", func() error {
			done := make(chan struct{})
			stop := func() {
				select {
				case <-done:
				default:
					close(done)
				}
			}
			together(stop, stop)
			return nil
		}},
		{"lock-order", "race.no-deadlock", "for a lock that", func() error {
			var a, b sync.Mutex
			together(func() { lockBoth(&a, &b) }, func() { lockBoth(&b, &a) })
			return nil
		}},
		{"lock-twice-after-run", "race.no-deadlock", "for a lock that", func() error {
			var mu sync.Mutex
			time.AfterFunc(time.Second, func() { lockBoth(&mu, &mu) })
			return nil
		}},
		{"abandoned-sender", "race.no-goroutine-leak", "still there", func() error {
			answer := make(chan int)
			go func() { answer <- 1 }()
			select {
			case <-answer:
			case <-time.After(time.Minute):
			}
			return nil
		}},
		{"missed-value", "race.no-spin", "round and round", func() error {
			var n atomic.Int64
			go func() { n.Add(1); n.Add(1) }()
			for first := n.Load(); first == 1 && n.Load() != 0; {
				runtime.Gosched()
			}
			return nil
		}},
		{"late-starter", "race.returns-nil", "it came last", func() error {
			var progress atomic.Int64
			var saw int64
			const work = 20_000
			together(func() { saw = progress.Load() }, func() {
				for range work {
					progress.Add(1)
				}
			})
			if saw == work {
				return errors.New("it came last")
			}
			return nil
		}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			wantBroken(t, racetest.Target{Name: tt.name, Run: tt.run}, tt.invariant, tt.message, props.Effort(1))
		})
	}
}

func TestBadTargetsAreRefused(t *testing.T) {
	run := func() error { return nil }
	for want, target := range map[string]racetest.Target{
		"needs a Run":               {Name: "x"},
		"needs a Name":              {Run: run},
		"MaxDelay is -1s":           {Name: "x", Run: run, MaxDelay: -time.Second},
		"not one of its invariants": {Name: "x", Run: run, Waive: map[string]string{"race.no-such": "a reason"}},
		"without a reason":          {Name: "x", Run: run, Waive: map[string]string{"race.no-spin": " "}},
	} {
		if _, err := play.NewPlan(target); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

// answerWithin takes a timeout for an error, though the answer needs no time.
func answerWithin(timeout time.Duration) error {
	answer := make(chan int, 1)
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	go func() {
		var steps atomic.Int64
		for range 5 {
			steps.Add(1)
		}
		answer <- 1
	}()
	select {
	case <-answer:
		return nil
	case <-timer.C:
		return errors.New("it timed out")
	}
}

func TestMaxDelayBoundsTheTimersInReach(t *testing.T) {
	alone := func() error { return answerWithin(time.Minute) }
	// Each tick is within reach of the last, and they must not add up to the timeout.
	besideTicks := func() error {
		for i := range 3 {
			defer time.AfterFunc(time.Duration(i+1)*25*time.Second, func() {}).Stop()
		}
		return alone()
	}
	for _, tt := range []struct {
		name     string
		run      func() error
		maxDelay time.Duration
		timesOut bool
	}{
		{"unset", alone, 0, true},
		{"at-the-timeout", alone, time.Minute, true},
		{"just-below", alone, time.Minute - 1, false},
		{"just-below-beside-ticks", besideTicks, time.Minute - 1, false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			target := racetest.Target{Name: tt.name, Run: tt.run, MaxDelay: tt.maxDelay}
			if tt.timesOut {
				wantBroken(t, target, "race.returns-nil", "it timed out")
			} else {
				wantHeld(t, target)
			}
		})
	}
}

func TestWaiveExcusesOnlyWhatItNames(t *testing.T) {
	const reason = "the count is an estimate"
	t.Run("named", func(t *testing.T) {
		r := search(t, racetest.Target{Name: "named", Run: lostUpdate, Waive: map[string]string{"race.returns-nil": reason}})
		if got := r.Result("race.returns-nil"); got.Verdict != contract.Waived || got.Waiver != reason {
			t.Errorf("want it waived with the reason, got %v", got)
		}
		if broken := r.With(contract.Violated); len(broken) > 0 {
			t.Errorf("want no violation, got %v", broken)
		}
	})
	t.Run("other", func(t *testing.T) {
		target := racetest.Target{Name: "other", Run: lostUpdate, Waive: map[string]string{"race.no-spin": reason}}
		wantBroken(t, target, "race.returns-nil", "an update is lost")
	})
}
