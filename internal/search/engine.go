// Package search searches a target for violations, shrinks them and reports
// them. The three searches differ only in the [Strategy] that they give it.
//
// The test's own process directs. Scenarios are played in a worker, which is the
// same test, built with the scheduler and run up to the same call. It is replaced when it crashes.
package search

import (
	"fmt"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/internal/store/corpusfile"
	"github.com/shakedown/shakedown/report"
)

// A Strategy calls try with scenario number d.From, then the next and so on,
// until it returns false. Each must depend on nothing but d and its number.
type Strategy func(p *play.Plan, d Draw, try func(contract.Scenario) bool)

// A Draw says where in a search to draw scenarios.
type Draw struct {
	Seed, From int64
	play.Traits
}

// Options says how to search. The environment gives the defaults.
type Options struct {
	settings.Values
	// Search names the strategy in reports.
	Search   string
	Strategy Strategy
	// Effort multiplies the fixed amount of work, when there is no Budget.
	Effort float64
	// Corpus is the directory that holds the saved scenarios of every target.
	Corpus string
	// Stock, if set, is the reason not to build a worker with the scheduler.
	Stock string
}

// An Option changes the defaults.
type Option func(*Options)

const (
	// defaultWork is the estimated CPU time of a search with no budget.
	defaultWork = 2 * time.Second
	// A search with a budget does a quarter of it in work, up to leastWork, even
	// if that takes it maxOvertime longer.
	leastWork, maxOvertime = 50 * time.Millisecond, 2 * time.Second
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
	if !s.takeOrders() {
		return
	}
	s.replaySaved(t)
	searched := false
	t.Run("search", func(t *testing.T) {
		t.Helper()
		searched = true
		s.replayBaseline(t)
		s.explore()
		s.tell(t)
	})
	if searched { // -run may have asked for one replay
		s.tellHint(t)
	}
	s.followAdapter(t)
}

// takeOrders does what the command asks of a test through the environment, and
// reports whether that leaves a search to run.
func (s *search) takeOrders() bool {
	s.t.Helper()
	if s.Target != "" && s.Target != s.plan.Name {
		return false
	}
	s.publishing, s.saving = s.Out != "", true
	if s.listing = s.List; !s.listing && s.Replay != "" {
		s.alone = true
		s.replayFile(s.t, s.Replay)
	}
	return !s.listing && !s.alone
}

// Search searches the target and returns what it found. It neither reads nor
// saves scenarios, and fails t only if the target cannot be run.
func Search(t *testing.T, target contract.Target, opts ...Option) *report.Report {
	t.Helper()
	return value(t, target, opts, (*search).explore)
}

// Replay is like [Search], for one given scenario.
func Replay(t *testing.T, target contract.Target, saved corpus.Scenario, opts ...Option) *report.Report {
	t.Helper()
	return value(t, target, opts, func(s *search) {
		s.alone = true
		scenario, err := saved.Decode(&s.plan.Spec)
		if s.fail(err); err != nil {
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
	s.publishing = s.Out != "" && s.Soak != 0
	defer s.end()
	do(s)
	s.findHint()
	r := s.report()
	remember(s.call, r)
	if why := r.Targets[0].Error; why != "" {
		t.Fatalf("shakedown: %s could not be run: %s", s.plan.Name, why)
	}
	s.followAdapter(t)
	return r
}

// Probe returns the target's plan, and its traits.
// To learn those it builds the target a few times, in this process.
func Probe(t *testing.T, target contract.Target) (*play.Plan, play.Traits) {
	t.Helper()
	s := prepare(t, target, []Option{func(o *Options) { o.InProcess = true }})
	s.hire()
	s.probe()
	return s.plan, s.traits()
}

// begin returns the search to run. In a worker it either serves and never
// returns, or returns what this call gave in the directing process.
func begin(t *testing.T, target contract.Target, opts []Option) (*search, *report.Report) {
	t.Helper()
	s := prepare(t, target, opts)
	s.call = nextCall(t, s.plan.Name)
	if IsWorker() {
		return nil, attend(s.call, s.local)
	}
	s.hire()
	return s, nil
}

func prepare(t testing.TB, target contract.Target, opts []Option) *search {
	t.Helper()
	env, envErr := settings.Read()
	o := Options{Values: env, Effort: 1, Corpus: corpusfile.Root}
	for _, opt := range opts {
		opt(&o)
	}
	if o.Soak != 0 {
		o.Effort, o.Budget = o.Soak, 0
	}
	plan, err := play.NewPlan(target)
	switch {
	case envErr != nil:
		err = envErr
	case err != nil:
	case !(o.Effort > 0 && o.Effort < 1e6) || o.Budget < 0:
		err = fmt.Errorf("effort %v and budget %v: want them positive", o.Effort, o.Budget)
	case o.Until != "" && plan.Invariant(o.Until) == nil:
		err = fmt.Errorf("target %q has no invariant %q to search until", plan.Name, o.Until)
	}
	if err != nil {
		t.Fatal("shakedown: ", err)
	}
	s := newSearch(t, plan, o)
	s.declared = declared(target, plan)
	return s
}
