package queuetest_test

import (
	"fmt"
	"log"

	"github.com/shakedown/shakedown/contract/queuetest"
	"github.com/shakedown/shakedown/props"
)

func Example() {
	jobs := queuetest.Target{
		Name: "jobs",
		New: func(queuetest.Config) (queuetest.Ops, error) {
			q := make(chan string, 100)
			return queuetest.Ops{
				Add:      func(job string) { q <- job },
				Get:      func() (string, bool) { job, open := <-q; return job, !open },
				ShutDown: func() { close(q) },
			}, nil
		},
		KeepsDuplicates: true,
		NoLateAdds:      true, // they would send on a closed channel
	}

	// In a test: props.Check(t, jobs)
	r, err := props.Run(jobs, props.Effort(0.05))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("queue.no-lost-item").Verdict, "with", len(r.Bugs()), "bugs")
	// Output: held with 0 bugs
}
