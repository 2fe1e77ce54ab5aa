package ants_test

import (
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/panjf2000/ants/v2"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

// Up to v2.11.3, Submit counts a new worker only after it has released the lock.
func TestStressSubmitsPassTheCapacity(t *testing.T) {
	rare.Stress(t, func(round int) bool {
		p, err := ants.NewPool(1, ants.WithNonblocking(true))
		if err != nil {
			t.Fatal(err)
		}
		defer p.Release()
		finish := make(chan struct{})
		defer close(finish)
		submit := func() { _ = p.Submit(func() { <-finish }) }
		rare.Overlap(round, submit, submit)()
		return p.Running() > 1
	})
}

// What workers.no-stranded-task reports: a worker that dies signals
// without the lock, so a Submit that has just seen the pool full can miss the signal.
func TestStressSubmitMissesADyingWorker(t *testing.T) {
	rare.Stress(t, func(round int) (stranded bool) {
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
		return stranded
	})
}

// What workers.resize-serves reports: Tune too signals without the lock.
func TestStressSubmitMissesATune(t *testing.T) {
	rare.Stress(t, func(round int) (stranded bool) {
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
