package sim

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// An abandoned bubble may run on, and each timer that fires there is a new goroutine.
func TestAnotherBubblesTimersAreNoSpinOnTheRealClock(t *testing.T) {
	var stop atomic.Bool
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		synctest.Test(t, func(*testing.T) {
			for !stop.Load() {
				time.AfterFunc(time.Millisecond, func() {
					for range 100_000 {
						stop.Load()
					}
				})
				time.Sleep(time.Second)
			}
		})
	}()
	const span = 300 * time.Millisecond
	end := Run(t, &World{Options: Options{Clock: Real, Span: span}}, func() { time.Sleep(span) })
	stop.Store(true)
	<-ended
	if end.Stall != nil {
		t.Errorf("a run that only sleeps has stalled:\n%s", end.Stall.Stacks)
	}
}
