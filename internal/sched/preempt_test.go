package sched_test

import (
	"runtime"
	"testing"

	"github.com/shakedown/shakedown/contract/racetest"
	"github.com/shakedown/shakedown/props"
)

// Go may preempt the holder of the baton anywhere, and put it in its own queues with others.
func TestAHandOverSurvivesPreemption(t *testing.T) {
	for _, disturb := range []func(){runtime.GC, runtime.Gosched, runtime.Gosched} {
		go func() {
			for t.Context().Err() == nil {
				disturb()
			}
		}()
	}
	props.Check(t, racetest.Target{Name: "yields", Run: func() error {
		pokes := make(chan struct{})
		defer close(pokes)
		go func() {
			for range pokes { //nolint:revive // it only has to wake
			}
		}()
		for range 3000 {
			pokes <- struct{}{}
			runtime.Gosched() // it is then the last in its queue, until its turn comes
		}
		return nil
	}}, props.Effort(0.1), props.Corpus(t.TempDir()))
}
