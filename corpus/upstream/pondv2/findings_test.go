package pondv2_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/alitto/pond/v2"
)

// What workers.resize-serves reports, shown without the framework: Resize starts
// workers for queued tasks, but wakes no caller that is blocked in Go.
func TestFindingGrowingLeavesASubmitterBlocked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		p := pond.NewPool(1, pond.WithContext(ctx), pond.WithQueueSize(0))
		var started atomic.Int32
		for range 2 {
			go func() { _ = p.Go(func() { started.Add(1); <-ctx.Done() }) }()
			synctest.Wait()
		}
		p.Resize(2)
		synctest.Wait()
		if got := started.Load(); got != 1 {
			t.Errorf("grown from 1 to 2, it runs %d; the finding says 1", got)
		}
	})
}
