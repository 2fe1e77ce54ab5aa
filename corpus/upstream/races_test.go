package main

import (
	"runtime"
	"testing"
	"time"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rig"
	"github.com/shakedown/shakedown/report"
)

func TestStressTestsTellBuggyFromFixed(t *testing.T) {
	if runtime.NumCPU() < 2 {
		t.Skip("a stress test needs two cores")
	}
	r := &rig.Rig{Dir: t.TempDir()}
	for _, b := range known {
		if b.stress == "" || b.fixed == "" {
			continue
		}
		t.Run(b.reference, func(t *testing.T) {
			shows := func(version string, limit time.Duration) bool {
				stress, err := r.BuildStress(b.pkg, b.module, version)
				if err != nil {
					t.Fatal(err)
				}
				shown, cpu, err := stress.Stress(b.stress, limit)
				if err != nil {
					t.Fatal(err)
				}
				t.Logf("%s: shown is %v after %v of CPU", version, shown, cpu)
				return shown
			}
			if !shows(b.buggy, time.Minute) { // a busy machine seldom runs both threads at once
				t.Errorf("%s passes on %s, which has the bug", b.stress, b.buggy)
			}
			if shows(b.fixed, 300*time.Millisecond) {
				t.Errorf("%s fails on %s, which has the fix", b.stress, b.fixed)
			}
		})
	}
}

func TestShrinkingIsTakenOutOfASearch(t *testing.T) {
	run := &rig.Run{Real: 8 * time.Second, CPU: 4 * time.Second, Report: &report.Report{
		Targets: []report.Target{{Elapsed: 7 * time.Second}},
		Results: []report.Result{{Invariant: "broken", Violation: &report.Violation{FoundAfter: time.Second}}, {Invariant: "held"}},
	}}
	for invariant, want := range map[string]try{"broken": {time.Second, true}, "held": {4 * time.Second, false}} {
		if got := untilFound(run, invariant); got != want {
			t.Errorf("%s: got %v, want %v", invariant, got, want)
		}
	}
}
