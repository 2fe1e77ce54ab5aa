package pooltest_test

import (
	"fmt"
	"log"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/props"
)

func ExampleTarget() {
	target := pooltest.Target{Name: "uploads", New: channelSemaphore, Configs: []pooltest.Config{{Size: 4}}}

	// In a test: props.Check(t, target)
	r, err := props.Run(target, props.Effort(0.05))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("pool.within-size").Verdict, "with", len(r.Bugs()), "bugs")
	// Output: held with 0 bugs
}
