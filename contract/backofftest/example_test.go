package backofftest_test

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract/backofftest"
)

func ExampleTarget() {
	doubling := backofftest.Target{
		Name: "reconnect",
		// It only doubles.
		FixedFactor: 2, NoJitter: true, NoBudget: true,
		New: func(c backofftest.Config) (backofftest.Ops, error) {
			var last time.Duration
			return backofftest.Ops{
				Next:  func() (time.Duration, bool) { last = min(max(2*last, c.Base), c.Max); return last, true },
				Reset: func() { last = 0 },
			}, nil
		},
	}
	// In a test: props.Check(t, doubling)
	if spec, err := doubling.Spec(); err == nil {
		fmt.Println(spec.Invariants[0].Guarantee)
	}
	// Output: However many attempts fail, each delay is from Base to Max, give or take the jitter.
}
