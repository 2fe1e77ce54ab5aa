package search_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/search"
	"github.com/shakedown/shakedown/props"
)

const childEnv = "SEARCH_TEST_CHILD"

// TestChild is a user's test, which the others here run in a process of its own.
func TestChild(t *testing.T) {
	check := func(t *testing.T, target contract.Target) { props.Check(t, target, brief, props.Corpus(t.TempDir())) }
	third := func(do func()) *contract.Spec {
		return toy(func(r contract.Run, n int) {
			r.Pass(first)
			if n == 3 {
				do()
			}
		})
	}
	stalling := onePoke(func(contract.Run) {
		in, out, _ := os.Pipe()
		defer func() { _ = out.Close() }()
		_, _ = in.Read(make([]byte, 1))
	})
	switch os.Getenv(childEnv) {
	case "":
		t.Skip("it is for the other tests to run")
	case "error":
		check(t, third(func() { t.Error("my own words") }))
	case "parent":
		t.Run("sub", func(sub *testing.T) { check(sub, third(func() { t.Error("my own words") })) })
	case "fatal":
		check(t, third(func() { t.Fatal("my own words") }))
	case "skip":
		check(t, third(func() { t.Skip("my own words") }))
	case "log":
		check(t, third(func() { t.Log("chatter") }))
	case "stall":
		check(t, stalling)
	case "waived stall":
		stalling.Waive = map[string]string{}
		for _, name := range strings.Fields("first second no-crash no-deadlock no-spin") {
			stalling.Waive["toy."+name] = "it reads a pipe"
		}
		check(t, stalling)
	case "nothing checked":
		check(t, toy(func(contract.Run, int) {}))
	case "accepted":
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS("testdata/accepted")); err != nil {
			t.Fatal(err)
		}
		props.Check(t, twoBugs(true), brief, props.Corpus(dir))
	case "hint":
		props.Check(t, lenient{judge: hintCases["a behaviour hides a bug"].judge}, props.Effort(0.01), props.Corpus(os.Getenv(corpusEnv)))
	case "one name in a map":
		for _, do := range map[string]func(){"good": func() {}, "bad": func() { panic("boom") }} {
			props.Search(t, third(do), brief)
		}
	case "inputs":
		check(t, third(func() {
			_, _ = os.ReadFile("testdata/only-the-worker-reads-this")
			_ = os.Getenv("ONLY_THE_WORKER_READS_THIS")
		}))
	}
	t.Log("the test goes on")
}

func child(t *testing.T, name string, args ...string) (output string, passed bool) {
	// With the scheduler already there, it need not be built again.
	cmd := exec.CommandContext(t.Context(), search.ScheduledSelf(), append(args, "-test.run=^TestChild$", "-test.v")...)
	cmd.Env = append(os.Environ(), childEnv+"="+name)
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

func TestGoTestFailsUnlessItCanVouch(t *testing.T) {
	const scenario = "repeat 3 times (poke)"
	for name, c := range map[string]struct {
		passes, goesOn bool
		once           []string
	}{
		"error":             {false, true, []string{"my own words", scenario}},
		"parent":            {false, true, []string{"my own words", scenario}},
		"fatal":             {false, false, []string{"my own words", scenario}},
		"skip":              {true, false, []string{"my own words", scenario, "--- SKIP: TestChild "}},
		"log":               {true, true, []string{"held: toy.first"}},
		"stall":             {false, true, []string{"inconclusive: toy.first, ", "waits at adapter_test.go:"}},
		"waived stall":      {true, true, []string{"inconclusive: toy.first (toy)"}},
		"nothing checked":   {false, true, []string{"none of the contract's own invariants"}},
		"one name in a map": {false, false, []string{`several targets named "toy" in a loop over a map`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			output, passed := child(t, name)
			if goesOn := strings.Contains(output, "the test goes on"); passed != c.passes || goesOn != c.goesOn {
				t.Errorf("it passed: %t and went on: %t, want %t and %t\n%s", passed, goesOn, c.passes, c.goesOn, output)
			}
			for _, text := range c.once {
				if n := strings.Count(output, text); n != 1 {
					t.Errorf("it said %q %d times, want once\n%s", text, n, output)
				}
			}
		})
	}
}

func TestTheTestCacheSeesWhatTheWorkerReads(t *testing.T) {
	t.Parallel()
	list := filepath.Join(t.TempDir(), "inputs")
	output, passed := child(t, "inputs", "-test.testlogfile="+list)
	inputs, err := os.ReadFile(list)
	if !passed || err != nil {
		t.Fatal(output, err)
	}
	for _, want := range []string{"only-the-worker-reads-this\n", "getenv ONLY_THE_WORKER_READS_THIS\n"} {
		if !strings.Contains(string(inputs), want) {
			t.Errorf("the test's inputs lack %q:\n%s", want, inputs)
		}
	}
}

func TestAKilledWorkerIsInconclusive(t *testing.T) {
	t.Parallel()
	r := props.Search(t, onThird(func(contract.Run) {
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		time.Sleep(time.Hour)
	}), brief)
	if result := r.Result("toy.no-crash"); result.Verdict != contract.Inconclusive || !strings.Contains(result.Reason, "ended from outside") {
		t.Errorf("got %v, want it inconclusive", result)
	}
}
