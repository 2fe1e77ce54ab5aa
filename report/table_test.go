package report_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

// reportOf returns a report of one target, with a result for each verdict.
func reportOf(verdicts ...contract.Verdict) *report.Report {
	r := &report.Report{Schema: report.Schema, Targets: []report.Target{{Name: "bucket", Package: "p", Test: "TestA"}}}
	for i, v := range verdicts {
		r.Results = append(r.Results, report.Result{Target: "bucket", Package: "p", Test: "TestA", Invariant: fmt.Sprint("limiter.", i), Verdict: v})
	}
	return r
}

func also(r *report.Report, t report.Target) *report.Report {
	r.Targets = append(r.Targets, t)
	return r
}

func partial(r *report.Report) *report.Report {
	r.Partial = true
	return r
}

func TestExitCodeAndSummary(t *testing.T) {
	broken := report.Target{Package: "q", Error: "the build failed"}
	namesake := report.Target{Name: "bucket", Package: "q", Test: "TestA"}
	for _, tt := range []struct {
		report *report.Report
		code   int
		says   string
	}{
		{reportOf(contract.Held, contract.Waived), report.ExitHeld, "1 waived, 1 held"},
		{reportOf(contract.Held, contract.Violated, contract.Inconclusive), report.ExitViolated, "violated: limiter.1 (bucket)"},
		{also(reportOf(contract.Violated), broken), report.ExitViolated, "1 violated, 1 target could not be run"},
		{also(reportOf(contract.NotExercised), broken), report.ExitError, "could not be run: q\n  the build failed"},
		{reportOf(contract.Held, contract.NotExercised), report.ExitUnproven, "1 not-exercised"},
		{reportOf(contract.Held, contract.Inconclusive), report.ExitUnproven, "1 inconclusive"},
		{also(reportOf(contract.Held), namesake), report.ExitUnproven, "1 target not searched"},
		{partial(reportOf(contract.Held)), report.ExitUnproven, "partial"},
		{partial(reportOf(contract.Violated)), report.ExitViolated, "partial"},
		{&report.Report{}, report.ExitUnproven, "nothing was checked"},
	} {
		var text strings.Builder
		err := tt.report.WriteText(&text, report.TextOptions{})
		if code := tt.report.ExitCode(); err != nil || code != tt.code || !strings.Contains(text.String(), tt.says) {
			t.Errorf("got exit %d and %v, want exit %d and %q in:\n%s", code, err, tt.code, tt.says, &text)
		}
	}
}

func TestOnlyOurEscapesReachTheTerminal(t *testing.T) {
	const wipe = "\x1b[2J"
	r := also(reportOf(contract.Violated, contract.Waived), report.Target{Name: wipe, Error: wipe})
	r.Results[0].Violation = &report.Violation{Message: wipe}
	r.Results[1].Waiver = wipe
	for _, color := range []bool{false, true} {
		var text strings.Builder
		if err := r.WriteText(&text, report.TextOptions{Color: color}); err != nil {
			t.Fatal(err)
		}
		if got := text.String(); strings.Contains(got, wipe) || strings.Contains(got, "\x1b") != color {
			t.Errorf("with Color %v, got %q", color, got)
		}
	}
}

func ExampleReport_WriteText() {
	r := report.Report{
		Seed:    7,
		Targets: []report.Target{{Name: "bucket", Scenarios: 5120, Elapsed: 2 * time.Second, Simulated: 278 * time.Hour}},
		Results: []report.Result{
			{Target: "bucket", Invariant: "limiter.no-drift", Verdict: contract.Held, Checks: 100080},
			{Target: "bucket", Invariant: "limiter.no-spin", Verdict: contract.NotExercised},
		},
	}
	if err := r.WriteText(os.Stdout, report.TextOptions{}); err != nil {
		fmt.Println(err)
	}
	fmt.Println("exit", r.ExitCode())
	// Output:
	// bucket
	//   5,120 scenarios in 2s, the longest 11d14h of simulated time
	//   held           limiter.no-drift  100,080 checks
	//   not-exercised  limiter.no-spin         0 checks
	//
	// 1 target, seed 7: 1 not-exercised, 1 held
	// exit 3
}
