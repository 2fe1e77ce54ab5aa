package merge

import (
	"cmp"
	"slices"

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
		m.results[key], m.Results = len(m.Results), append(m.Results, res)
		return
	}
	m.Results[i] = m.Results[i].Merge(res)
}
