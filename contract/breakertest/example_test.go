package breakertest_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract/breakertest"
)

// A test needs a target, and the one line that checks it:
//
//	func TestBreaker(t *testing.T) { props.Check(t, breaker) }
//
// Check calls New for each of thousands of scenarios. Here is one, played by hand.
func Example() {
	breaker := breakertest.Target{
		Name: "breaker",
		New:  simple, // builds the breaker, and returns breakertest.Ops{Call: b.Call}
		// After the cooldown it lets every call through, and one success closes it.
		TrialLimit: breakertest.NoLimit,
		OneSuccess: true,
	}

	b, _ := breaker.New(breakertest.Config{Threshold: 2, Cooldown: time.Hour})
	for range 3 {
		fmt.Println(b.Call(func() error { return errors.New("the service is down") }))
	}
	// Output:
	// the service is down
	// the service is down
	// the circuit is open
}
