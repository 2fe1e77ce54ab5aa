package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/report"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"runner": main}) }

func TestScripts(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOMOD").Output()
	var goEnv map[string]string
	if err = errors.Join(err, json.Unmarshal(out, &goEnv)); err != nil {
		t.Fatal(err)
	}
	root := filepath.Dir(goEnv["GOMOD"])
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			// Builds share the caches of this test's own, and need no network.
			env.Setenv("GOCACHE", goEnv["GOCACHE"])
			env.Setenv("GOMODCACHE", goEnv["GOMODCACHE"])
			env.Setenv("GOPROXY", "off")
			// Most of the time goes on linking, which these speed up.
			env.Setenv("GOFLAGS", "-ldflags=-s")
			env.Setenv("GOGC", "400")
			env.Values[startEnv{}] = env
			return nil
		},
		// Each check links a test binary, so a script plays its first part, if any, unless [thorough].
		Condition: func(name string) (bool, error) {
			if name != "thorough" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return thorough.On(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"module":      func(ts *testscript.TestScript, _ bool, _ []string) { writeModule(ts, root) },
			"exits":       exits,
			"verdicts":    verdicts,
			"saved":       saved,
			"await":       await,
			"adds":        adds,
			"stops":       stops,
			"same":        same,
			"lists":       lists,
			"setfrom":     setFrom,
			"notoolchain": noToolchain,
		},
	})
}

// writeModule makes the current directory a module that requires this checkout,
// with the package testdata/kit in it.
func writeModule(ts *testscript.TestScript, root string) {
	const self = "github.com/shakedown/shakedown"
	mod := strings.Replace(ts.ReadFile(filepath.Join(root, "go.mod")), "module "+self, "module example.com/m", 1) +
		"\nrequire " + self + " v0.0.0\nreplace " + self + " => " + strconv.Quote(root) + "\n"
	ts.Check(os.WriteFile(ts.MkAbs("go.mod"), []byte(mod), 0o644))
	ts.Check(os.WriteFile(ts.MkAbs("go.sum"), []byte(ts.ReadFile(filepath.Join(root, "go.sum"))), 0o644))
	ts.Check(os.CopyFS(ts.MkAbs("kit"), os.DirFS("testdata/kit")))
}

// exits CODE PROGRAM ARGS... runs a program that must exit with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// setfrom NAME sets a variable to what the last program printed.
func setFrom(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

// notoolchain leaves nothing on the PATH but the command.
func noToolchain(ts *testscript.TestScript, _ bool, _ []string) {
	runner, err := exec.LookPath("runner")
	ts.Check(err)
	ts.Setenv("PATH", filepath.Dir(runner))
}

// verdicts FILE prints each result of a report on a line.
func verdicts(ts *testscript.TestScript, _ bool, args []string) {
	r, err := report.Load(ts.MkAbs(args[0]))
	ts.Check(err)
	var lines strings.Builder
	for _, res := range r.Results {
		lines.WriteString(strings.Join([]string{res.Package, res.Test, res.Target, res.Invariant, string(res.Verdict)}, " ") + "\n")
	}
	_, err = ts.Stdout().Write([]byte(lines.String()))
	ts.Check(err)
}

// saved FILE INVARIANT sets $SAVED to the scenario that a report gives for it.
func saved(ts *testscript.TestScript, _ bool, args []string) {
	r, err := report.Load(ts.MkAbs(args[0]))
	ts.Check(err)
	for _, res := range r.Results {
		if res.Invariant == args[1] && res.Scenario != "" {
			ts.Setenv("SAVED", res.Scenario)
			return
		}
	}
	ts.Fatalf("no scenario for %s", args[1])
}

// adds WHOLE PART... checks that the counts of a report are those of its parts.
func adds(ts *testscript.TestScript, _ bool, args []string) {
	count := func(paths []string) (scenarios, checks int64) {
		for _, path := range paths {
			r, err := report.Load(ts.MkAbs(path))
			ts.Check(err)
			for _, t := range r.Targets {
				scenarios += t.Scenarios
			}
			for _, res := range r.Results {
				checks += res.Checks
			}
		}
		return scenarios, checks
	}
	scenarios, checks := count(args[:1])
	if wantScenarios, wantChecks := count(args[1:]); scenarios != wantScenarios || checks != wantChecks || checks == 0 {
		ts.Fatalf("%d scenarios and %d checks, want %d and %d", scenarios, checks, wantScenarios, wantChecks)
	}
}

// await FILE TEXT waits until a file holds the text.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if data, err := os.ReadFile(ts.MkAbs(args[0])); err == nil && strings.Contains(string(data), args[1]) {
			return
		}
	}
	ts.Fatalf("%s never held %q", args[0], args[1])
}
