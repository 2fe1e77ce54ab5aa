package worker

import (
	"sync"
	"testing"

	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/report"
)

// A Call identifies one search in a way that a worker, which runs the same test
// from its start, arrives at too.
type Call struct {
	Test, Target string
	// Nth counts the earlier calls that the test made for that target.
	Nth int
}

// calls holds what each call of a running test returned. A worker is given these
// results on its way to a later call, so the test takes the same path there.
var calls = struct {
	sync.Mutex
	results map[Call]*report.Report
}{results: map[Call]*report.Report{}}

// NextCall returns the call that the test is making for the target.
func NextCall(t *testing.T, target string) Call {
	calls.Lock()
	defer calls.Unlock()
	c := Call{Test: t.Name(), Target: target}
	for _, taken := calls.results[c]; taken; _, taken = calls.results[c] {
		c.Nth++
	}
	calls.results[c] = nil
	t.Cleanup(func() {
		calls.Lock()
		defer calls.Unlock()
		delete(calls.results, c)
	})
	return c
}

// Remember keeps what a call returned, for the workers of later calls.
func Remember(c Call, r *report.Report) {
	calls.Lock()
	defer calls.Unlock()
	calls.results[c] = r
}

func recall(c Call) *report.Report {
	calls.Lock()
	defer calls.Unlock()
	if r := calls.results[c]; r != nil {
		return r
	}
	return &report.Report{Schema: report.Schema}
}

// loopsBegun holds, for each call that a worker has come to, the latest loop over a map by then.
var loopsBegun = map[Call]uint32{}

// inMapOrder reports whether a worker has come to c by another turn of a loop over a map than to the
// call before it. The test's own process took that map in an order of its own, so Nth is no guide.
func inMapOrder(c Call) bool {
	begun, resumed := sched.MapLoops()
	loopsBegun[c] = begun
	c.Nth--
	return resumed != 0 && resumed <= loopsBegun[c]
}
