package search

import (
	"fmt"
	"slices"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/worker"
	"github.com/shakedown/shakedown/report"
)

// Check replays the target's saved scenarios, each as a subtest, and searches in
// the subtest "search". It saves what it finds, and fails t on a violation.
func Check(t *testing.T, target contract.Target, opts ...Option) {
	t.Helper()
	s, _ := begin(t, target, opts)
	if s == nil {
		return
	}
	defer s.end()
	if !s.obeyCommand() {
		return
	}
	searched := false // -run may ask for one replay
	s.run(t, s.savedPaths(t), func(yield func(*draw) bool) {
		t.Helper()
		t.Run("search", func(t *testing.T) {
			t.Helper()
			searched = true
			s.replayBaseline(t)
			s.draws(yield)
			s.printVerdicts(t)
		})
	})
	if searched {
		s.printHint(t)
	}
	s.followAdapter(t)
}

// obeyCommand does what the command asks of a test through the environment, and
// reports whether that leaves a search to run.
func (s *search) obeyCommand() bool {
	s.t.Helper()
	if s.Target != "" && s.Target != s.plan.Name {
		return false
	}
	s.reportDir = s.Out
	switch {
	case s.List:
		s.mode = listing
	case s.Replay != "":
		s.mode = replaying
		s.replayFile(s.t, s.Replay)
	default:
		s.mode = checking
	}
	return s.mode == checking
}

// Search searches the target and returns what it found. It neither reads nor
// saves scenarios, and fails t only if the target cannot be run.
func Search(t *testing.T, target contract.Target, opts ...Option) *report.Report {
	t.Helper()
	return value(t, target, opts, func(s *search) { s.run(t, nil, s.draws) })
}

// Replay is like [Search], for one given scenario.
func Replay(t *testing.T, target contract.Target, saved corpus.Scenario, opts ...Option) *report.Report {
	t.Helper()
	return value(t, target, opts, func(s *search) {
		s.mode = replaying
		scenario, err := saved.Decode(&s.plan.Spec)
		if err != nil {
			s.fail(err)
			return
		}
		for _, b := range s.replay("", scenario) {
			s.add(b)
		}
	})
}

func value(t *testing.T, target contract.Target, opts []Option, do func(*search)) *report.Report {
	t.Helper()
	s, earlier := begin(t, target, opts)
	if s == nil {
		return earlier
	}
	if s.Soak != 0 {
		s.reportDir = s.Out
	}
	defer s.end()
	do(s)
	s.findHint()
	r := s.report()
	worker.Remember(s.call, r)
	if why := r.Targets[0].Error; why != "" {
		t.Fatalf("shakedown: %s could not be run: %s", s.plan.Name, why)
	}
	s.followAdapter(t)
	return r
}

// Run is like [Search] where there is no test, and so no worker but this process.
func Run(target contract.Target, opts ...Option) (*report.Report, error) {
	// Package synctest wants a test to make its bubbles in, and uses nothing of it.
	s, err := prepare(new(testing.T), target, append(slices.Clip(opts), inProcess))
	if err != nil {
		return nil, err
	}
	s.chooseWorker()
	s.run(s.t, nil, s.draws)
	s.findHint()
	if s.err != nil {
		return nil, fmt.Errorf("%s could not be run: %w", s.plan.Name, s.err)
	}
	return s.report(), nil
}

// Probe returns the target's plan, and its traits.
// To learn those it builds the target a few times, in this process.
func Probe(t *testing.T, target contract.Target) (*play.Plan, play.Traits) {
	t.Helper()
	s := mustPrepare(t, target, []Option{inProcess})
	s.chooseWorker()
	s.run(t, nil, s.probes)
	return s.plan, s.traits()
}

func inProcess(o *Options) { o.InProcess = true }

// begin returns the search to run. In a worker's process it either serves and never
// returns, or returns what this call gave in the test's own.
func begin(t *testing.T, target contract.Target, opts []Option) (*search, *report.Report) {
	t.Helper()
	s := mustPrepare(t, target, opts)
	s.call = worker.NextCall(t, s.plan.Name)
	if worker.IsChild() {
		return nil, worker.Serve(s.call, s.local)
	}
	s.chooseWorker()
	return s, nil
}
