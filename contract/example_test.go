package contract_test

import (
	"fmt"
	"log"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/props"
)

// A contract for a cache whose entries expire.
func Example() {
	ttl := contract.Duration("ttl", time.Minute, time.Second, time.Hour)
	length := contract.Duration("for", time.Second, 0, 24*time.Hour)
	put := &contract.Op{Name: "put"}
	sleep := &contract.Op{Name: "sleep", Fields: []*contract.Field{length.Field}}
	expires := &contract.Invariant{Name: "cache.expires", Guarantee: "An entry is gone once its time is up."}

	spec := &contract.Spec{
		Name: "sessions", Contract: "cache",
		Config:     []*contract.Field{ttl.Field},
		Ops:        []*contract.Op{put, sleep},
		Invariants: []*contract.Invariant{expires},
		Play: func(run contract.Run) {
			lifetime := ttl.In(run.Config())
			c, due := &cache{ttl: lifetime}, time.Duration(0)
			for step := range run.Steps() {
				switch step.Op {
				case put:
					c.put()
					due = run.Now() + lifetime
				case sleep:
					run.Sleep(length.In(step.Args))
				}
				if run.Now() >= due {
					run.Check(expires, !c.has(), "the entry is there %v after it was due", run.Now()-due)
				}
			}
		},
	}

	// In a test: props.Check(t, spec)
	r, err := props.Run(spec, props.Effort(0.05))
	if err != nil {
		log.Fatal(err)
	}
	for _, bug := range r.Bugs() {
		fmt.Println(bug.Invariant, bug.Violation.Config, bug.Violation.Steps)
	}
	// Output: cache.expires ttl 1m [put sleep 1m]
}

// A cache is the code under test. It holds one entry, a nanosecond too long.
type cache struct {
	ttl   time.Duration
	until time.Time
}

func (c *cache) put()      { c.until = time.Now().Add(c.ttl) }
func (c *cache) has() bool { return !time.Now().After(c.until) }
