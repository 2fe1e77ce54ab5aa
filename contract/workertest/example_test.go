package workertest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/props"
)

func ExampleTarget() {
	pool := workertest.Target{
		Name: "semaphore-pool",
		New: func(_ context.Context, c workertest.Config) (workertest.Ops, error) {
			slots := make(chan struct{}, c.Size)
			return workertest.Ops{Submit: func(task func()) error {
				slots <- struct{}{}
				go func() {
					defer func() { <-slots }()
					task()
				}()
				return nil
			}}, nil
		},
		SurvivesGoexit: true,
	}

	// In a test: props.Check(t, pool)
	r, err := props.Run(pool, props.Effort(0.05))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("workers.within-capacity").Verdict, "with", len(r.Bugs()), "bugs")
	// Output: held with 0 bugs
}
