package pooltest_test

import (
	"fmt"

	"github.com/shakedown/shakedown/contract/pooltest"
)

func ExampleTarget() {
	target := pooltest.Target{Name: "uploads", New: channelSemaphore, Configs: []pooltest.Config{{Size: 4}}}
	// In a test: props.Check(t, target)
	if spec, err := target.Spec(); err == nil {
		fmt.Println(spec.Contract, spec.Pinned)
	}
	// Output: pool [size 4]
}
