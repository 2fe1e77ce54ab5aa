package mesh_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

// The command's exit codes.
const (
	exitHeld = iota
	exitViolated
	exitRefused
	exitInconclusive
)

const (
	panicSecret = "open-sesame-0123456789"
	commit      = "0a1b2c3"
)

func buildRunner(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "runner")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", path, "../../cmd/runner").CombinedOutput(); err != nil {
		t.Fatalf("building the command: %v\n%s", err, out)
	}
	return path
}

// An invocation is one process of runner chaos.
type invocation struct {
	t    *testing.T
	cmd  *exec.Cmd
	dir  string
	done chan struct{}
}

// start runs an experiment. The process knows of no cluster but the test's own.
func (s *stage) start(experiment string, flags ...string) *invocation {
	s.t.Helper()
	r := &invocation{t: s.t, dir: s.t.TempDir(), done: make(chan struct{})}
	file := filepath.Join(r.dir, "experiment.yaml")
	header := "version: 1\nname: " + s.name + "\nnamespaces: [" + s.name + "]\n"
	body := strings.NewReplacer("$NAME", s.name, "$URL", s.url).Replace(experiment)
	must(s.t, os.WriteFile(file, []byte(header+body), 0o600))
	log, err := os.Create(filepath.Join(r.dir, "output"))
	must(s.t, err)

	args := append([]string{"chaos", file, "--context", s.Context}, flags...)
	if !slices.Contains(flags, "--cleanup") {
		args = append(args, "--out", r.dir)
	}
	r.cmd = exec.CommandContext(s.t.Context(), s.runner, args...)
	r.cmd.Dir, r.cmd.Stdout, r.cmd.Stderr = r.dir, log, log
	r.cmd.Env = []string{"HOME=" + r.dir, "TMPDIR=" + s.tmp, "KUBECONFIG=" + s.kubeconfig, "PANIC_SECRET=" + panicSecret, "SHAKEDOWN_COMMIT=" + commit}
	must(s.t, r.cmd.Start())
	go func() {
		defer close(r.done)
		_ = r.cmd.Wait() // exits reads the code
		_ = log.Close()
	}()
	s.t.Cleanup(func() {
		<-r.done
		if s.t.Failed() {
			s.t.Logf("%s said:\n%s", r.cmd, r.read("output"))
		}
	})
	return r
}

func (r *invocation) read(name string) string {
	r.t.Helper()
	text, err := os.ReadFile(filepath.Join(r.dir, name))
	must(r.t, err)
	return string(text)
}

func (r *invocation) exits(want int) *invocation {
	r.t.Helper()
	select {
	case <-r.done:
	case <-time.After(patience):
		r.t.Fatalf("still running after %s", patience)
	}
	if got := r.cmd.ProcessState.ExitCode(); got != want {
		r.t.Fatalf("the exit code is %d, want %d", got, want)
	}
	return r
}

func (r *invocation) says(phrases ...string) {
	r.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(r.read("output"), phrase) {
			r.t.Errorf("the output lacks %q", phrase)
		}
	}
}

func (r *invocation) report() *report.Report {
	r.t.Helper()
	saved, err := report.Load(filepath.Join(r.dir, "report.json"))
	must(r.t, err)
	if saved.Commit != commit || saved.Started.IsZero() || len(saved.Modules) == 0 {
		r.t.Errorf("the report has the commit %q, the start %v and %d modules", saved.Commit, saved.Started, len(saved.Modules))
	}
	return saved
}

// finds demands a verdict for each of these invariants.
func (r *invocation) finds(want contract.Verdict, invariants ...string) {
	r.t.Helper()
	results := r.report().Results
	for _, name := range invariants {
		if !slices.ContainsFunc(results, func(got report.Result) bool { return got.Invariant == name && got.Verdict == want }) {
			r.t.Errorf("the report does not have %s as %s", name, want)
		}
	}
}

// admitsLeaving reads the verdict's reason, since the progress names everything anyway.
func (r *invocation) admitsLeaving(phrases ...string) {
	r.t.Helper()
	r.finds(contract.Inconclusive, cleanedUp)
	for _, got := range r.report().Results {
		for _, phrase := range phrases {
			if got.Invariant == cleanedUp && !strings.Contains(got.Reason, phrase) {
				r.t.Errorf("the reason %q lacks %q", got.Reason, phrase)
			}
		}
	}
}

// fired returns the number of faults that took hold.
func (r *invocation) fired() (n int) {
	r.t.Helper()
	for _, fault := range r.report().Targets[0].Faults {
		if fault.Fired > 0 {
			n++
		}
	}
	return n
}

// keepsSecret looks through the output and every form of the report.
func (r *invocation) keepsSecret() {
	r.t.Helper()
	files, err := os.ReadDir(r.dir)
	must(r.t, err)
	for _, file := range files {
		if !file.IsDir() && strings.Contains(r.read(file.Name()), panicSecret) {
			r.t.Errorf("%s holds the secret", file.Name())
		}
	}
}
