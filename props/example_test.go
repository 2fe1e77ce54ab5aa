package props_test

import (
	"fmt"
	"log"
	"reflect"
	"time"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/gen"
	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/props"
)

func Example() {
	uploads := limitertest.Target{
		Name: "uploads",
		New: func(c limitertest.Config) (limitertest.Ops, error) {
			l := rate.NewLimiter(rate.Limit(c.Rate), c.Burst)
			return limitertest.Ops{AllowN: l.AllowN}, nil
		},
		Configs: []limitertest.Config{{Every: 3 * time.Second, Burst: 5}},
	}

	// In a test: props.Check(t, uploads)
	r, err := props.Run(uploads, props.Effort(0.05))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("limiter.within-rate").Verdict, "with", len(r.Bugs()), "bugs")
	// Output: held with 0 bugs
}

// The search draws only the bursts that this service can be given, and shrinks among them.
func ExampleConfigs() {
	uploads := limitertest.Target{
		Name: "uploads",
		New: func(c limitertest.Config) (limitertest.Ops, error) {
			l := rate.NewLimiter(rate.Limit(c.Rate), int(uint8(c.Burst))) // a bug: large bursts wrap
			return limitertest.Ops{AllowN: l.AllowN}, nil
		},
	}
	configs := gen.Struct(reflect.TypeFor[limitertest.Config](), map[string]gopter.Gen{
		"Every": gen.Const(time.Second),
		"Burst": gen.IntRange(100, 500),
	})

	r, err := props.Run(uploads, props.Configs(configs), props.Until("limiter.starts-full"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("limiter.starts-full").Violation.Config)
	// Output: rate 1/s, burst 256
}
