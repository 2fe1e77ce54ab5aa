package pond_test

import (
	"context"
	"flag"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/alitto/pond"
)

var findings = map[string]string{
	"workers.late-submit":      "a finding: see findings_test.go",
	"workers.no-crash":         "a finding: see findings_test.go",
	"workers.no-stranded-task": "a finding: see findings_test.go",
}

var rare = flag.Bool("rare", false, "also reproduce the race that may take millions of rounds, and needs two idle cores")

// What workers.late-submit reports, shown without the framework: the workers
// have left with the context, and a task is queued for them all the same.
func TestFindingSubmitAfterCancelHangsStop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p := pond.New(1, 1, pond.Context(ctx))
	p.SubmitAndWait(func() {})
	cancel()
	time.Sleep(200 * time.Millisecond)
	p.Submit(func() {})
	stopped := make(chan struct{})
	go func() { p.StopAndWait(); close(stopped) }()
	select {
	case <-stopped:
		t.Error("StopAndWait returned; the finding says that it hangs")
	case <-time.After(200 * time.Millisecond):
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

// What workers.no-crash reports, though seldom: a Submit that has just seen the
// pool open adds to a WaitGroup that StopAndWait is about to return from.
func TestFindingSubmitPanicsStop(t *testing.T) {
	if !*rare {
		t.Skip("run with -rare")
	}
	for round := range 30_000_000 {
		p := pond.New(3, 100)
		var ready, start, stopped atomic.Bool
		// The same race can start a worker after the pool has stopped. Past its
		// task it would spin on the closed queue, on a core that this test needs.
		task := func() {
			if stopped.Load() {
				select {}
			}
		}
		var submitter sync.WaitGroup
		submitter.Go(func() {
			for ready.Store(true); !start.Load(); {
				runtime.Gosched()
			}
			panicOf(func() { p.Submit(task) }) // a stopped pool refuses by panicking
		})
		for !ready.Load() {
			runtime.Gosched()
		}
		start.Store(true)
		for range round % 200 { // a short delay, different each round
			ready.Load()
		}
		cause := panicOf(p.StopAndWait)
		stopped.Store(true)
		submitter.Wait()
		if strings.Contains(cause, "WaitGroup is reused") {
			return
		}
	}
	t.Error("StopAndWait always returned; the finding says that it may panic")
}

func panicOf(f func()) (cause string) {
	defer func() {
		if r := recover(); r != nil {
			cause = fmt.Sprint(r)
		}
	}()
	f()
	return ""
}
