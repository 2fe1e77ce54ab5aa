package backofftest_test

import (
	"fmt"
	"log"
	"time"

	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/props"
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
	r, err := props.Run(doubling, props.Effort(0.05))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("backoff.within-bounds").Verdict, "with", len(r.Bugs()), "bugs")
	// Output: held with 0 bugs
}
