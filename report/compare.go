package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/results"
)

var changeKinds = []ChangeKind{NewViolation, StillFailing, Vanished, NoLongerExercised, Fixed}

// Fingerprint identifies the scenario or input of v, as [Result.Passed] lists it.
func (v *Violation) Fingerprint() string {
	data, _ := json.Marshal(v.Scenario) // it holds only text and whole numbers
	if v.Input != "" {
		data = []byte(v.Input)
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// A targetKey tells the targets of one report apart.
type targetKey struct{ pkg, test, name string }

func (t Target) targetKey() targetKey { return targetKey{t.Package, t.Test, t.Name} }
func (r Result) targetKey() targetKey { return targetKey{r.Package, r.Test, r.Target} }

// Compare says what changed between a baseline and r. A violation that is not
// found again is [Fixed] only if r records that its scenario was replayed and
// passed: a search can miss what another found.
func (r *Report) Compare(baseline *Report) *Comparison {
	c := &Comparison{Commit: baseline.Commit, Started: baseline.Started}
	passed := map[targetKey][]string{}
	for _, res := range r.Results {
		passed[res.targetKey()] = append(passed[res.targetKey()], res.Passed...)
	}
	before, after := baseline.sections(), r.sections()
	matched := make([]bool, len(after))
	for i, j := range pairSections(before, after) {
		switch old := before[i]; {
		case j >= 0:
			replayed := map[string]bool{}
			for _, t := range after[j].searches() {
				for _, id := range passed[t.targetKey()] {
					replayed[id] = true
				}
			}
			matched[j] = true
			c.compare(old, after[j], replayed)
		case old.Name != "": // one with no name stands for a package that did not build
			c.add(Vanished, old.Target, "", "it was in the baseline, and was not run")
		}
	}
	for j, s := range after {
		if !matched[j] {
			c.compare(section{}, s, nil)
		}
	}
	slices.SortStableFunc(c.Changes, func(a, b Change) int {
		return cmp.Compare(slices.Index(changeKinds, a.Kind), slices.Index(changeKinds, b.Kind))
	})
	return c
}

func (s section) searches() []Target { return append([]Target{s.Target}, s.otherSearches...) }

// pairSections returns the index in after of each of before, or -1. Tests get
// renamed, so failing an exact match, a target is the only one left in its
// package that has its name.
func pairSections(before, after []section) []int {
	exact := map[targetKey]int{}
	for j, s := range after {
		for _, t := range s.searches() {
			exact[t.targetKey()] = j
		}
	}
	pairs, taken := slices.Repeat([]int{-1}, len(before)), make([]bool, len(after))
	for i, s := range before {
		for _, t := range s.searches() {
			if j, ok := exact[t.targetKey()]; ok && pairs[i] < 0 {
				pairs[i], taken[j] = j, true
			}
		}
	}
	left := map[targetKey][]int{}
	for j, s := range after {
		if k := (targetKey{pkg: s.Package, name: s.Name}); !taken[j] {
			left[k] = append(left[k], j)
		}
	}
	for i, s := range before {
		if k := (targetKey{pkg: s.Package, name: s.Name}); pairs[i] < 0 && len(left[k]) == 1 {
			pairs[i] = left[k][0]
			delete(left, k)
		}
	}
	return pairs
}

func (c *Comparison) add(kind ChangeKind, t Target, invariant, detail string) {
	c.Changes = append(c.Changes, Change{Kind: kind, Target: t.Name, Package: t.Package, Test: t.Test, Invariant: invariant, Detail: detail})
}

func (c *Comparison) compare(old, now section, replayed map[string]bool) {
	was, is := old.byInvariant(), now.byInvariant()
	note := func(invariant string) {
		if kind, detail := classify(was[invariant], is[invariant], replayed); kind != "" {
			c.add(kind, now.Target, invariant, detail)
		}
	}
	for _, res := range now.results {
		note(res.Invariant)
	}
	for _, res := range old.results {
		if _, ok := is[res.Invariant]; !ok {
			note(res.Invariant)
		}
	}
	if len(old.results) > 0 && len(now.results) > 0 {
		c.diff(now.Target, "settings", old.Settings, now.Settings)
		c.diff(now.Target, "waivers", old.waivers(), now.waivers())
	}
}

func (s section) byInvariant() map[string]Result {
	results := make(map[string]Result, len(s.results))
	for _, res := range s.results {
		results[res.Invariant] = res
	}
	return results
}

func (s section) waivers() map[string]string {
	waivers := map[string]string{}
	for _, res := range s.results {
		if res.Waiver != "" {
			waivers[res.Invariant] = res.Waiver
		}
	}
	return waivers
}

// classify says what became of an invariant, if anything. A result that a report
// lacks has no verdict.
func classify(old, now Result, replayed map[string]bool) (_ ChangeKind, detail string) {
	broken := results.Broken(old.Verdict)
	switch {
	case now.Verdict == contract.Violated && broken:
		return StillFailing, fmt.Sprintf("it was %s in the baseline", old.Verdict)
	case now.Verdict == contract.Violated:
		return NewViolation, fmt.Sprintf("it was %s in the baseline", cmp.Or(old.Verdict, "not"))
	case now.Verdict == contract.Waived, !broken && old.Verdict != contract.Held:
		return "", ""
	case now.Verdict != contract.Held:
		return NoLongerExercised, fmt.Sprintf("it was %s, and is now %s", old.Verdict, cmp.Or(now.Verdict, "not checked"))
	case !broken:
		return "", ""
	case old.Violation != nil && replayed[old.Violation.Fingerprint()]:
		return Fixed, "the scenario that broke it was replayed, and passes"
	}
	return NoLongerExercised, "it was not broken again, but the scenario that broke it has not been seen to pass"
}

func (c *Comparison) diff(t Target, of string, old, now map[string]string) {
	if maps.Equal(old, now) {
		return
	}
	// go-cmp tells nil from empty, and varies its spaces from build to build.
	before, after := map[string]string{}, map[string]string{}
	maps.Copy(before, old)
	maps.Copy(after, now)
	text := strings.ReplaceAll(gocmp.Diff(before, after), "\u00a0", " ")
	c.Diffs = append(c.Diffs, Diff{Target: t.Name, Package: t.Package, Test: t.Test, Of: of, Text: text})
}

// ExitCode sums c up: [ExitViolated] for a violation that is new or still there,
// and otherwise [ExitUnproven] if less was judged than in the baseline.
func (c *Comparison) ExitCode() int {
	code := ExitHeld
	for _, change := range c.Changes {
		switch change.Kind {
		case NewViolation, StillFailing:
			return ExitViolated
		case Vanished, NoLongerExercised:
			code = ExitUnproven
		case Fixed:
		}
	}
	return code
}
