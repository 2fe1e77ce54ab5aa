package merge

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

func shardOf3(index int, verdict contract.Verdict, edits ...func(*report.Report)) Part {
	r := &report.Report{
		Targets: []report.Target{{Name: "pool", Scenarios: 10}},
		Results: []report.Result{{Target: "pool", Invariant: "pool.bound", Verdict: verdict, Checks: 100}},
	}
	r.Commit, r.Shards = "abc", &report.Shards{Indexes: []int{index}, Count: 3}
	r.Targets[0].Faults = []report.Fault{{Name: "slow", Planned: 2, Fired: 1}}
	for _, edit := range edits {
		edit(r)
	}
	return Part{Name: fmt.Sprint("s", index), Report: r}
}

func TestMergeCountsEachShardOnce(t *testing.T) {
	killed := func(r *report.Report) { r.Partial, r.Results[0].Checks = true, 1 }
	a, b, c := shardOf3(0, contract.Held), shardOf3(1, contract.NotExercised), shardOf3(2, contract.Held)
	whole := Part{Name: "whole", Report: shardOf3(0, contract.Held, func(r *report.Report) { r.Shards = nil }).Report}
	for name, want := range map[string]struct {
		parts           []Part
		counted, checks int64
		exit            int
		warnings        string
	}{
		"all":         {[]Part{c, a, b}, 3, 300, 0, ""},
		"one missing": {[]Part{a, c}, 2, 200, 3, "shard 1/3 is missing"},
		"two missing": {[]Part{a}, 1, 100, 3, "shards 1, 2 of 3 are missing"},
		"doubled":     {[]Part{a, b, c, a}, 3, 300, 0, "shard 0/3 is doubled"},
		"killed":      {[]Part{a, b, shardOf3(2, contract.Held, killed)}, 3, 201, 3, "s2 did not finish"},
		"run again":   {[]Part{shardOf3(2, contract.Violated, killed), a, b, c}, 3, 300, 1, "shard 2/3 is doubled"},
		"no shards":   {[]Part{whole, whole}, 1, 100, 0, "whole is doubled"},
	} {
		r, err := Reports(want.parts...)
		if err != nil {
			t.Fatal(name, err)
		}
		target, warnings := r.Targets[0], strings.Join(r.Warnings, "\n")
		if target.Scenarios != 10*want.counted || target.Faults[0].Fired != want.counted || r.Results[0].Checks != want.checks {
			t.Errorf("%s: got %+v with %d checks, want %d parts with %d", name, target, r.Results[0].Checks, want.counted, want.checks)
		}
		if r.ExitCode() != want.exit || !strings.HasPrefix(warnings, want.warnings) || want.warnings == "" && warnings != "" {
			t.Errorf("%s: got exit code %d and %q, want %d and %q", name, r.ExitCode(), warnings, want.exit, want.warnings)
		}
	}
}

func TestMergeRefusesWhatDoesNotBelong(t *testing.T) {
	for want, edit := range map[string]func(*report.Report){
		"s1 is from another commit than s0": func(r *report.Report) { r.Commit = "def" },
		"s1 is one of 4 shards":             func(r *report.Report) { r.Shards.Count = 4 },
		"s1 is already a merge":             func(r *report.Report) { r.Shards.Indexes = []int{1, 2} },
		"s1: it holds the shards [3] of 3":  func(r *report.Report) { r.Shards.Indexes = []int{3} },
	} {
		if _, err := Reports(shardOf3(0, contract.Held), shardOf3(1, contract.Held, edit)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
