package runnertest_test

import (
	"fmt"
	"log"
	"time"

	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/props"
)

func ExampleTarget() {
	target := runnertest.Target{
		Name:    "rule-syncer",
		New:     waitsFirst, // builds the runner, and returns its Loop and Trigger
		Configs: []runnertest.Config{{Min: 3 * time.Second, Max: 10 * time.Second, Burst: 1}},
	}

	// In a test: props.Check(t, target)
	r, err := props.Run(target, props.Effort(0.05))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("runner.min-gap").Verdict, "with", len(r.Bugs()), "bugs")
	// Output: held with 0 bugs
}
