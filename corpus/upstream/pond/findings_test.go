package pond_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/alitto/pond"
)

var findings = map[string]string{
	"workers.late-submit":      "a finding: see findings_test.go",
	"workers.no-stranded-task": "a finding: see findings_test.go",
}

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
