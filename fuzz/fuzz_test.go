package fuzz_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/internal/settings"
)

// A specimen is a built binary of testdata/specimen, whose fuzz test fails on purpose.
type specimen string

// failing runs it in dir, and returns the output of its failure.
func (s specimen) failing(t *testing.T, dir, name, invariant string, args ...string) string {
	t.Helper()
	cmd := exec.Command(string(s), args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "SPECIMEN="+name, settings.Until+"="+invariant)
	out, err := cmd.CombinedOutput()
	if err == nil {
		t.Fatalf("%v passed:\n%s", args, out)
	}
	wantAll(t, string(out), "violated: "+invariant)
	return string(out)
}

func TestFailures(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "specimen.test")
	if out, err := exec.Command("go", "test", "-c", "-ldflags=-s", "-o", binary, "./testdata/specimen").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Run("are shrunk, saved and replayed", specimen(binary).testSaving)
	t.Run("come from Go's own files too", specimen(binary).testGosFiles)
}

func wantAll(t *testing.T, out string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(out, want) {
			t.Errorf("the output lacks %q:\n%s", want, out)
		}
	}
}

func (s specimen) testSaving(t *testing.T) {
	for name, invariant := range map[string]string{"overfilling-bucket": "limiter.within-rate", "fragile-workers": "workers.no-crash"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			out := s.failing(t, dir, name, invariant, "-test.run=^$", "-test.fuzz=^FuzzSpecimen$", "-test.fuzztime=5000x", "-test.fuzzcachedir=cache")
			wantAll(t, out, "go test -run '^FuzzSpecimen$'")
			saved, err := filepath.Glob(filepath.Join(dir, "testdata", "shakedown", name, "*.json"))
			if err != nil || len(saved) == 0 {
				t.Fatalf("nothing was saved (%v):\n%s", err, out)
			}
			wantAll(t, s.failing(t, dir, name, invariant, "-test.run=^FuzzSpecimen$"), filepath.Base(saved[0]))
		})
	}
}

// These bytes pin the format too: rate 1/27s, repeat 2,000 times (allow-n; sleep 28s).
func (s specimen) testGosFiles(t *testing.T) {
	dir := t.TempDir()
	inputs := filepath.Join(dir, "testdata", "fuzz", "FuzzSpecimen")
	const input = "go test fuzz v1\n" + `[]byte("\x88\x1b\xfc\x80\x0f\x50\x89\x02\xc0\xc3\x88\x1c")` + "\n"
	if err := os.MkdirAll(inputs, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(inputs, "old"), []byte(input), 0o644); err != nil {
		t.Fatal(err)
	}
	wantAll(t, s.failing(t, dir, "drifting-bucket", "limiter.no-drift", "-test.run=^FuzzSpecimen$/old"), "repeat 1,684 times")
}
