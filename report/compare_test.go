package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/results/merge"
	"github.com/shakedown/shakedown/report"
)

// judged returns a report of one invariant, or with no verdict, of its target alone.
func judged(verdict contract.Verdict, passed ...string) *report.Report {
	r := &report.Report{Targets: []report.Target{{Name: "pool", Package: "p", Test: "TestPool", Scenarios: 10}}}
	if verdict != "" {
		r.Results = []report.Result{{Target: "pool", Package: "p", Test: "TestPool", Invariant: "pool.bound", Verdict: verdict, Checks: 100, Passed: passed}}
	}
	if verdict == contract.Violated || verdict == contract.Waived {
		r.Results[0].Violation = acquiring(3)
	}
	return r
}

func acquiring(times int64) *report.Violation {
	return &report.Violation{Scenario: corpus.Scenario{Steps: []corpus.Step{{Do: "repeat", Times: times, Steps: []corpus.Step{{Do: "acquire"}}}}}}
}

func TestCompareNamesEachChange(t *testing.T) {
	same, other := acquiring(3).Fingerprint(), acquiring(4).Fingerprint()
	renamed := judged(contract.Held, same)
	renamed.Targets[0].Test, renamed.Results[0].Test = "TestOther", "TestOther"
	for name, c := range map[string]struct {
		old, now *report.Report
		want     report.ChangeKind
		exit     int
	}{
		"held in both":        {judged(contract.Held), judged(contract.Held), "", 0},
		"never exercised":     {judged(contract.NotExercised), judged(contract.NotExercised), "", 0},
		"waived since":        {judged(contract.Violated), judged(contract.Waived), "", 0},
		"broken since":        {judged(contract.Held), judged(contract.Violated), report.NewViolation, 1},
		"a new target":        {&report.Report{}, judged(contract.Violated), report.NewViolation, 1},
		"broken another way":  {judged(contract.Violated), judged(contract.Violated, same), report.StillFailing, 1},
		"replayed":            {judged(contract.Violated), judged(contract.Held, same), report.Fixed, 0},
		"in a renamed test":   {judged(contract.Violated), renamed, report.Fixed, 0},
		"only not found":      {judged(contract.Violated), judged(contract.Held), report.NoLongerExercised, 3},
		"another replayed":    {judged(contract.Violated), judged(contract.Held, other), report.NoLongerExercised, 3},
		"replayed, in doubt":  {judged(contract.Violated), judged(contract.Inconclusive, same), report.NoLongerExercised, 3},
		"no longer reached":   {judged(contract.Held), judged(contract.NotExercised), report.NoLongerExercised, 3},
		"no longer offered":   {judged(contract.Held), judged(""), report.NoLongerExercised, 3},
		"the target has gone": {judged(contract.Violated), &report.Report{}, report.Vanished, 3},
	} {
		got := c.now.Compare(c.old)
		var kinds string
		for _, change := range got.Changes {
			kinds += string(change.Kind)
		}
		if kinds != string(c.want) || got.ExitCode() != c.exit {
			t.Errorf("%s: got %q and exit code %d, want %q and %d", name, kinds, got.ExitCode(), c.want, c.exit)
		}
	}
}

func TestCompareShowsSettingsAndWaivers(t *testing.T) {
	old, now := judged(contract.Violated), judged(contract.Waived)
	old.Targets[0].Settings = map[string]string{"Configs": "size 1"}
	now.Targets[0].Settings = map[string]string{"Configs": "size 2"}
	now.Results[0].Waiver = "known"
	var text strings.Builder
	if err := now.Compare(old).WriteText(&text, report.TextOptions{}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"changed settings", `- "Configs": "size 1"`, `+ "Configs": "size 2"`, "changed waivers", `"known"`} {
		if !strings.Contains(strings.Join(strings.Fields(text.String()), " "), want) {
			t.Errorf("no %s in:\n%s", want, &text)
		}
	}
}

func ExampleReport_Compare() {
	pool := report.Result{Target: "pool", Invariant: "pool.bound", Verdict: contract.Held}
	baseline := &report.Report{Results: []report.Result{pool}}
	pool.Verdict = contract.Violated
	now := &report.Report{Results: []report.Result{pool}}
	for _, change := range now.Compare(baseline).Changes {
		fmt.Println(change.Kind, change.Invariant)
	}
	// Output: new pool.bound
}

// BenchmarkCompareAndMerge reports the time for one result, which should change
// little with their number.
func BenchmarkCompareAndMerge(b *testing.B) {
	wide := func(n int, seed int64, verdict contract.Verdict) *report.Report {
		r := &report.Report{Seed: seed}
		for i := range n {
			res := judged(verdict).Results[0]
			res.Target, res.Invariant = fmt.Sprint("pool", i/10), fmt.Sprint("pool.", i%10)
			r.Results = append(r.Results, res)
		}
		return r
	}
	for _, n := range []int{1000, 10_000} {
		old, now := wide(n, 1, contract.Violated), wide(n, 2, contract.Held)
		run := func(name string, f func()) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					f()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/result")
			})
		}
		run("compare", func() { now.Compare(old) })
		run("merge", func() { _, _ = merge.Reports(merge.Part{Report: old}, merge.Part{Report: now}) })
	}
}
