package pool_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shakedown/shakedown/impl/pool"
)

func Example() {
	ctx := context.Background()
	pods, err := pool.New(pool.Config[string, string]{
		Create:  func(_ context.Context, function string) (string, error) { return function + "-pod", nil },
		Destroy: func(_, pod string) { fmt.Println("deleted", pod) },
		Limits:  func(string) pool.Limits { return pool.Limits{Size: 1, Queue: pool.NoQueue} },
	})
	if err != nil {
		log.Fatal(err)
	}
	lease, err := pods.Acquire(ctx, "hello")
	if err != nil {
		log.Fatal(err)
	}
	_, err = pods.Acquire(ctx, "hello")
	fmt.Println(lease.Resource(), err)
	fmt.Println(lease.Release(), lease.Release())
	fmt.Println(pods.Close(ctx))
	// Output:
	// hello-pod pool: full
	// true false
	// deleted hello-pod
	// <nil>
}
