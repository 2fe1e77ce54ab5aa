package search

import (
	"sync"
	"testing"

	"github.com/shakedown/shakedown/report"
)

// A call identifies one search in a way that a worker, which runs the same test
// from its start, arrives at too.
type call struct {
	Test, Target string
	// Nth counts the earlier calls that the test made for that target.
	Nth int
}

// calls holds what each call of a running test returned. A worker is given these
// results on its way to a later call, so the test takes the same path there.
var calls = struct {
	sync.Mutex
	results map[call]*report.Report
}{results: map[call]*report.Report{}}

func nextCall(t *testing.T, target string) call {
	calls.Lock()
	defer calls.Unlock()
	c := call{Test: t.Name(), Target: target}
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

func remember(c call, r *report.Report) {
	calls.Lock()
	defer calls.Unlock()
	calls.results[c] = r
}

func recall(c call) *report.Report {
	calls.Lock()
	defer calls.Unlock()
	if r := calls.results[c]; r != nil {
		return r
	}
	return &report.Report{Schema: report.Schema}
}
