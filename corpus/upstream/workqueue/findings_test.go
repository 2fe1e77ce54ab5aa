package workqueue_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"k8s.io/client-go/util/workqueue"
)

// What queue.drain-waits reports, shown without the framework. ShutDownWithDrain says that
// it "waits until all items in the queue have been processed", and looks only at those held.
func TestFindingADrainLeavesItemsQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := workqueue.NewTyped[string]()
		q.Add("a")
		q.ShutDownWithDrain()
		if got := q.Len(); got != 1 {
			t.Errorf("the drain returned with %d items queued; the finding says 1", got)
		}
	})
}

// What queue.drain-returns reports: Done calls Signal, where every drain needs waking.
func TestFindingOneOfTwoDrainsIsNeverWoken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := workqueue.NewTyped[string]()
		defer q.ShutDown()
		q.Add("a")
		item, _ := q.Get()
		var returned atomic.Int32
		for range 2 {
			go func() { q.ShutDownWithDrain(); returned.Add(1) }()
		}
		synctest.Wait()
		q.Done(item)
		synctest.Wait()
		if got := returned.Load(); got != 1 {
			t.Errorf("%d of 2 drains returned; the finding says 1", got)
		}
	})
}
