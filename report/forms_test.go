package report_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

var readableForms = []string{"junit.xml", "report.md", "report.html"}

// fullReport has something in every field, and text in each that a user can fill.
func fullReport(text string) *report.Report {
	pods := report.Gauge{Name: "pods " + text}
	events := []report.Event{{Lane: text, Text: "the watch drops " + text, Fault: true}}
	for i := range 11 {
		at := time.Duration(i) * 2 * time.Second
		pods.Points = append(pods.Points, report.Point{At: at, Value: float64(i + 1), Bound: 2})
		events = append(events, report.Event{At: at.Truncate(8 * time.Second), Lane: fmt.Sprint("caller ", i%3+1), Text: "works " + text})
	}
	events[5].Omitted = 40
	target := report.Target{
		Name: "executor " + text, Contract: "service", Package: "example.com/" + text, Test: "Test" + text, Search: "chaos",
		Settings: map[string]string{"Policy" + text: text}, Scenarios: 5120, Simulated: 278 * time.Hour, Elapsed: time.Second,
		Faults:    []report.Fault{{Name: "drop-watch " + text, Planned: 731, Fired: 619}},
		Stretches: []report.Stretch{{Name: "during " + text, Sent: 30000, Failed: 1, Median: 1500 * time.Microsecond, P99: time.Second, Slowest: 2 * time.Second}},
		Hint: &report.Hint{
			Lines:   []report.Declaration{{Line: "Lazy: true, " + text, GivesUp: "Idle pods may stay. " + text}},
			Removes: []string{"service.reaps " + text}, Stays: []string{"service.bounded " + text}, Unproven: []string{"service.heals " + text},
		},
	}
	r := &report.Report{
		Schema: report.Schema, Partial: true, Seed: 424242, Budget: 8 * time.Hour, Commit: "0a1b2c3 " + text, Dirty: true,
		GoVersion: "go1.26.0 " + text, Started: time.Date(2026, 3, 4, 5, 6, 0, 0, time.UTC),
		Shards:   &report.Shards{Indexes: []int{0, 2}, Count: 3},
		Modules:  []report.Module{{Path: "golang.org/x/time " + text, Version: "v0.16.0 " + text, Shipped: "v0.3.0 " + text}},
		Warnings: []string{"shard 1 is missing " + text},
		Targets:  []report.Target{target, {Package: "broken " + text, Error: "the build failed " + text}},
		Comparison: &report.Comparison{
			Commit: "9f8e7d6 " + text,
			Changes: []report.Change{
				{Kind: report.NoLongerExercised, Target: text, Invariant: "service.drains " + text, Detail: text},
				{Kind: report.Fixed, Target: text, Invariant: "service.recovers", Detail: "it was replayed " + text},
			},
			Diffs: []report.Diff{{Target: text, Of: "settings", Text: "- Size 3\n+ Size 4\n" + text}},
		},
	}
	for _, v := range []contract.Verdict{contract.Violated, contract.Waived, contract.Inconclusive, contract.NotExercised, contract.Held} {
		r.Results = append(r.Results, report.Result{
			Target: target.Name, Package: target.Package, Test: target.Test, Verdict: v, Checks: 7654,
			Invariant: fmt.Sprint("service.", len(r.Results), text), Guarantee: "Pods are reused " + text,
		})
	}
	violation := &report.Violation{
		Config: "size 2 " + text, Steps: []string{"work " + text}, Input: text, Message: "it has 11 pods " + text, At: 20 * time.Second,
		Timeline: events, Gauges: []report.Gauge{pods}, Stacks: text, Reproduced: 19, Replays: 20, Command: "go test -run TestPods " + text,
	}
	r.Results[0].Violation, r.Results[0].Scenario = violation, "testdata/"+text
	r.Results[1].Violation, r.Results[1].Waiver = violation, "known upstream "+text
	r.Results[2].Reason = "time stopped " + text
	return r
}

// forms saves r, and returns the files by name.
func forms(t *testing.T, r *report.Report) map[string]string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "out")
	if err := r.SaveAll(dir); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, name := range append([]string{"report.json"}, readableForms...) {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(data)
	}
	return files
}

func TestEveryFormSaysEverything(t *testing.T) {
	files := forms(t, fullReport("x"))
	for _, name := range readableForms {
		for _, want := range []string{
			"1 invariant violated", "is partial", "0a1b2c3", "uncommitted", "go1.26.0", "2026-03-04", "424242", "8h", "0, 2 of 3",
			"golang.org/x/time", "v0.16.0", "ships v0.3.0", "shard 1 is missing", "the build failed", "Policyx",
			"5,120 scenarios", "11d14h", "drop-watch", "731", "619", "Pods are reused", "7,654", "known upstream", "time stopped",
			"it has 11 pods", "the watch drops", "19 of 20", "go test -run TestPods",
			"9f8e7d6", "no-longer-exercised", "it was replayed", "Size 4",
			"Lazy: true, x // Idle pods may stay.", "service.reaps", "service.bounded", "service.heals",
		} {
			if !strings.Contains(files[name], want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
	}
}

func TestEveryFormLeadsWithTheVerdict(t *testing.T) {
	const unproven = "Nothing violated, but not everything was checked"
	for _, tt := range []struct {
		report *report.Report
		want   string
	}{
		{reportOf(contract.Held), "Every invariant held"},
		{reportOf(contract.Held, contract.Waived), "Every invariant held or was waived"},
		{reportOf(contract.Violated, contract.Violated), "2 invariants violated"},
		{reportOf(contract.Held, contract.NotExercised), unproven},
		{partial(reportOf(contract.Held)), unproven},
		{also(reportOf(contract.Held), report.Target{Package: "q", Error: "no"}), "1 target could not be run"},
		{&report.Report{}, "Nothing was checked"},
	} {
		files := forms(t, tt.report)
		for _, name := range readableForms {
			if text := files[name]; !strings.Contains(text[:min(len(text), 500)], tt.want) {
				t.Errorf("%s does not start with %q:\n%.500s", name, tt.want, text)
			}
			if says := strings.Contains(files[name], "is partial"); says != tt.report.Partial {
				t.Errorf("%s, %s: says that it is partial = %v", tt.want, name, says)
			}
		}
	}
}

func TestAFormThatCannotBeSavedSparesTheOthers(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "junit.xml"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := reportOf(contract.Held).SaveAll(dir); err == nil || !strings.Contains(err.Error(), "junit.xml") {
		t.Errorf("got error %v, want one that names junit.xml", err)
	}
	if _, err := os.Stat(filepath.Join(dir, "report.html")); err != nil {
		t.Error(err)
	}
}

// largeReport has n results, ten to a target, of which one in every is a violation.
func largeReport(n, every int, text string) *report.Report {
	r := fullReport(text)
	target, violated, held := r.Targets[0], r.Results[0], r.Results[4]
	r.Targets, r.Results = nil, nil
	for i := range n {
		if i%10 == 0 {
			target.Name = fmt.Sprint("target-", i)
			r.Targets = append(r.Targets, target)
		}
		res := held
		if i%every == 0 {
			res = violated
		}
		res.Target, res.Invariant = target.Name, fmt.Sprint("service.", i)
		r.Results = append(r.Results, res)
	}
	return r
}

// The time for each result should not grow with their number.
func BenchmarkForms(b *testing.B) {
	for _, size := range []struct{ results, every int }{{1000, 100}, {10_000, 100}, {10_000, 1}} {
		r := largeReport(size.results, size.every, "x")
		b.Run(fmt.Sprintf("results=%d/violated=%d", size.results, size.results/size.every), func(b *testing.B) {
			for b.Loop() {
				for _, write := range []func(io.Writer) error{r.WriteJUnit, r.WriteMarkdown, r.WriteHTML} {
					if err := write(io.Discard); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size.results), "ns/result")
		})
	}
}

func ExampleReport_WriteMarkdown() {
	r := &report.Report{
		Seed:    7,
		Targets: []report.Target{{Name: "bucket", Search: "props", Scenarios: 5120}},
		Results: []report.Result{{
			Target: "bucket", Invariant: "limiter.no-drift", Guarantee: "It never drifts.", Verdict: contract.Held, Checks: 90,
		}},
	}
	if err := r.WriteMarkdown(os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output:
	// # Shakedown: Every invariant held
	//
	// 1 target · 1 held
	//
	// - **Seed:** 7
	// - **Budget:** a fixed amount of work
	//
	// ## Targets
	//
	// | Target | Search | Effort | Faults | Settings |
	// |---|---|---|---|---|
	// | bucket | props | 5,120 scenarios |  |  |
	//
	// ## Invariants
	//
	// | Verdict | Target | Invariant | Checks | Guarantee | Note |
	// |---|---|---|---|---|---|
	// | held | bucket | limiter.no-drift | 90 | It never drifts. |  |
}
