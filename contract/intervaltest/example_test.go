package intervaltest_test

import (
	"fmt"
	"log"
	"time"

	"github.com/shakedown/shakedown/contract/intervaltest"
	"github.com/shakedown/shakedown/props"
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

	// In a test: props.Check(t, timeouts)
	r, err := props.Run(timeouts, props.Effort(0.05))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("interval.within-error").Verdict, "with", len(r.Bugs()), "bugs")
	// Output: held with 0 bugs
}
