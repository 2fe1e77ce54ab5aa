package semaphore_test

import (
	"context"
	"testing"
	"testing/synctest"

	"golang.org/x/sync/semaphore"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

// Until March 2020, a first waiter that gave up did not wake the waiters behind it.
func TestStressTheFirstWaiterCancels(t *testing.T) {
	rare.Stress(t, func(int) (stranded bool) {
		synctest.Test(t, func(t *testing.T) {
			s := semaphore.NewWeighted(2)
			s.TryAcquire(1)
			ctx, cancel := context.WithCancel(t.Context())
			go func() { _ = s.Acquire(ctx, 2) }()
			synctest.Wait()
			acquired := make(chan error, 1)
			go func() { acquired <- s.Acquire(t.Context(), 1) }()
			synctest.Wait()
			cancel()
			synctest.Wait()
			stranded = len(acquired) == 0
		})
		return stranded
	})
}
