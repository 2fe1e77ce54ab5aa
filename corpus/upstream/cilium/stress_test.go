package cilium_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cilium/workerpool"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

// In v1.1.2, Submit adds to the WaitGroup after it has released the lock, so Close may not wait for it.
func TestStressSubmitDuringClose(t *testing.T) {
	rare.Stress(t, func(round int) bool {
		p := workerpool.New(1)
		var panicked atomic.Bool
		var callers sync.WaitGroup
		call := func(f func()) {
			callers.Go(func() {
				if rare.PanicOf(f) != "" {
					panicked.Store(true)
				}
			})
		}
		const submitters = 8 // a contended Unlock takes longer, which widens the gap
		for i := range submitters {
			call(func() { _ = p.Submit("", func(context.Context) error { return nil }) })
			if i == round%submitters {
				call(func() { _ = p.Close() })
			}
		}
		callers.Wait()
		return panicked.Load()
	})
}
