package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/internal/worker"
	"github.com/shakedown/shakedown/report"
)

// printVerdicts fails t for each bug not yet printed, and if the search cannot vouch for the target.
// It logs the other verdicts.
func (s *search) printVerdicts(t testing.TB) {
	t.Helper()
	s.printNewBugs(t)
	if s.printError(t) || s.testEnded != "" {
		return
	}
	results := s.report().Results
	t.Log(s.summary(results))
	// The command has an exit code for this, which it could not tell from a failed test.
	if why := s.cannotVouch(results); why != "" && s.reportDir != "" {
		t.Log(why)
	} else if why != "" {
		t.Error(why)
	}
}

// printError says once why the target cannot be run, and reports whether that is so.
func (s *search) printError(t testing.TB) bool {
	t.Helper()
	if s.err != nil && !s.errPrinted {
		s.errPrinted = true
		t.Errorf("shakedown: %s could not be run: %v", s.plan.Name, s.err)
	}
	return s.err != nil
}

func (s *search) summary(results []report.Result) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: seed %d, %s scenarios (%s refused, %s discarded), %s steps, longest %s",
		s.plan.Name, s.Seed, human.Count(s.tally.Scenarios), human.Count(s.tally.Refused), human.Count(s.discarded),
		human.Count(s.tally.Steps), human.Duration(s.tally.Simulated.Round(time.Second)))
	if s.stock != "" {
		b.WriteString("\n" + worker.OnStock(s.stock))
	}
	if s.tooSlow() {
		b.WriteString("\nthe target is far slower than estimated, so the real clock ended the search")
	}
	for _, result := range results {
		if result.Violation == nil && (result.Verdict != contract.Inconclusive || result.Waiver != "") {
			b.WriteString("\n" + result.String())
		}
	}
	for _, f := range s.tally.Faults {
		fmt.Fprintf(&b, "\nfault %s: planned %s, fired %s", f.Name, human.Count(f.Planned), human.Count(f.Fired))
	}
	return b.String()
}

// cannotVouch says why a search with no violation is still no pass, if so.
func (s *search) cannotVouch(results []report.Result) string {
	var reasons, unexercised []string
	names, exercised := map[string][]string{}, false
	for _, r := range results {
		own := s.plan.Owns(r.Invariant)
		switch {
		case r.Verdict != contract.Inconclusive && r.Verdict != contract.NotExercised:
			exercised = exercised || own
		case r.Waiver != "":
		case r.Verdict == contract.Inconclusive:
			names[r.Reason] = append(names[r.Reason], r.Invariant)
			if !slices.Contains(reasons, r.Reason) {
				reasons = append(reasons, r.Reason)
			}
		case own:
			unexercised = append(unexercised, r.Invariant)
		}
	}
	var b strings.Builder
	for _, reason := range reasons {
		fmt.Fprintf(&b, "\ninconclusive: %s (%s)\n  %s", strings.Join(names[reason], ", "), s.plan.Name, strings.ReplaceAll(reason, "\n", "\n  "))
	}
	if b.Len() == 0 && !exercised && len(unexercised) > 0 {
		fmt.Fprintf(&b, "\nnot-exercised: %s (%s)\n  none of the contract's own invariants was put to the test", strings.Join(unexercised, ", "), s.plan.Name)
	}
	if b.Len() == 0 {
		return ""
	}
	return b.String() + "\nThat is no pass. To accept it, name the invariants in the target's Waive."
}

func (s *search) printNewBugs(t testing.TB) {
	t.Helper()
	for _, b := range s.bugs {
		if !b.printed && b.within == nil {
			s.printBug(t, b)
		}
	}
}

func (s *search) printBug(t testing.TB, b *bug) {
	t.Helper()
	text := s.resultOf(b, b.lead()).String()
	b.printed = true
	if b.within != nil && b.top().printed {
		text = fmt.Sprintf("%s breaks %s, by the same bug as %s", b.path, b.lead(), b.top().path)
	}
	if s.fails(b) {
		t.Errorf("\n%s", text)
	} else {
		t.Logf("\n%s", text)
	}
}
