package queuetest_test

import (
	"fmt"

	"github.com/shakedown/shakedown/contract/queuetest"
)

// A test needs a target, and the one line that checks it:
//
//	func TestJobs(t *testing.T) { props.Check(t, jobs) }
//
// Check calls New for each of thousands of scenarios. Here is one, played by hand.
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

	q, _ := jobs.New(queuetest.Config{Workers: 1})
	q.Add("a")
	q.ShutDown()
	for range 2 {
		job, shutDown := q.Get()
		fmt.Printf("%q %t\n", job, shutDown)
	}
	// Output:
	// "a" false
	// "" true
}
