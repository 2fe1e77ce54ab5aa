// Package search looks for violations in a target, shrinks them and reports them.
// [search.run] is the whole of it in outline. The property search, the fuzzer and chaos
// differ only in where their scenarios come from.
package search

import (
	"iter"
	"testing"
	"time"

	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/worker"
	"github.com/shakedown/shakedown/report"
)

// A search is one call of [Check], [Search] or their kin. It runs in the test's own
// process, and has a worker play its scenarios.
type search struct {
	Options
	mode mode
	t    testing.TB
	call worker.Call
	plan *play.Plan
	// target leads to the plans that declarations would give, and settings holds its fields in words.
	target   *play.Declared
	settings map[string]string
	// hintTrial, if set, makes this the trial of a hint.
	hintTrial *hintTrial

	player
	effort
	learnt
	unjudged
	sweep sweep

	bugs []*bug
	// extraShrinks counts, by invariant, the failures shrunk in search of another cause.
	extraShrinks map[string]int
	// passes holds the saved scenarios that pass, and fixed the files of those that were accepted bugs.
	passes []pass
	fixed  []string
	// hint holds the lines with which violations have been seen to go.
	hint *report.Hint
	// traced is the outcome of a scenario that was replayed alone.
	traced play.Outcome

	// reportDir, if set, is where the command wants the report kept current.
	reportDir string
	published time.Time
	// err says why the target cannot be run, and fileErr what is wrong with its
	// saved scenarios, which does not stop the search.
	err, fileErr error
	errPrinted   bool
}

// A mode is what a search is for.
type mode int

const (
	// returning gives its results as a value, and neither reads nor saves scenarios.
	returning mode = iota
	// checking replays the saved scenarios, saves what it finds, and fails the test.
	checking
	// replaying plays one given scenario.
	replaying
	// listing only names the target.
	listing
)

// run replays what is saved, and then plays all that the source draws. Each new failure is
// shrunk, confirmed in a fresh process, and recorded. Confirming comes after shrinking, as it
// is the shrunk scenario that is reported and must replay.
func (s *search) run(t testing.TB, saved []string, source iter.Seq[*draw]) {
	t.Helper()
	for _, path := range saved {
		s.replaySaved(t, path)
	}
	for d := range source {
		s.playDraw(d)
		for found := range s.newFailures(d) {
			small, isNew := found.shrunk()
			switch {
			case !isNew:
			case small.confirm():
				s.record(small)
			case found.confirm(): // what earlier plays left in the worker misled the shrinking
				s.record(found)
			default:
				s.doubtFailure(found)
			}
		}
	}
}

func newSearch(t testing.TB, target *play.Declared, o Options) *search {
	return &search{
		Options:      o,
		mode:         returning,
		t:            t,
		plan:         target.Plan,
		target:       target,
		effort:       effort{began: time.Now()},
		unjudged:     unjudged{unconfirmed: map[string][]string{}},
		extraShrinks: map[string]int{},
	}
}

func (s *search) end() {
	s.publish(false)
	s.worker.Stop()
}

func (s *search) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// halted reports whether no further scenario can be played.
func (s *search) halted() bool { return s.err != nil || s.testEnded != "" || s.spinners > maxSpinners }

// decided reports whether more scenarios would change nothing.
func (s *search) decided() bool { return s.halted() || s.cannotJudge || s.reached() }
