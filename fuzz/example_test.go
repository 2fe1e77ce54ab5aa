package fuzz_test

import (
	"fmt"
	"log"
	"time"

	"github.com/shakedown/shakedown/contract/intervaltest"
	"github.com/shakedown/shakedown/impl/interval"
	"github.com/shakedown/shakedown/props"
)

// [fuzz.Scale] and its kin take a bare function. A target also says how exact it
// must be, and how far. Either way the fuzz test is one line:
//
//	func FuzzTimeouts(f *testing.F) { fuzz.Check(f, timeouts) }
func Example() {
	timeouts := intervaltest.Target{Name: "timeouts", Scale: interval.Scale, Slack: time.Millisecond, Longest: 24 * time.Hour}

	// Only go test can start the fuzzer. The property search takes the same target.
	r, err := props.Run(timeouts, props.Effort(0.05))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("interval.within-error").Verdict, "with", len(r.Bugs()), "bugs")
	// Output: held with 0 bugs
}
