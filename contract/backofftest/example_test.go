package backofftest_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract/backofftest"
)

func ExampleTarget() {
	doubling := backofftest.Target{
		Name: "reconnect",
		New: func(c backofftest.Config) (backofftest.Ops, error) {
			if c.Factor != 2 || c.Jitter != 0 || c.Budget != 0 {
				return backofftest.Ops{}, errors.New("it only doubles")
			}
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
