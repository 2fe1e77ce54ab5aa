package search

import (
	"slices"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play/cause"
	"github.com/shakedown/shakedown/internal/store/corpusfile"
	"github.com/shakedown/shakedown/report"
)

// A pass is a scenario that broke an invariant when it was saved, and breaks none now.
type pass struct{ invariant, fingerprint string }

func fingerprint(scenario contract.Scenario) string {
	return (&report.Violation{Scenario: corpus.Encode(scenario)}).Fingerprint()
}

// recheck replays a scenario that once broke the invariant, and notes if it passes.
// One that breaks another invariant has not passed, since that may hide the first.
func (s *search) recheck(invariant string, scenario contract.Scenario) (bugs []*bug, passed bool) {
	before, discarded, unconfirmed := s.tally.Scenarios, s.discarded, len(s.unconfirmed[invariant])
	bugs = s.replay(invariant, scenario)
	passed = !s.halted() && s.tally.Scenarios > before && s.discarded == discarded && len(s.unconfirmed[invariant]) == unconfirmed &&
		!slices.ContainsFunc(bugs, func(b *bug) bool { return s.fails(b) || b.finding(invariant) != nil })
	if p := (pass{invariant, fingerprint(scenario)}); passed && !slices.Contains(s.passes, p) {
		s.passes = append(s.passes, p)
	}
	return bugs, passed
}

// replayBaseline replays the violations of an earlier report, whose files may be
// gone. One that still fails is saved again. One that no longer fits the target is
// left out, and so is never called fixed.
func (s *search) replayBaseline(t testing.TB) {
	t.Helper()
	if s.Baseline == "" {
		return
	}
	paths, err := corpusfile.Paths(corpusfile.Dir(s.Baseline, s.plan.Name))
	s.fail(err)
	for _, path := range paths {
		file, scenario, err := s.load(path)
		if err != nil || slices.ContainsFunc(s.breaking(file.Invariant), func(b *bug) bool {
			return b.cause(file.Invariant).Same(cause.Of(scenario, *b.finding(file.Invariant)))
		}) {
			continue
		}
		bugs, _ := s.recheck(file.Invariant, scenario)
		for _, b := range bugs {
			s.add(b)
			if s.fails(b) && b.within == nil {
				s.save(b)
			}
		}
	}
}
