// Package props searches for a scenario that breaks a contract, with gopter.
//
//	func TestBucket(t *testing.T) { props.Check(t, bucket) }
//
// A plain go test uses a fixed seed and a fixed amount of work, about two seconds
// a target, so it is repeatable. SHAKEDOWN_SEED changes the seed, and
// SHAKEDOWN_BUDGET gives each target a duration instead.
//
// # What gopter does
//
// Scenarios come from a gopter.Gen, which [Gen] returns for properties of your own. With
// [Configs] and [Arg] it takes values from your generators, and their shrinkers make those
// values small. Gopter does not run the search or shrink the steps and the schedule, because
// both must go on after the process that played a scenario has crashed.
//
// # Workers
//
// Scenarios are played in a worker: the test binary, built once more with a
// scheduler that decides the order of goroutines, and run again for that one test.
// TestMain and whatever the test does before the call therefore run again in each
// worker, and must lead to the same call. For a debugger, or set-up that is costly,
// use [InProcess] or SHAKEDOWN_INPROCESS=1.
package props

import (
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/search"
	"github.com/shakedown/shakedown/internal/worker"
	"github.com/shakedown/shakedown/report"
)

// Check replays the target's saved scenarios and then searches for new ones. It
// fails t for each invariant that is violated, or if the target cannot be run,
// and logs the other verdicts.
//
// Each violation is shrunk and saved under testdata/shakedown/<target>/. A saved
// scenario is a subtest named after its file, and the search is the subtest "search".
func Check(t *testing.T, target contract.Target, opts ...Option) {
	t.Helper()
	search.Check(t, target, options(opts)...)
}

// Search is like [Check], but returns its results, so a test can expect a
// violation. It neither replays nor saves scenarios, and runner check ignores it.
// It fails t only if the target cannot be run.
func Search(t *testing.T, target contract.Target, opts ...Option) *report.Report {
	t.Helper()
	return search.Search(t, target, options(opts)...)
}

// Replay is like [Search] for one given scenario, which it does not shrink.
func Replay(t *testing.T, target contract.Target, scenario corpus.Scenario, opts ...Option) *report.Report {
	t.Helper()
	return search.Replay(t, target, scenario, options(opts)...)
}

// Run is like [Search] for code that has no test, such as an Example. It plays in this
// process, as with [InProcess], and so cannot outlive a crash that is not recovered.
func Run(target contract.Target, opts ...Option) (*report.Report, error) {
	return search.Run(target, options(opts)...)
}

// An Option changes how a search runs. It takes precedence over the environment.
type Option func(*search.Options)

// Seed sets the seed.
func Seed(seed int64) Option { return func(o *search.Options) { o.Seed = seed } }

// Budget searches for a length of real time, instead of a fixed amount of work.
func Budget(d time.Duration) Option { return func(o *search.Options) { o.Budget = d } }

// Effort multiplies the fixed amount of work. It has no effect under a budget.
func Effort(times float64) Option { return func(o *search.Options) { o.Effort = times } }

// Until ends the search once the named invariant is found broken.
func Until(invariant string) Option { return func(o *search.Options) { o.Until = invariant } }

// InProcess plays scenarios in the test's own process. That has the scheduler only
// if it was built with the GOFLAGS from runner flags.
func InProcess() Option { return func(o *search.Options) { o.InProcess = true } }

// Corpus keeps saved scenarios under dir, instead of testdata/shakedown.
func Corpus(dir string) Option { return func(o *search.Options) { o.Corpus = dir } }

func options(opts []Option) []search.Option {
	all := []search.Option{func(o *search.Options) {
		o.Search = "props"
		o.Strategy = func(plan *play.Plan, d worker.Draw, try func(contract.Scenario) bool) error {
			byNumber(plan, d, try)
			if o.Generators == nil {
				return nil
			}
			return o.Generators.Err()
		}
	}}
	for _, opt := range opts {
		all = append(all, search.Option(opt))
	}
	return all
}
