package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// startEnv is the key to the environment with which a script began.
type startEnv struct{}

// stops INT|KILL TEXT ARGS... runs the command, and signals it once it has said the text.
func stops(ts *testscript.TestScript, _ bool, args []string) {
	cmd := exec.Command("runner", args[2:]...)
	cmd.Dir, cmd.Env, cmd.Stdout = ts.MkAbs("."), ts.Value(startEnv{}).(*testscript.Env).Vars, ts.Stdout()
	pipe, err := cmd.StderrPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	defer time.AfterFunc(5*time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	sent := false
	for lines := bufio.NewScanner(io.TeeReader(pipe, ts.Stderr())); lines.Scan(); {
		if !sent && strings.Contains(lines.Text(), args[1]) {
			sent = true
			ts.Check(cmd.Process.Signal(map[string]os.Signal{"INT": os.Interrupt, "KILL": os.Kill}[args[0]]))
		}
	}
	if err := cmd.Wait(); err == nil || !sent {
		ts.Fatalf("it ended with %v; it said %q: %v", err, args[1], sent)
	}
}

// same DIR DIR checks that two directories hold the same report, in every form.
func same(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range []string{"report.json", "report.html", "report.md", "junit.xml"} {
		if ts.ReadFile(filepath.Join(args[0], name)) != ts.ReadFile(filepath.Join(args[1], name)) {
			ts.Fatalf("%s differs", name)
		}
	}
}

// lists DIR prints the names in a directory.
func lists(ts *testscript.TestScript, _ bool, args []string) {
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	ts.Check(err)
	out := ts.Stdout()
	for _, e := range entries {
		_, err = io.WriteString(out, e.Name()+"\n")
		ts.Check(err)
	}
}
