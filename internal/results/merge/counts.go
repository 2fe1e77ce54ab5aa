package merge

import (
	"cmp"
	"slices"

	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/results"
	"github.com/shakedown/shakedown/report"
)

type targetKey struct{ pkg, test, name string }

func keyOf(t report.Target) targetKey   { return targetKey{t.Package, t.Test, t.Name} }
func ownerOf(r report.Result) targetKey { return targetKey{r.Package, r.Test, r.Target} }

type resultKey struct {
	targetKey
	invariant string
}

func (m *merger) addTarget(t report.Target) {
	i, ok := m.targets[keyOf(t)]
	if !ok {
		t.Faults = slices.Clone(t.Faults)
		m.targets[keyOf(t)], m.Targets = len(m.Targets), append(m.Targets, t)
		return
	}
	sum := &m.Targets[i]
	sum.Scenarios += t.Scenarios
	sum.Refused += t.Refused
	sum.Discarded += t.Discarded
	sum.Steps += t.Steps
	sum.Mended = slices.Compact(slices.Sorted(slices.Values(slices.Concat(sum.Mended, t.Mended))))
	sum.Stock = cmp.Or(sum.Stock, t.Stock)
	sum.Elapsed += t.Elapsed
	sum.Simulated, sum.Error = max(sum.Simulated, t.Simulated), cmp.Or(sum.Error, t.Error)
	for _, f := range t.Faults {
		if j := slices.IndexFunc(sum.Faults, func(own report.Fault) bool { return own.Name == f.Name }); j >= 0 {
			sum.Faults[j].Planned += f.Planned
			sum.Faults[j].Fired += f.Fired
		} else {
			sum.Faults = append(sum.Faults, f)
		}
	}
}

func (m *merger) addResult(res report.Result) {
	key := resultKey{ownerOf(res), res.Invariant}
	i, ok := m.results[key]
	if !ok {
		res.Passed = slices.Clone(res.Passed)
		m.results[key], m.Results = len(m.Results), append(m.Results, res)
		return
	}
	sum := &m.Results[i]
	checks, passed := sum.Checks+res.Checks, slices.Concat(sum.Passed, res.Passed)
	order := results.Precedence(res.Verdict, sum.Verdict)
	if order < 0 || order == 0 && smaller(res.Violation, sum.Violation) {
		*sum = res
	}
	sum.Checks, sum.Passed = checks, passed
}

// smaller prefers fewer steps to read, and then fewer to play.
func smaller(v, other *report.Violation) bool {
	if v == nil || other == nil {
		return v != nil
	}
	written, played := countSteps(v.Scenario.Steps)
	otherWritten, otherPlayed := countSteps(other.Scenario.Steps)
	return cmp.Or(cmp.Compare(written, otherWritten), cmp.Compare(played, otherPlayed), cmp.Compare(len(v.Input), len(other.Input))) < 0
}

func countSteps(steps []corpus.Step) (written int, played float64) {
	for _, s := range steps {
		w, p := countSteps(s.Steps)
		written, played = written+1+w, played+max(1, float64(s.Times))*max(1, p)
	}
	return written, played
}
