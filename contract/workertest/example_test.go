package workertest_test

import (
	"context"
	"fmt"

	"github.com/shakedown/shakedown/contract/workertest"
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
	if spec, err := pool.Spec(); err == nil {
		fmt.Println(spec.Invariants[0].Guarantee)
	}
	// Output: No more tasks run at once than the pool's size.
}
