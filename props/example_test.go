package props_test

import (
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/contract/limitertest"
)

// A test needs only a target, and the one line that checks it:
//
//	func TestUploads(t *testing.T) { props.Check(t, uploads) }
func Example() {
	uploads := limitertest.Target{
		Name: "uploads",
		New: func(c limitertest.Config) (limitertest.Ops, error) {
			l := rate.NewLimiter(rate.Limit(c.Rate), c.Burst)
			return limitertest.Ops{AllowN: l.AllowN}, nil
		},
		Configs: []limitertest.Config{{Every: 3 * time.Second, Burst: 5}},
	}

	spec, err := uploads.Spec()
	if err != nil {
		panic(err)
	}
	fmt.Println("Check searches", spec.Name, "at", spec.Pinned[0])
	// Output: Check searches uploads at rate 1/3s, burst 5
}
