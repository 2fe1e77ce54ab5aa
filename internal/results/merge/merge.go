// Package merge joins the reports of shards, or of rounds, into one.
package merge

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shakedown/shakedown/internal/results"
	"github.com/shakedown/shakedown/report"
)

// A Part is a report to merge, with a name for messages, such as its file's.
type Part struct {
	Name string
	*report.Report
}

// Reports joins the shards of one search, or separate searches of one commit. It
// adds their counts and joins their results with [report.Result.Merge]. Work that
// is given twice is counted once, with a warning. If a shard is missing or did not
// finish, the result is partial. Parts of different commits are an error.
func Reports(parts ...Part) (*report.Report, error) {
	if len(parts) == 0 {
		return nil, errors.New("there are no reports to merge")
	}
	if err := compatible(parts); err != nil {
		return nil, err
	}
	// Of a shard that was killed and run again, it is the second try that counts.
	parts = slices.Concat(
		slices.DeleteFunc(slices.Clone(parts), func(p Part) bool { return p.Partial }),
		slices.DeleteFunc(slices.Clone(parts), func(p Part) bool { return !p.Partial }))
	m := &merger{
		Report: report.Report{Schema: report.Schema, Seed: parts[0].Seed}, shards: map[int]Part{}, searched: map[seededTarget]bool{},
		targets: map[targetKey]int{}, results: map[resultKey]int{},
	}
	for _, p := range parts {
		m.add(p)
	}
	m.mergeHints(parts)
	m.finish()
	return &m.Report, nil
}

func compatible(parts []Part) error {
	var committed, sharded Part
	for _, p := range parts {
		if committed.Report == nil && p.Commit != "" {
			committed = p
		}
		if p.Commit != "" && p.Commit != committed.Commit {
			return fmt.Errorf("%s is from another commit than %s: %s, not %s", p.Name, committed.Name, p.Commit, committed.Commit)
		}
		if p.Shards == nil {
			continue
		}
		if sharded.Report == nil {
			sharded = p
		}
		switch err := results.CheckShards(p.Shards.Indexes, p.Shards.Count); {
		case err != nil:
			return fmt.Errorf("%s: %w", p.Name, err)
		case len(p.Shards.Indexes) > 1:
			return fmt.Errorf("%s is already a merge of %d shards: give the shards' own reports", p.Name, len(p.Shards.Indexes))
		case p.Shards.Count != sharded.Shards.Count:
			return fmt.Errorf("%s is one of %d shards, but %s is one of %d", p.Name, p.Shards.Count, sharded.Name, sharded.Shards.Count)
		}
	}
	return nil
}

type merger struct {
	report.Report
	shards   map[int]Part
	searched map[seededTarget]bool
	// targets and results hold indexes into Targets and Results.
	targets map[targetKey]int
	results map[resultKey]int
}

// A seededTarget is the work that one seed gives one target.
type seededTarget struct {
	targetKey
	seed int64
}

func (m *merger) warn(format string, args ...any) {
	m.Warnings = append(m.Warnings, fmt.Sprintf(format, args...))
}

func (m *merger) add(p Part) {
	m.Commit, m.GoVersion = cmp.Or(m.Commit, p.Commit), cmp.Or(m.GoVersion, p.GoVersion)
	m.Dirty, m.Budget = m.Dirty || p.Dirty, max(m.Budget, p.Budget)
	if m.Started.IsZero() || !p.Started.IsZero() && p.Started.Before(m.Started) {
		m.Started = p.Started
	}
	if p.GoVersion != "" && p.GoVersion != m.GoVersion {
		m.warn("%s was built with %s, and others with %s", p.Name, p.GoVersion, m.GoVersion)
	}
	m.Modules, m.Warnings = append(m.Modules, p.Modules...), append(m.Warnings, p.Warnings...)
	repeated, whole := m.repeats(p)
	if p.Partial && !whole {
		m.Partial = true
		m.warn("%s did not finish", p.Name)
	}
	for _, t := range p.Targets {
		if !whole && !repeated[keyOf(t)] {
			m.addTarget(t)
		}
	}
	for _, res := range p.Results {
		if !whole && !repeated[ownerOf(res)] {
			m.addResult(res)
		} else if results.Broken(res.Verdict) { // its work is not counted again, but what it found stands
			res.Checks = 0
			m.addResult(res)
		}
	}
}

// repeats returns the targets whose work in p has been counted already, and
// whether that goes for the whole of p.
func (m *merger) repeats(p Part) (_ map[targetKey]bool, whole bool) {
	if p.Shards != nil {
		index := p.Shards.Indexes[0]
		first, doubled := m.shards[index]
		if doubled {
			m.warn("shard %d/%d is doubled: %s is counted, and of %s only its violations are kept", index, p.Shards.Count, first.Name, p.Name)
		} else {
			m.shards[index], m.Shards = p, &report.Shards{Count: p.Shards.Count}
		}
		return nil, doubled
	}
	repeated, own := map[targetKey]bool{}, map[seededTarget]bool{}
	for _, t := range p.Targets {
		own[seededTarget{keyOf(t), p.Seed}] = true
	}
	for _, res := range p.Results {
		own[seededTarget{ownerOf(res), p.Seed}] = true
	}
	for work := range own {
		if m.searched[work] {
			repeated[work.targetKey] = true
		}
		m.searched[work] = true
	}
	if len(repeated) > 0 {
		m.warn("%s is doubled: it repeats a search with the seed %d, which is counted once", p.Name, p.Seed)
	}
	return repeated, len(repeated) > 0 && len(repeated) == len(own)
}

func (m *merger) finish() {
	if m.Shards != nil {
		m.Shards.Indexes = slices.Sorted(maps.Keys(m.shards))
		var missing []string
		for i := range m.Shards.Count {
			if p, ok := m.shards[i]; !ok {
				missing = append(missing, strconv.Itoa(i))
			} else if p.Seed != m.Seed {
				m.warn("shard %d/%d had the seed %d, not %d", i, m.Shards.Count, p.Seed, m.Seed)
			}
		}
		m.Partial = m.Partial || len(missing) > 0
		if len(missing) == 1 {
			m.warn("shard %s/%d is missing", missing[0], m.Shards.Count)
		} else if len(missing) > 1 {
			m.warn("shards %s of %d are missing", strings.Join(missing, ", "), m.Shards.Count)
		}
	}
	slices.SortStableFunc(m.Modules, func(a, b report.Module) int { return cmp.Compare(a.Path, b.Path) })
	m.Modules, m.Warnings = distinct(m.Modules), distinct(m.Warnings)
}

// distinct keeps the first of each value, in order.
func distinct[T comparable](values []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(values, func(v T) bool {
		repeat := seen[v]
		seen[v] = true
		return repeat
	})
}
