package controlplane

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// again returns a command that runs this test alone, in a process where isChild is true.
func again(t *testing.T, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(append(os.Environ(), "CONTROLPLANE_CHILD=1"), env...)
	return cmd
}

func isChild() bool { return os.Getenv("CONTROLPLANE_CHILD") != "" }

func TestMissingProgramsSkipUnlessRequired(t *testing.T) {
	if isChild() {
		Start(t)
		return
	}
	for required, want := range map[string]string{"": "--- SKIP", "1": "--- FAIL"} {
		out, _ := again(t, "KUBEBUILDER_ASSETS="+t.TempDir(), "SHAKEDOWN_REQUIRE_CLUSTER="+required).Output() // the text tells
		for _, phrase := range []string{want, "has no etcd", "micromamba create"} {
			if !strings.Contains(string(out), phrase) {
				t.Errorf("with SHAKEDOWN_REQUIRE_CLUSTER=%s the output lacks %q:\n%s", required, phrase, out)
			}
		}
	}
}

func TestProgramsDieWithTheTestBinary(t *testing.T) {
	if isChild() {
		cmd := exec.Command(tether(t, os.Getenv("LINKS"), "lingerer"))
		cmd.Stderr = os.Stderr
		started, err := cmd.StdoutPipe()
		check(t, err)
		check(t, cmd.Start())
		_, err = started.Read(make([]byte, 1))
		check(t, err)
		os.Exit(7)
	}
	assets := t.TempDir()
	check(t, os.WriteFile(filepath.Join(assets, "lingerer"), []byte("#!/bin/sh\necho started\nexec sleep 120\n"), 0o700))
	cmd := again(t, "KUBEBUILDER_ASSETS="+assets, "LINKS="+t.TempDir(), "TMPDIR="+t.TempDir())
	// The program inherits this pipe, which so stays open for as long as it lives.
	r, w, err := os.Pipe()
	check(t, err)
	defer func() { _ = r.Close() }()
	cmd.Stderr = w
	if out, err := cmd.Output(); cmd.ProcessState.ExitCode() != 7 {
		t.Fatalf("the child did not start the program: %v\n%s", err, out)
	}
	check(t, w.Close())
	check(t, r.SetReadDeadline(time.Now().Add(time.Minute)))
	if _, err := io.ReadAll(r); err != nil {
		t.Fatalf("the program outlived the test binary: %v", err)
	}
}
