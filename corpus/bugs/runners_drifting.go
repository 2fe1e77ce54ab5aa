package bugs

import (
	"context"
	"time"

	"github.com/shakedown/shakedown/contract/runnertest"
)

// newDriftingRunner is the runner that stopped after eleven days. Its own
// mistake is to believe that a refusal means less than Min has passed.
func newDriftingRunner(c runnertest.Config, fn func() error) (runnertest.Ops, error) {
	bucket := newDriftingBucket(c.Min, c.Burst)
	triggers := make(chan struct{}, 1)
	loop := func(ctx context.Context) {
		timer := time.NewTimer(c.Max)
		defer timer.Stop()
		var lastRun time.Time
		for {
			select {
			case <-ctx.Done():
				return
			case <-timer.C:
			case <-triggers:
			}
			if !bucket.allowN(time.Now(), 1) {
				timer.Reset(c.Min - time.Since(lastRun))
				continue
			}
			_ = fn()
			lastRun = time.Now()
			timer.Reset(c.Max)
		}
	}
	return runnertest.Ops{Loop: loop, Trigger: func() { offer(triggers) }}, nil
}

// offer signals on c unless it is full.
func offer(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
