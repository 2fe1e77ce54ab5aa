package runnertest_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
)

// These debouncers are all correct, each written a different way.

// resetting has one timer, whose runs may overlap, and no longest wait.
func resetting(c config, fn func() error) (runnertest.Ops, error) {
	timer := time.AfterFunc(time.Hour, func() { _ = fn() })
	timer.Stop()
	return runnertest.Ops{Trigger: func() { timer.Reset(c.Min) }}, nil
}

// looping sees no trigger during a run, and runs what is waiting when it is stopped.
func looping(c config, fn func() error) (runnertest.Ops, error) {
	triggers := make(slot, 1)
	return runnertest.Ops{Trigger: triggers.offer, Loop: func(ctx context.Context) {
		var quiet, overdue <-chan time.Time
		for ctx.Err() == nil {
			select {
			case <-triggers:
				quiet = time.After(c.Min)
				if overdue == nil {
					overdue = time.After(c.Max)
				}
				continue
			case <-quiet:
			case <-overdue:
			case <-ctx.Done():
			}
			if quiet != nil {
				_ = fn()
			}
			quiet, overdue = nil, nil
		}
	}}, nil
}

// queueing decides on a run even during another, for which it then waits. With
// fromRun it counts Max from its last decision for as long as the triggers go on.
func queueing(fromRun bool) func(config, func() error) (runnertest.Ops, error) {
	return func(c config, fn func() error) (runnertest.Ops, error) {
		var (
			mu               sync.Mutex
			running          = make(slot, 1)
			waiting          bool
			since, last, due time.Time
		)
		fire := func() {
			mu.Lock()
			decided := waiting && !time.Now().Before(due)
			if decided {
				waiting, since = false, time.Now()
			}
			mu.Unlock()
			if decided {
				running <- struct{}{}
				_ = fn()
				<-running
			}
		}
		return runnertest.Ops{Trigger: func() {
			mu.Lock()
			defer mu.Unlock()
			now := time.Now()
			if !waiting && (!fromRun || now.Sub(last) >= c.Min) {
				since = now
			}
			wait := min(c.Min, c.Max-now.Sub(since))
			waiting, last, due = true, now, now.Add(wait)
			time.AfterFunc(wait, fire)
		}}, nil
	}
}

func TestCorrectDebouncersHold(t *testing.T) {
	for _, target := range []runnertest.Target{
		{Name: "resetting", New: resetting, NoMax: true, Overlaps: true},
		{Name: "resetting-pinned", New: resetting, NoMax: true, Overlaps: true, Configs: []config{{Min: time.Second}}},
		{Name: "looping", New: looping},
		{Name: "looping-pinned", New: looping, Configs: []config{{Min: 100 * time.Millisecond, Max: 5 * time.Minute}}},
		{Name: "queueing", New: queueing(false)},
		{Name: "queueing-from-the-run", New: queueing(true)},
	} {
		t.Run(target.Name, func(t *testing.T) {
			target.Gap = runnertest.Debounced
			// It takes as much work to reach every bound under the race detector.
			wantOnly(t, props.Search(t, target, props.Effort(0.05*max(1, sim.Slowdown/2))), contract.Held)
		})
	}
}

func TestADebouncerThatIsALittleOffFails(t *testing.T) {
	for _, c := range []struct {
		name, breaks string
		alter        func(*config)
	}{
		{"short-quiet", "runner.keeps-quiet", func(c *config) { c.Min -= c.Min / 1000 }},
		{"long-quiet", "runner.serves-last-trigger", func(c *config) { c.Min += c.Min / 1000 }},
		{"short-wait", "runner.keeps-quiet", func(c *config) { c.Max = max(c.Min, c.Max-c.Max/1000) }},
		{"long-wait", "runner.max-wait", func(c *config) { c.Max += c.Max / 1000 }},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantViolated(t, runnertest.Target{Name: c.name, New: altered(looping, c.alter), Gap: runnertest.Debounced}, c.breaks)
		})
	}
}
