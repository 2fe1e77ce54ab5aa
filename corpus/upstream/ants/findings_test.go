package ants_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/panjf2000/ants/v2"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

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

// What workers.late-submit reports: Submit sees the pool open before it takes the lock,
// so it can begin to wait after Release has woken everyone. Only a worker that ends
// wakes it then, and one that panics wakes just one caller.
func TestFindingSubmitMissesARelease(t *testing.T) {
	rare.Seek(t, func(round int) (stranded bool) {
		synctest.Test(t, func(t *testing.T) {
			p, err := ants.NewPool(1)
			if err != nil {
				t.Fatal(err)
			}
			_ = p.Submit(func() { <-t.Context().Done() })
			const callers = 32 // so many that some have to wait for the lock
			var returned atomic.Int32
			for i := range callers {
				go func() { _ = p.Submit(func() {}); returned.Add(1) }()
				if i == round%callers {
					go p.Release()
				}
			}
			synctest.Wait()
			stranded = returned.Load() < callers
		})
		return stranded
	})
}

// What workers.refuses-only-when-full reports: an idle worker that is being sent home
// can take no task, and still counts against the capacity.
func TestFindingAnEmptyPoolRefuses(t *testing.T) {
	rare.Seek(t, func(int) (refused bool) {
		synctest.Test(t, func(t *testing.T) {
			p, err := ants.NewPool(1, ants.WithNonblocking(true))
			if err != nil {
				t.Fatal(err)
			}
			defer p.Release()
			_ = p.Submit(func() {})
			time.Sleep(time.Second)
			refused = p.Submit(func() {}) != nil
		})
		return refused
	})
}
