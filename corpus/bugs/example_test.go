package bugs_test

import (
	"fmt"

	"github.com/shakedown/shakedown/corpus/bugs"
)

func ExampleNamed() {
	// To see what a failure looks like, give this target to props.Check.
	spec, err := bugs.Named("drifting-bucket").Spec()
	if err != nil {
		panic(err)
	}
	fmt.Println(spec.Name, "breaks the contract of a", spec.Contract)
	// Output: drifting-bucket breaks the contract of a limiter
}
