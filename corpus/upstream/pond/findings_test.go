package pond_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/alitto/pond"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

// What workers.late-submit reports, shown without the framework: the workers
// have left with the context, and a task is queued for them all the same.
func TestFindingSubmitAfterCancelHangsStop(t *testing.T) {
	stopping := false
	cause := rare.PanicOf(func() {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			p := pond.New(1, 1, pond.Context(ctx))
			p.SubmitAndWait(func() {})
			cancel()
			synctest.Wait()
			p.Submit(func() {})
			stopping = true
			p.StopAndWait()
			stopping = false
		})
	})
	if !stopping || !strings.Contains(cause, "deadlock") {
		t.Errorf("it ended with %q; the finding says that StopAndWait hangs", cause)
	}
}

// What workers.no-stranded-task reports: two calls of Submit count on the same
// idle worker, so neither starts another.
func TestFindingTaskWaitsBesideFreeCapacity(t *testing.T) {
	stranded := false
	for round := 0; round < 10_000 && !stranded; round++ {
		synctest.Test(t, func(*testing.T) {
			p := pond.New(2, 10)
			p.Submit(func() {})
			synctest.Wait()
			var started atomic.Int32
			var release sync.WaitGroup
			release.Add(1)
			for range 2 {
				p.Submit(func() { started.Add(1); release.Wait() })
			}
			synctest.Wait()
			stranded = started.Load() == 1
			release.Done()
			p.StopAndWait()
		})
	}
	if !stranded {
		t.Error("a pool of 2 always ran both tasks; the finding says that one may wait")
	}
}

// What workers.runs-once and workers.close-returns report: a Submit counts on the last
// idle worker just as that is sent home, and queues a task that no one is left to run.
func TestFindingTheLastWorkerLeavesATask(t *testing.T) {
	rare.Seek(t, func(round int) (shown bool) {
		synctest.Test(t, func(*testing.T) {
			p := pond.New(1, 100, pond.IdleTimeout(time.Second))
			p.SubmitAndWait(func() {})
			var ran atomic.Bool
			time.Sleep(time.Second)
			rare.Overlap(round, func() { p.Submit(func() { ran.Store(true) }) }, func() {})()
			time.Sleep(time.Minute)
			shown = !ran.Load() && p.RunningWorkers() == 0
			p.Stop()
		})
		return shown
	})
}
