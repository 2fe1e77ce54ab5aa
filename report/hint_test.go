package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

func ExampleHint_Text() {
	hint := report.Hint{
		Lines:   []report.Declaration{{Line: "StartsEmpty: true,", GivesUp: "It need not admit at once."}},
		Removes: []string{"limiter.admits-when-owed"},
		Stays:   []string{"limiter.within-rate"},
	}
	fmt.Println(hint.Text("bucket"))
	// Output:
	// hint: declare what is meant (bucket)
	//   If it is meant to behave so, paste this line into the target, in place of any for the same field.
	//
	//       StartsEmpty: true, // It need not admit at once.
	//
	//   removes  limiter.admits-when-owed
	//   leaves   limiter.within-rate (still violated, so the test will still fail)
}

func TestATargetOfTwoSearchesHasOneHint(t *testing.T) {
	r := &report.Report{}
	for search, invariants := range map[string][]string{"props": {"toy.meant"}, "fuzz": {"toy.meant", "toy.other"}} {
		hint := &report.Hint{Lines: []report.Declaration{{Line: "A: true,", GivesUp: "Two\nlines \x1b[31m."}}, Removes: []string{"toy.meant"}}
		r.Targets = append(r.Targets, report.Target{Name: "toy", Package: "p", Test: search, Search: search, Hint: hint})
		for _, name := range invariants {
			r.Results = append(r.Results, report.Result{Target: "toy", Package: "p", Test: search, Invariant: name, Verdict: contract.Violated, Violation: &report.Violation{}})
		}
	}
	var b strings.Builder
	if err := r.WriteText(&b, report.TextOptions{}); err != nil {
		t.Fatal(err)
	}
	_, hint, _ := strings.Cut(b.String(), "hint: ")
	if strings.Contains(hint, "hint: ") || strings.Contains(hint, "violated: ") || strings.Contains(hint, "\x1b") ||
		!strings.Contains(hint, "A: true, // Two lines") || !strings.Contains(hint, "unproven toy.other") {
		t.Errorf("want one hint after the violations, with its comment as one line of text, and toy.other unproven:\n%s", &b)
	}
}
