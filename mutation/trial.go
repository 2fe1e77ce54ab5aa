package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/report"
)

// A search is ended after timeLimit, and as much again for each unit of effort.
const timeLimit = time.Minute

// A court tries mutants with the judge's binary.
type court struct {
	binary string
	// efforts holds that of each search. Their seeds count up from seed.
	efforts []float64
	seed    int
	// defaults says that the targets promise no more than they must.
	defaults bool
}

// An outcome is what became of a mutant.
type outcome struct {
	// violated is the first invariant found broken, or "".
	violated string
	// trouble says why a search that found nothing did not pass either.
	trouble error
}

// try searches the package's targets until one is violated. Mutant 0 is no change.
func (c *court) try(ctx context.Context, pkg string, id int) (o outcome) {
	for i, effort := range c.efforts {
		o = c.search(ctx, pkg, id, effort, c.seed+i)
		if o.violated != "" || o.trouble != nil && id == 0 {
			break
		}
	}
	return o
}

func (c *court) search(ctx context.Context, pkg string, id int, effort float64, seed int) outcome {
	dir, err := os.MkdirTemp(filepath.Dir(c.binary), "search")
	if err != nil {
		return outcome{trouble: err}
	}
	defer func() { _ = os.RemoveAll(dir) }() // or else it goes with its parent
	ctx, stop := context.WithTimeout(ctx, time.Duration(float64(timeLimit)*(1+effort)))
	defer stop()

	cmd := exec.CommandContext(ctx, c.binary, "-test.run", "^Test$/^"+pkg+"$", "-effort", fmt.Sprint(effort), fmt.Sprint("-defaults=", c.defaults))
	cmd.Dir = dir
	cmd.Env = []string{"TMPDIR=" + dir, settings.Out + "=" + dir, fmt.Sprint(settings.Seed, "=", seed), fmt.Sprint(mutantEnv, "=", id)}
	// Its worker may be spinning, so the whole group is ended.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	ended := make(chan error)
	go func() { ended <- cmd.Run() }()
	for {
		select {
		case err := <-ended:
			return outcome{violated(dir), err}
		case <-time.After(25 * time.Millisecond):
			if violated(dir) != "" {
				stop()
			}
		}
	}
}

// violated returns an invariant that the reports in dir, which Check keeps current, call violated.
func violated(dir string) string {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.json")) // the pattern is good
	for _, path := range paths {
		if r, err := report.Load(path); err == nil {
			for _, result := range r.With(contract.Violated) {
				return result.Invariant
			}
		}
	}
	return ""
}
