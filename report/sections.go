package report

import (
	"slices"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/results"
)

// A section is a target with its results.
type section struct {
	Target
	// otherSearches are the same target under other searches. Their results are merged in.
	otherSearches []Target
	results       []Result
}

// sections groups the results by target. A name alone does not tell targets
// apart: two tests may use the same one.
func (r *Report) sections() []section {
	var sections []section
	index := map[targetKey]int{}
	find := func(t Target) *section {
		k := t.targetKey()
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
	return joinSearches(sections)
}

// joinSearches joins the sections of a target that several searches checked. Sections
// match if they have the same name and contract, and no search has two such targets in
// the whole report, or failing that in their package. Other sections stay apart, as
// does a section that could not be run or has no results.
func joinSearches(sections []section) []section {
	type key struct{ name, contract, pkg string }
	type use struct {
		key
		search string
	}
	used, ambiguous := map[use]bool{}, map[key]bool{}
	for _, s := range sections {
		for _, k := range []key{{s.Name, s.Contract, ""}, {s.Name, s.Contract, s.Package}} {
			ambiguous[k] = ambiguous[k] || used[use{k, s.Search}]
			used[use{k, s.Search}] = true
		}
	}
	var joined []section
	first := map[key]int{}
	for _, s := range sections {
		k := key{s.Name, s.Contract, ""}
		if ambiguous[k] {
			k.pkg = s.Package
		}
		if !ambiguous[k] && s.Error == "" && len(s.results) > 0 {
			if i, ok := first[k]; ok {
				joined[i].add(s)
				continue
			}
			first[k] = len(joined)
		}
		joined = append(joined, s)
	}
	return joined
}

func (s *section) add(other section) {
	s.otherSearches = append(s.otherSearches, other.Target)
	index := make(map[string]int, len(s.results))
	for i, own := range slices.Backward(s.results) {
		index[own.Invariant] = i
	}
	for _, res := range other.results {
		i, ok := index[res.Invariant]
		if !ok {
			index[res.Invariant] = len(s.results)
			s.results = append(s.results, res)
			continue
		}
		s.results[i] = s.results[i].Merge(res)
	}
}

// proven reports whether every invariant of s held or was waived. A waiver accepts an
// inconclusive one too.
func (s section) proven() bool {
	return len(s.results) > 0 && !slices.ContainsFunc(s.results, func(res Result) bool {
		return res.Verdict != contract.Held && res.Verdict != contract.Waived && (res.Verdict != contract.Inconclusive || res.Waiver == "")
	})
}

// bugs returns the broken results of s, less each one that is reported as the effect of another.
func (s section) bugs() (bugs []Result) {
	for _, res := range s.results {
		bugs = append(append(bugs, res), res.Others...)
	}
	reported := map[string]contract.Verdict{}
	for _, res := range bugs {
		if res.Violation == nil {
			continue
		}
		for _, echo := range res.Violation.Also {
			if reported[echo.Invariant] != contract.Violated {
				reported[echo.Invariant] = res.Verdict
			}
		}
	}
	return slices.DeleteFunc(bugs, func(res Result) bool {
		return !results.Broken(res.Verdict) || res.Violation != nil && res.Violation.Follows != "" && reported[res.Invariant] == res.Verdict
	})
}
