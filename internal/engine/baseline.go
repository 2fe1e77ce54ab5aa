package engine

import (
	"maps"
	"slices"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/corpusfile"
	"github.com/shakedown/shakedown/report"
)

// A pass is a scenario that broke an invariant when it was saved, and breaks none now.
type pass struct{ invariant, fingerprint string }

func fingerprint(scenario contract.Scenario) string {
	return (&report.Violation{Scenario: corpus.Encode(scenario)}).Fingerprint()
}

// retry replays a scenario that once broke the invariant, and notes if it passes.
// One that breaks another invariant has not passed, since that may hide the first.
func (s *search) retry(invariant string, scenario contract.Scenario) map[string]*found {
	before, discarded := s.tally.Scenarios, s.discarded
	broken := s.replay(invariant, scenario)
	passed := s.err == nil && s.tally.Scenarios > before && s.discarded == discarded
	for name := range broken {
		passed = passed && name != invariant && s.plan.Waive[name] != ""
	}
	if p := (pass{invariant, fingerprint(scenario)}); passed && !slices.Contains(s.passes, p) {
		s.passes = append(s.passes, p)
	}
	return broken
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
		invariant, scenario, err := s.load(path)
		if err != nil || s.found[invariant] != nil {
			continue
		}
		broken := s.retry(invariant, scenario)
		for _, name := range slices.Sorted(maps.Keys(broken)) {
			if s.found[name] == broken[name] {
				s.save(name, broken[name])
			}
		}
	}
}
