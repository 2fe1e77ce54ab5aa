package intervaltest_test

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract/intervaltest"
)

func ExampleTarget() {
	timeouts := intervaltest.Target{
		Name: "timeouts",
		Scale: func(d time.Duration, factor float64) time.Duration {
			return time.Duration(float64(d) * factor).Round(time.Millisecond)
		},
		Slack:   time.Millisecond,
		Longest: 24 * time.Hour,
	}
	// In a test: props.Check(t, timeouts), or fuzz.Check(f, timeouts)
	if spec, err := timeouts.Spec(); err == nil {
		fmt.Println(spec.Invariants[0].Name)
	}
	// Output: interval.within-error
}
