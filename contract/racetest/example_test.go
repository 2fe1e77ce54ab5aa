package racetest_test

import (
	"fmt"
	"log"
	"sync"
	"sync/atomic"

	"github.com/shakedown/shakedown/contract/racetest"
	"github.com/shakedown/shakedown/props"
)

func Example() {
	once := racetest.Target{Name: "once", Run: func() error {
		var calls atomic.Int64
		load := sync.OnceValue(func() int64 { return calls.Add(1) })
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() { load() })
		}
		wg.Wait()
		if n := calls.Load(); n != 1 {
			return fmt.Errorf("it loaded %d times, want 1", n)
		}
		return nil
	}}

	// In a test: props.Check(t, once)
	r, err := props.Run(once, props.Effort(0.05))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("race.returns-nil").Verdict, "with", len(r.Bugs()), "bugs")
	// Output: held with 0 bugs
}
