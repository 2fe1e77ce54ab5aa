package fuzz_test

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract/intervaltest"
	"github.com/shakedown/shakedown/impl/interval"
)

// [fuzz.Scale] and its kin take a bare function. A target also says how exact it
// must be, and how far. Either way the fuzz test is one line:
//
//	func FuzzTimeouts(f *testing.F) { fuzz.Check(f, timeouts) }
func Example() {
	timeouts := intervaltest.Target{Name: "timeouts", Scale: interval.Scale, Slack: time.Millisecond, Longest: 24 * time.Hour}

	spec, err := timeouts.Spec()
	if err != nil {
		panic(err)
	}
	fmt.Println("Check fuzzes", spec.Name, "under the contract", spec.Contract)
	// Output: Check fuzzes timeouts under the contract interval
}
