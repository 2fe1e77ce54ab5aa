package ants_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/panjf2000/ants/v2"
)

var findings = map[string]string{"workers.resize-limits": "a finding: see findings_test.go"}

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
