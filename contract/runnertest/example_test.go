package runnertest_test

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract/runnertest"
)

func ExampleTarget() {
	target := runnertest.Target{
		Name:    "rule-syncer",
		New:     waitsFirst, // builds the runner, and returns its Loop and Trigger
		Configs: []runnertest.Config{{Min: 3 * time.Second, Max: 10 * time.Second, Burst: 1}},
	}
	// A test would now call props.Check(t, target).
	spec, err := target.Spec()
	fmt.Println(spec.Pinned, err)
	// Output: [min 3s, max 10s, burst 1] <nil>
}
