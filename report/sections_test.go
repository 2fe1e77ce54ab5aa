package report_test

import (
	"strings"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

func TestSearchesOfOneTargetAreJudgedTogether(t *testing.T) {
	for _, tt := range []struct {
		runs string // package, test, search and verdict
		code int
		says string
	}{
		{"p TestA props held, p FuzzA fuzz not-exercised", report.ExitHeld, "bucket (p TestA, FuzzA)"},
		{"p TestA props not-exercised, q FuzzA fuzz held", report.ExitHeld, "bucket (p TestA, q FuzzA)"},
		{"p TestA props held, p FuzzA fuzz held", report.ExitHeld, "2 checks"},
		{"p TestA props held, p FuzzA fuzz violated", report.ExitViolated, "1 target, seed 0: 1 violated\n"},
		{"p TestA props held, p FuzzA fuzz inconclusive", report.ExitUnproven, "1 inconclusive"},
		{"p TestA props not-exercised, p FuzzA fuzz not-exercised", report.ExitUnproven, "1 not-exercised"},
		// Namesakes may be other targets, and cannot vouch for each other.
		{"p TestA props held, p TestB props not-exercised", report.ExitUnproven, "2 targets"},
		{"p TestA props held, p TestB props held, p FuzzA fuzz not-exercised", report.ExitUnproven, "3 targets"},
		{"p TestA props held, p FuzzA fuzz held, q FuzzA fuzz not-exercised", report.ExitUnproven, "2 targets"},
	} {
		var r report.Report
		for run := range strings.SplitSeq(tt.runs, ",") {
			w := strings.Fields(run)
			r.Targets = append(r.Targets, report.Target{Name: "bucket", Contract: "limiter", Package: w[0], Test: w[1], Search: w[2]})
			r.Results = append(r.Results, report.Result{
				Target: "bucket", Package: w[0], Test: w[1], Invariant: "limiter.no-drift", Verdict: contract.Verdict(w[3]), Checks: 1,
			})
		}
		var text strings.Builder
		err := r.WriteText(&text, report.TextOptions{})
		if code := r.ExitCode(); err != nil || code != tt.code || !strings.Contains(text.String(), tt.says) {
			t.Errorf("%s: got exit %d and %v, want exit %d and %q in:\n%s", tt.runs, code, err, tt.code, tt.says, &text)
		}
	}
}
