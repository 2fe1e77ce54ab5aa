package ants_test

import (
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/panjf2000/ants/v2"

	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

func findings(whenFull workertest.WhenFull) map[string]string {
	const why = "a finding: see findings_test.go"
	waive := map[string]string{"workers.resize-limits": why}
	if whenFull == workertest.Block {
		waive["workers.no-stranded-task"] = why
		waive["workers.resize-serves"] = why
	}
	return waive
}

// What workers.resize-limits reports, shown without the framework: an idle
// worker is handed a task with no look at the capacity.
func TestFindingTunedDownItStillRunsTwo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := ants.NewPool(2)
		if err != nil {
			t.Fatal(err)
		}
		defer p.Release()
		runTwo := func() int32 {
			var started atomic.Int32
			release := make(chan struct{})
			defer synctest.Wait()
			defer close(release)
			for range 2 {
				go func() { _ = p.Submit(func() { started.Add(1); <-release }) }()
			}
			synctest.Wait()
			return started.Load()
		}
		runTwo()
		p.Tune(1)
		if got := runTwo(); got != 2 {
			t.Errorf("tuned from 2 to 1, it ran %d at once; the finding says 2", got)
		}
	})
}

// What workers.no-stranded-task reports, though seldom: a worker that dies signals
// without the lock, so a Submit that has just seen the pool full can miss the signal.
func TestFindingSubmitMissesADyingWorker(t *testing.T) {
	if runtime.GOMAXPROCS(0) < 2 {
		t.Skip("the race takes two threads")
	}
	stranded := false
	for round := 0; round < 1_000_000 && !stranded; round++ {
		synctest.Test(t, func(t *testing.T) {
			p, err := ants.NewPool(1)
			if err != nil {
				t.Fatal(err)
			}
			defer p.Release()
			var submitted atomic.Bool
			_ = p.Submit(func() {
				rare.Overlap(round, func() { _ = p.Submit(func() {}); submitted.Store(true) }, runtime.Goexit)
			})
			synctest.Wait()
			stranded = !submitted.Load() && p.Running() == 0
		})
	}
	if !stranded {
		t.Error("Submit never waited on an empty pool; the finding says that it may")
	}
}

// What workers.resize-serves reports, though seldom: Tune too signals without the lock.
func TestFindingSubmitMissesATune(t *testing.T) {
	rare.Seek(t, func(round int) (stranded bool) {
		synctest.Test(t, func(t *testing.T) {
			p, err := ants.NewPool(1)
			if err != nil {
				t.Fatal(err)
			}
			defer p.Release()
			held := func() { <-t.Context().Done() }
			_ = p.Submit(held)
			var submitted atomic.Bool
			rare.Overlap(round, func() { _ = p.Submit(held); submitted.Store(true) }, func() { p.Tune(2) })
			synctest.Wait()
			stranded = !submitted.Load() && p.Free() == 1
		})
		return stranded
	})
}
