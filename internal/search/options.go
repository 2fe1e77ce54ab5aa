package search

import (
	"fmt"
	"iter"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/internal/store/corpusfile"
	"github.com/shakedown/shakedown/internal/worker"
)

// Options says how to search. The environment gives the defaults.
type Options struct {
	settings.Values
	// Search names the strategy in reports.
	Search   string
	Strategy worker.Strategy
	// Generators, if set, draws some values in the contract's place.
	Generators Generators
	// Effort multiplies the fixed amount of work, when there is no Budget.
	Effort float64
	// Corpus is the directory that holds the saved scenarios of every target.
	Corpus string
	// Stock, if set, is the reason not to build a worker with the scheduler.
	Stock string
}

// An Option changes the defaults.
type Option func(*Options)

// Generators are a user's own source of configurations and arguments. What they draw
// shrinks only to what they offer, as any other value may be one that the user rules out.
type Generators interface {
	// Wrap returns the target as it is searched with them.
	Wrap(contract.Target) contract.Target
	// DrawsConfig reports whether the configuration is theirs.
	DrawsConfig() bool
	// Allows reports whether a candidate has none of their values that the scenario lacks.
	Allows(scenario, candidate contract.Scenario) bool
	// Shrinks yields the latest scenario that they drew, or one made from it, with one of
	// their values smaller.
	Shrinks(contract.Scenario) iter.Seq[contract.Scenario]
	// Err says why a value could not be drawn.
	Err() error
}

// prepare returns a search that has no worker yet, or what is wrong with its target or options.
func prepare(t testing.TB, target contract.Target, opts []Option) (*search, error) {
	env, err := settings.Read()
	if err != nil {
		return nil, err
	}
	o := Options{Values: env, Effort: 1, Corpus: corpusfile.Root}
	for _, opt := range opts {
		opt(&o)
	}
	if o.Soak != 0 {
		o.Effort, o.Budget = o.Soak, 0
	}
	searched := target
	if o.Generators != nil && target != nil {
		searched = o.Generators.Wrap(target)
	}
	plan, err := play.NewPlan(searched)
	switch {
	case err != nil:
		return nil, err
	case !(o.Effort > 0 && o.Effort < 1e6) || o.Budget < 0:
		return nil, fmt.Errorf("effort %v and budget %v: want them positive", o.Effort, o.Budget)
	case o.Until != "" && plan.Invariant(o.Until) == nil:
		return nil, fmt.Errorf("target %q has no invariant %q to search until", plan.Name, o.Until)
	}
	s := newSearch(t, play.Undeclared(plan), o)
	host, _ := t.(*testing.T) // a fuzz test gets one for each input
	s.settings, s.local = settingsOf(target, plan), worker.NewLocal(host, s.target, o.Strategy)
	return s, nil
}

func mustPrepare(t testing.TB, target contract.Target, opts []Option) *search {
	t.Helper()
	s, err := prepare(t, target, opts)
	if err != nil {
		t.Fatal("shakedown: ", err)
	}
	return s
}
