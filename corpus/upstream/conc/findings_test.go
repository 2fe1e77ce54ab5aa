package conc_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/sourcegraph/conc/pool"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

// What workers.no-stranded-task reports, shown without the framework. Go starts a
// worker and then sends its task to any worker. If the new one takes another caller's
// task, and dies of its panic, none is left to receive.
func TestFindingGoBlocksAfterTwoPanics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := pool.New().WithMaxGoroutines(1)
		release := make(chan struct{})
		var returned atomic.Int32
		for range 3 {
			go func() {
				p.Go(func() { <-release; panic("the task fails") })
				returned.Add(1)
			}()
			synctest.Wait()
		}
		close(release)
		synctest.Wait()
		if got := returned.Load(); got != 2 {
			t.Errorf("with no task running, %d calls of Go have returned of 3; the finding says 2", got)
		}

		// Only later calls start a worker for the blocked one: here, one for each.
		for range 2 {
			go p.Go(func() {})
			synctest.Wait()
		}
		rare.PanicOf(p.Wait)
	})
}

// The same flaw with no panic: the new worker is taken by a caller that has started
// none, and the one that did waits, though there is room for another.
func TestFindingGoBlocksBesideAFreeSlot(t *testing.T) {
	const size = 64
	rare.Seek(t, func(int) (blocked bool) {
		synctest.Test(t, func(*testing.T) {
			p := pool.New().WithMaxGoroutines(size)
			release := make(chan struct{})
			var started atomic.Int32
			for range size {
				go p.Go(func() { started.Add(1); <-release })
			}
			synctest.Wait()
			blocked = started.Load() < size
			close(release)
			synctest.Wait()
			p.Wait()
		})
		return blocked
	})
}
