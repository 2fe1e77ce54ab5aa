package breakertest_test

import (
	"fmt"
	"log"

	"github.com/shakedown/shakedown/contract/breakertest"
	"github.com/shakedown/shakedown/props"
)

func Example() {
	breaker := breakertest.Target{
		Name: "breaker",
		New:  simple, // builds the breaker, and returns breakertest.Ops{Call: b.Call}
		// After the cooldown it lets every call through, and one success closes it.
		TrialLimit: breakertest.NoLimit,
		OneSuccess: true,
	}

	// In a test: props.Check(t, breaker)
	r, err := props.Run(breaker, props.Effort(0.05))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("breaker.shields").Verdict, "with", len(r.Bugs()), "bugs")
	// Output: held with 0 bugs
}
