package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/results"
)

// Merge returns the result of two searches of one invariant, taken together. It
// changes neither.
//
// The verdict is the first of violated, inconclusive, waived, held and not-exercised
// that either has. Checks are added, and Passed and the reasons for the verdict are
// joined. Each bug is kept, in the result or its Others. Of two scenarios that seem
// to show one bug, the smaller is kept.
func (r Result) Merge(other Result) Result {
	merged := slices.MinFunc([]Result{r, other}, byImportance)
	bugs := mergeBugs(r.ownBugs(), other.ownBugs())
	if len(bugs) > 0 && bugs[0].Verdict == merged.Verdict {
		merged, bugs = bugs[0], bugs[1:]
	}
	merged.Others = append([]Result(nil), bugs...)
	merged.Checks = r.Checks + other.Checks
	merged.Passed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Passed, other.Passed))))
	switch {
	case r.Verdict != other.Verdict:
	case r.Verdict == contract.Held: // either says truly how long it held
		merged.Reason = cmp.Or(r.Reason, other.Reason)
	default:
		merged.Reason = joinReasons(r.Reason, other.Reason)
	}
	return merged
}

// precedence lists the verdicts, each overriding those after it. A search that did not
// reach an invariant takes nothing from one that did.
var precedence = []contract.Verdict{contract.Violated, contract.Inconclusive, contract.Waived, contract.Held, contract.NotExercised}

// byImportance puts first the result that a reader most needs to see.
func byImportance(a, b Result) int {
	return cmp.Or(
		cmp.Compare(slices.Index(precedence, a.Verdict), slices.Index(precedence, b.Verdict)),
		trueFirst(a.Waiver == "", b.Waiver == ""), // one test's waiver does not excuse another
		trueFirst(a.ownsViolation(), b.ownsViolation()),
		bySize(a.Violation, b.Violation),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// bySize prefers fewer steps to read, and then fewer to play.
func bySize(a, b *Violation) int {
	if a == nil || b == nil {
		return trueFirst(a != nil, b != nil)
	}
	writtenA, playedA := countSteps(a.Scenario.Steps)
	writtenB, playedB := countSteps(b.Scenario.Steps)
	return cmp.Or(cmp.Compare(writtenA, writtenB), cmp.Compare(playedA, playedB), cmp.Compare(len(a.Input), len(b.Input)))
}

func countSteps(steps []corpus.Step) (written int, played float64) {
	for _, s := range steps {
		w, p := countSteps(s.Steps)
		written, played = written+1+w, played+max(1, float64(s.Times))*max(1, p)
	}
	return written, played
}

// ownsViolation reports whether r has a violation that does not follow from another invariant's.
func (r Result) ownsViolation() bool {
	return results.Broken(r.Verdict) && r.Violation != nil && r.Violation.Follows == ""
}

// ownBugs returns a result for each bug that is reported under r's invariant.
func (r Result) ownBugs() []Result {
	others := r.Others
	if !r.ownsViolation() {
		return others
	}
	r.Others, r.Passed, r.Checks = nil, nil, 1
	return append([]Result{r}, others...)
}

// mergeBugs joins the bugs of two searches, the most important first. Each search has
// told its own bugs apart, so a bug matches at most one bug of the other.
func mergeBugs(ours, theirs []Result) []Result {
	var all []Result
	theirs = slices.Clone(theirs)
	for _, bug := range ours {
		i := slices.IndexFunc(theirs, func(b Result) bool { return b.Verdict == bug.Verdict && sameCause(bug.Violation, b.Violation) })
		if i >= 0 {
			bug = slices.MinFunc([]Result{bug, theirs[i]}, byImportance)
			theirs = slices.Delete(theirs, i, i+1)
		}
		all = append(all, bug)
	}
	all = append(all, theirs...)
	slices.SortStableFunc(all, byImportance)
	return all
}

var sourceLine = regexp.MustCompile(`[^\s/]+\.go:\d+`)

// sameCause guesses whether two shrunk scenarios show one bug: they stop at the same
// line, or are paused at the same line, or one has all the calls of the other.
func sameCause(a, b *Violation) bool {
	if a == nil || b == nil {
		return a == b
	}
	if lineA, lineB := sourceLine.FindString(a.Stacks), sourceLine.FindString(b.Stacks); lineA != "" && lineB != "" {
		return lineA == lineB
	}
	pausedB := pausedLines(b.Scenario)
	if slices.ContainsFunc(pausedLines(a.Scenario), func(line string) bool { return slices.Contains(pausedB, line) }) {
		return true
	}
	callsA, callsB := calls(a.Scenario.Steps), calls(b.Scenario.Steps)
	bothOrNeitherRace := slices.Contains(callsA, "together") == slices.Contains(callsB, "together")
	return bothOrNeitherRace && (subset(callsA, callsB) || subset(callsB, callsA))
}

func pausedLines(s corpus.Scenario) (lines []string) {
	if s.Schedule == nil {
		return nil
	}
	for _, pause := range s.Schedule.Pauses {
		if sourceLine.MatchString(pause["at"]) {
			lines = append(lines, pause["at"])
		}
	}
	return lines
}

// calls returns the name of each step, and its choices, such as "submit then=panic".
// Amounts and repeats differ from one search to the next, so they are left out.
func calls(steps []corpus.Step) (names []string) {
	for _, s := range steps {
		if s.Do != "repeat" {
			names = append(names, s.Do)
		}
		for field, value := range s.Args {
			if !strings.ContainsAny(value, "0123456789") {
				names = append(names, s.Do+" "+field+"="+value)
			}
		}
		names = append(names, calls(s.Steps)...)
	}
	return names
}

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}

// amount matches a number that is not a line of a file, with the character before it.
var amount = regexp.MustCompile(`(^|[^:\d])\d[\d,.]*`)

// joinReasons adds to known the clauses of other that differ in more than their amounts.
func joinReasons(known, other string) string {
	for clause := range strings.SplitSeq(other, "; ") {
		if !strings.Contains(amount.ReplaceAllString(known, "${1}N"), amount.ReplaceAllString(clause, "${1}N")) {
			known = strings.TrimPrefix(known+"; "+clause, "; ")
		}
	}
	return known
}
