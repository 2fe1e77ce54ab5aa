package runner_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/shakedown/shakedown/impl/runner"
)

func Example() {
	ctx, stop := context.WithCancel(context.Background())
	r, err := runner.New(runner.Config{Min: time.Second, Max: time.Minute}, func() error {
		fmt.Println("synced")
		stop()
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	r.Trigger()
	r.Trigger() // merges with the first
	r.Loop(ctx)
	// Output: synced
}
