package limitertest_test

import (
	"fmt"
	"log"

	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/props"
)

func ExampleTarget() {
	bucket := limitertest.Target{
		Name: "sync-limiter",
		New: func(c limitertest.Config) (limitertest.Ops, error) {
			l := rate.NewLimiter(rate.Limit(c.Rate), c.Burst)
			return limitertest.Ops{AllowN: l.AllowN, Wait: l.Wait}, nil
		},
		Configs: []limitertest.Config{{Rate: 50, Burst: 10}},
	}

	// In a test: props.Check(t, bucket)
	r, err := props.Run(bucket, props.Effort(0.05))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("limiter.within-rate").Verdict, "with", len(r.Bugs()), "bugs")
	// Output: held with 0 bugs
}
