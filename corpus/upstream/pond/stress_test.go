package pond_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/alitto/pond"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

// What workers.no-crash reports: a Submit that has just seen the pool open adds to a
// WaitGroup that StopAndWait is about to return from. A little later, it is workers.no-spin.
func TestStressSubmitPanicsStop(t *testing.T) {
	rare.Stress(t, func(round int) bool {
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
func TestStressARetiredWorkerRunsATask(t *testing.T) {
	rare.Stress(t, func(round int) (shown bool) {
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
