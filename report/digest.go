package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

const partialNotice = "The search did not finish, so this report is partial. What it found stands, but it may have missed more."

// What may be said of a target that has no verdicts to speak for it.
const couldNotRun, notSearched = "could not be run", "not searched"

// A digest is a report arranged for reading, so that every form says the same.
// Its fields are exported for the page's template.
type digest struct {
	*Report
	// Headline and Tally hold no text of the user's.
	Headline string
	Tally    []tally
	Facts    []fact
	Warnings []string
	// Concerns are what keeps the report from passing, the most pressing first.
	Concerns []concern
	// Findings are the violations, and then the waived ones.
	Findings []finding
	Groups   []group
	// Hinted are the groups that have a hint.
	Hinted []group
}

type tally struct {
	Count int64
	State string
}

type fact struct{ Name, Value string }

type concern struct {
	State, Target, Invariant, Why string
	// Anchor is the ID of the finding or group that says more.
	Anchor string
}

type finding struct {
	Result
	ID string
	// whole is what the target measured, if it played just one scenario.
	whole []Gauge
}

// A group is a section: one target, under all the searches that checked it.
type group struct {
	ID, Name, Place, Error string
	// State is the most pressing of its verdicts, or why it has none.
	State    string
	Searches []Target
	Results  []Result
	Hint     *Hint
}

func (r *Report) digest() *digest {
	d := &digest{Report: r, Facts: r.facts(), Warnings: r.warnings()}
	counts := map[string]int64{}
	for i, s := range r.sections() {
		g := groupOf(s, fmt.Sprint("target-", i+1))
		d.Groups = append(d.Groups, g)
		if g.Hint != nil {
			d.Hinted = append(d.Hinted, g)
		}
		if g.State == couldNotRun || g.State == notSearched {
			counts[g.State]++
			d.Concerns = append(d.Concerns, concern{State: g.State, Target: g.Name, Why: firstLine(g.Error), Anchor: g.ID})
		}
		for _, res := range s.bugs() {
			if res.Violation == nil {
				continue
			}
			f := finding{res, fmt.Sprint("violation-", len(d.Findings)+1), s.Gauges}
			d.Findings = append(d.Findings, f)
			if res.Verdict == contract.Violated {
				counts[bugs]++
				d.Concerns = append(d.Concerns, concern{string(res.Verdict), g.Name, res.Invariant, firstLine(res.Violation.Message), f.ID})
			}
		}
		for _, res := range s.results {
			counts[string(res.Verdict)]++
			c := concern{string(res.Verdict), g.Name, res.Invariant, res.Reason, g.ID}
			if c.Why == "" && res.Verdict == contract.NotExercised {
				c.Why = strings.TrimSuffix("Never put to the test: "+res.Guarantee, ": ")
			}
			if res.Violation == nil && res.Verdict != contract.Held && res.Verdict != contract.Waived {
				d.Concerns = append(d.Concerns, c)
			}
		}
	}
	d.Concerns = byUrgency(d.Concerns, func(c concern) string { return c.State })
	d.Findings = byUrgency(d.Findings, func(f finding) string { return string(f.Verdict) })
	for _, state := range urgency {
		if counts[state] > 0 {
			d.Tally = append(d.Tally, tally{counts[state], state})
		}
	}
	d.Headline = r.headline(counts)
	return d
}

// bugs is the key under which the causes of violations are counted.
const bugs = "bugs"

var urgency = []string{
	string(contract.Violated), couldNotRun, string(contract.Inconclusive), notSearched,
	string(contract.NotExercised), string(contract.Waived), string(contract.Held),
}

func byUrgency[T any](items []T, state func(T) string) []T {
	slices.SortStableFunc(items, func(a, b T) int {
		return slices.Index(urgency, state(a)) - slices.Index(urgency, state(b))
	})
	return items
}

func groupOf(s section, id string) group {
	g := group{ID: id, Name: cmp.Or(s.Name, s.Test, s.Package), Error: strings.TrimSpace(s.Error),
		Searches: s.searches(), Results: s.results, State: notSearched, Hint: s.hint()}
	g.Place = strings.TrimSpace(s.Package + " " + s.Test)
	for _, t := range s.otherSearches {
		g.Place += ", "
		if t.Package != s.Package {
			g.Place += t.Package + " "
		}
		g.Place += t.Test
	}
	for _, v := range slices.Backward(verdicts) {
		if slices.ContainsFunc(s.results, func(res Result) bool { return res.Verdict == v }) {
			g.State = string(v)
		}
	}
	if s.Error != "" {
		g.State = couldNotRun
	}
	return g
}

// headline puts the exit code into words.
func (r *Report) headline(counts map[string]int64) string {
	switch code := r.ExitCode(); {
	case counts[bugs] > 0 && counts[bugs] != counts[string(contract.Violated)]:
		return human.Quantity(counts[string(contract.Violated)], "invariant") + " violated, by " + human.Quantity(counts[bugs], "bug")
	case counts[string(contract.Violated)] > 0:
		return human.Quantity(counts[string(contract.Violated)], "invariant") + " violated"
	case code == ExitError:
		return human.Quantity(counts[couldNotRun], "target") + " could not be run"
	case len(r.Results) == 0:
		return "Nothing was checked"
	case code != ExitHeld:
		return "Nothing violated, but not everything was checked"
	case counts[string(contract.Waived)] > 0:
		return "Every invariant held or was waived"
	}
	return "Every invariant held"
}

func (r *Report) facts() []fact {
	commit, budget, shards := r.Commit, "a fixed amount of work", ""
	if r.Dirty {
		commit = strings.TrimSpace(commit + " with uncommitted changes")
	}
	if r.Budget > 0 {
		budget = human.Duration(r.Budget)
	}
	if s := r.Shards; s != nil {
		shards = fmt.Sprintf("%s of %d", strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Indexes), "[]"), " ", ", "), s.Count)
	}
	return slices.DeleteFunc([]fact{
		{"Commit", commit}, {"Started", date(r.Started)}, {"Go", r.GoVersion},
		{"Seed", strconv.FormatInt(r.Seed, 10)}, {"Budget", budget}, {"Shards", shards},
	}, func(f fact) bool { return f.Value == "" })
}

func date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04 UTC")
}

func (c *Comparison) baseline() string {
	return cmp.Or(strings.Trim(c.Commit+", "+date(c.Started), ", "), "an earlier report")
}

func (t Target) faultCounts() string {
	var parts []string
	for _, f := range t.Faults {
		parts = append(parts, fmt.Sprintf("%s: %s planned, %s fired", f.Name, human.Count(f.Planned), human.Count(f.Fired)))
	}
	return strings.Join(parts, "; ")
}

func (t Target) settingList() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(t.Settings)) {
		parts = append(parts, name+": "+t.Settings[name])
	}
	return strings.Join(parts, "; ")
}

// remark says why a verdict is what it is, and gives any waiver.
func (r Result) remark() string {
	if r.Waiver == "" {
		return r.Reason
	}
	return strings.TrimPrefix(r.Reason+"; waiver: "+r.Waiver, "; ")
}

func (m Module) drift() string {
	if m.Shipped == "" {
		return ""
	}
	return "the product ships " + m.Shipped
}

// driftedFirst returns the modules, led by those that are not what the product ships.
func (r *Report) driftedFirst() []Module {
	return slices.SortedStableFunc(slices.Values(r.Modules), func(a, b Module) int {
		return min(len(b.Shipped), 1) - min(len(a.Shipped), 1)
	})
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return line
}

// clip cuts s to at most n characters, the last of which then shows the cut.
func clip(s string, n int) string {
	count, end := 0, 0
	for i := range s {
		count++
		if count == n {
			end = i
		} else if count > n {
			return s[:end] + "…"
		}
	}
	return s
}
