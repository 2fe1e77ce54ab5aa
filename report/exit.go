package report

import (
	"slices"

	"github.com/shakedown/shakedown/contract"
)

// The exit codes of the command.
const (
	ExitHeld     = 0 // everything held or was waived
	ExitViolated = 1 // an invariant was violated
	ExitError    = 2 // bad usage, input or environment
	ExitUnproven = 3 // nothing was violated, but something was not judged
)

// ExitCode sums r up. A violation comes first, because it stands whatever else
// went wrong, and then a target that could not be run. A report that is partial,
// or that has no results for one of its targets, is never [ExitHeld].
func (r *Report) ExitCode() int {
	switch {
	case len(r.With(contract.Violated)) > 0:
		return ExitViolated
	case slices.ContainsFunc(r.Targets, func(t Target) bool { return t.Error != "" }):
		return ExitError
	case r.Partial, len(r.Results) == 0, len(r.With(contract.Held, contract.Waived)) < len(r.Results),
		slices.ContainsFunc(r.sections(), func(s section) bool { return len(s.results) == 0 }):
		return ExitUnproven
	}
	return ExitHeld
}

// A section is a target with its results.
type section struct {
	Target
	results []Result
}

// sections groups the results by target. A name alone does not tell targets
// apart: two tests may use the same one.
func (r *Report) sections() []section {
	type key struct{ pkg, test, name string }
	var sections []section
	index := map[key]int{}
	find := func(t Target) *section {
		k := key{t.Package, t.Test, t.Name}
		if _, ok := index[k]; !ok {
			index[k] = len(sections)
			sections = append(sections, section{Target: t})
		}
		return &sections[index[k]]
	}
	for _, t := range r.Targets {
		if s := find(t); s.Error == "" {
			s.Error = t.Error
		}
	}
	for _, res := range r.Results {
		s := find(Target{Package: res.Package, Test: res.Test, Name: res.Target})
		s.results = append(s.results, res)
	}
	return sections
}
