//go:build linux

package bench

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/impl/runner"
)

const (
	period  = 10 * time.Second
	periods = 10_000
)

// timed checks that loop calls fn once a period. It stops when fn says so.
func timed(t *testing.T, loop func(t *testing.T, fn func() (more bool))) tally {
	var n int64
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		loop(t, func() bool {
			n++
			if got, want := time.Since(start), time.Duration(n)*period; got != want {
				t.Errorf("violated: run %d at %v, want %v", n, got, want)
				return false
			}
			return n < periods
		})
	})
	return tally{steps: n, scenarios: 1}
}

// runnerWork counts periods as its steps. Each lasts too long by late.
func runnerWork(late time.Duration) work {
	shakedown := func(t *testing.T, in trial) tally {
		var runs int64
		target := runnertest.Target{Name: "runner", New: func(c runnertest.Config, fn func() error) (runnertest.Ops, error) {
			r, err := runner.New(runner.Config{Min: c.Min, Max: c.Max + late, Burst: c.Burst}, func() error { runs++; return fn() })
			return runnertest.Ops{Loop: r.Loop}, err
		}}
		n := search(t, in, only(t, target, corpus.Scenario{
			Config: corpus.Values{"min": "3s", "max": period.String(), "burst": "1"},
			Steps:  []corpus.Step{{Do: "sleep", Args: corpus.Values{"for": (periods * period).String()}}},
		}))
		return tally{steps: runs, scenarios: n.scenarios}
	}
	timer := func(_ *testing.T, fn func() bool) {
		timer := time.NewTimer(period + late)
		<-timer.C
		for fn() {
			timer.Reset(period + late)
			<-timer.C
		}
	}
	alone := func(t *testing.T, fn func() bool) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		r, err := runner.New(runner.Config{Min: 3 * time.Second, Max: period + late}, func() error {
			if !fn() {
				stop()
			}
			return nil
		})
		must(t, err)
		r.Loop(ctx)
	}
	return work{"runner", []harness{
		{"shakedown", 0, shakedown},
		{"bare-timer", 0.5, func(t *testing.T, _ trial) tally { return timed(t, timer) }},
		{"bare-runner", 0, func(t *testing.T, _ trial) tally { return timed(t, alone) }},
	}}
}
