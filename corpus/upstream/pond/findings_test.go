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

// What workers.no-crash reports: a Submit that has just seen the pool open adds to a
// WaitGroup that StopAndWait is about to return from. A little later, it is workers.no-spin.
func TestFindingSubmitPanicsStop(t *testing.T) {
	rare.Seek(t, func(round int) bool {
		p := pond.New(3, 100)
		// The same race can start a worker after the pool has stopped. Past its
		// task it would spin on the closed queue, on a core that this test needs.
		var stopped atomic.Bool
		task := func() {
			if stopped.Load() {
				select {}
			}
		}
		var cause string
		wait := rare.Overlap(round,
			func() { rare.PanicOf(func() { p.Submit(task) }) }, // a stopped pool refuses by panicking
			func() { cause = rare.PanicOf(p.StopAndWait) })
		stopped.Store(true)
		wait()
		return strings.Contains(cause, "WaitGroup is reused")
	})
}

// What workers.within-capacity reports: an idle worker leaves the
// count before it is told to stop, and can take a task in between.
func TestFindingARetiredWorkerRunsATask(t *testing.T) {
	rare.Seek(t, func(round int) (shown bool) {
		synctest.Test(t, func(*testing.T) {
			p := pond.New(1, 100, pond.IdleTimeout(time.Second))
			p.SubmitAndWait(func() {})
			var running atomic.Int32
			finish := make(chan struct{})
			submit := func() { p.Submit(func() { running.Add(1); <-finish }) }
			time.Sleep(time.Second)
			rare.Overlap(round, submit, submit)()
			synctest.Wait()
			shown = running.Load() == 2
			close(finish)
			p.Stop()
		})
		return shown
	})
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
