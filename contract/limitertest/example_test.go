package limitertest_test

import (
	"fmt"

	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/contract/limitertest"
)

func ExampleTarget() {
	bucket := limitertest.Target{
		Name: "sync-limiter",
		New: func(c limitertest.Config) (limitertest.Ops, error) {
			l := rate.NewLimiter(rate.Limit(c.Rate), c.Burst)
			return limitertest.Ops{AllowN: l.AllowN, Wait: l.Wait}, nil
		},
	}
	// In a test: props.Check(t, bucket)
	if spec, err := bucket.Spec(); err == nil {
		fmt.Println(spec.Invariants[0].Guarantee)
	}
	// Output: No stretch of time admits more than burst + rate x time.
}
