//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestEachProcessIsCountedOnce(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"report.json": `{"schema": 1, "targets": [{"name": "pool", "scenarios": 30, "steps": 600}], "results": []}`,
		"7-8":         "1000", "7-9": "500",
		"9-10": "400", "77-11": "1", // a worker, whose time is in its parent's log, and a stranger
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := read(dir, 7); err != nil || got != (sample{30, 600, 1500}) {
		t.Errorf("got %+v, %v, want 30 scenarios and 600 steps in 1500ns", got, err)
	}
	if _, err := read(dir, 6); err == nil {
		t.Error("a search that logged no time was measured")
	}
}

func TestTheMedianRoundDecides(t *testing.T) {
	fuzzing := func(scenarios int64) round {
		return round{props: sample{100, 100, time.Second}, fuzz: sample{scenarios, scenarios, 2 * time.Second}}
	}
	for want, rounds := range map[string][]round{
		"median ratio 0.20, goal 0.3: missed": {fuzzing(900), fuzzing(2), fuzzing(40)},
		"median ratio 0.40, goal 0.3: met":    {fuzzing(80), fuzzing(90), fuzzing(2)},
	} {
		var text strings.Builder
		if err := write(&text, rounds); err != nil || !strings.Contains(text.String(), want) {
			t.Errorf("got %v, want %q in:\n%s", err, want, &text)
		}
	}
}

// Being test data, the pool's tests are built by nothing else.
func TestThePoolLogsItsTime(t *testing.T) {
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "go", "test", "-count=1", "-list=Pool", pool)
	cmd.Env = append(cmd.Environ(), "CPU_LOGS="+dir)
	out, err := cmd.CombinedOutput()
	if logs, _ := os.ReadDir(dir); err != nil || len(logs) != 1 || !strings.Contains(string(out), "TestPool\nFuzzPool") {
		t.Errorf("got %v and the logs %v, want one log and both tests in:\n%s", err, logs, out)
	}
}
