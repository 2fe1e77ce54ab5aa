package racetest_test

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/shakedown/shakedown/contract/racetest"
)

// A test needs a target, and the one line that checks it:
//
//	func TestOnce(t *testing.T) { props.Check(t, once) }
//
// Run is an ordinary function. A plain call tries one order of its goroutines, and
// Check tries thousands.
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

	fmt.Println(once.Name, "returns", once.Run())
	// Output: once returns <nil>
}
