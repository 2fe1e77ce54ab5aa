// Package drive builds a user's test binaries, runs the targets in them, and
// gathers their reports. Package settings describes how it talks to them.
package drive

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/shakedown/shakedown/internal/discover"
	"github.com/shakedown/shakedown/internal/progress"
	"github.com/shakedown/shakedown/internal/reportrules"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/report"
)

// listLimit bounds a test that is only asked for its targets, set-up included.
const listLimit = 5 * time.Minute

// A driver holds what one command's builds and runs have in common.
type driver struct {
	scratch    string // holds test binaries and their reports
	buildFlags []string
	display    *progress.Display
	// dirs says where the go command is run for a package, if not here.
	dirs map[string]string
}

func newDriver(display *progress.Display, race bool) (*driver, error) {
	scratch, err := os.MkdirTemp("", "shakedown-")
	if err != nil {
		return nil, fmt.Errorf("no place for the test binaries: %w\nSet TMPDIR to a directory that can be written", err)
	}
	d := &driver{display: display, dirs: map[string]string{}}
	if race {
		d.buildFlags = []string{"-race"}
	}
	d.scratch, err = filepath.Abs(scratch) // tests run in other directories
	return d, err
}

func (d *driver) close() {
	d.display.Status()
	if err := os.RemoveAll(d.scratch); err != nil {
		d.display.Log("could not clean up: %v", err)
	}
}

// A binary is a package's tests, built.
type binary struct {
	discover.Package
	path string
}

// build compiles pkg's tests with the go command, run in dir. Only a binary that
// is instrumented guides the fuzzer, and it is slower at everything else.
func (d *driver) build(ctx context.Context, dir string, pkg discover.Package, instrumented bool) (*binary, error) {
	own, err := os.MkdirTemp(d.scratch, "build")
	if err != nil {
		return nil, err
	}
	b := &binary{Package: pkg, path: filepath.Join(own, filepath.Base(pkg.ImportPath)+".test")}
	if runtime.GOOS == "windows" {
		b.path += ".exe"
	}
	env := os.Environ()
	if os.Getenv("GOTMPDIR") == "" {
		env = append(env, "GOTMPDIR="+own) // an interrupted build leaves nothing behind
	}
	args := append([]string{"test", "-c"}, d.buildFlags...)
	if instrumented {
		args = append(args, "-fuzz=Fuzz")
	}
	output, err := run(ctx, dir, env, nil, "go", slices.Concat(args, []string{"-vet=off", "-o", b.path, pkg.ImportPath})...)
	if err != nil {
		return nil, fmt.Errorf("the build failed (%w):\n%s\nFix that until `go %s %s` works", err, output, strings.Join(args, " "), pkg.ImportPath)
	}
	if len(pkg.Tests) == 0 {
		return nil, fmt.Errorf("its source could not be read: %s", pkg.Problem)
	}
	return b, nil
}

// A job is one target of one test, or the reason why there is none.
type job struct {
	bin *binary
	// target is as it was listed. With Error set, it cannot be run.
	target report.Target
}

func (j job) fuzzed() bool { return j.target.Search == discover.Fuzz }

// label tells a fuzzed target from the same one under another search.
func (j job) label() string {
	if j.fuzzed() && j.target.Name != j.target.Test {
		return j.target.Name + " (fuzz)"
	}
	return j.target.Name
}

// jobs builds pkg and lists its targets. If it does not build, one job says why.
func (d *driver) jobs(ctx context.Context, pkg discover.Package, instrumented bool) (_ []job, built bool) {
	b, err := d.build(ctx, d.dirs[pkg.ImportPath], pkg, instrumented)
	switch {
	case ctx.Err() != nil:
		return nil, false
	case err != nil:
		return []job{{target: report.Target{Package: pkg.ImportPath, Error: err.Error()}}}, false
	}
	return d.list(ctx, b), true
}

// list runs each of b's tests just far enough to learn its targets. Each has a
// process of its own, so that one which dies takes no other with it.
func (d *driver) list(ctx context.Context, b *binary) []job {
	jobs := make([][]job, len(b.Tests))
	parallel(ctx, len(b.Tests), func(i int) { jobs[i] = d.listTest(ctx, b, b.Tests[i]) })
	var all []job
	for _, some := range jobs {
		all = append(all, some...)
	}
	return all
}

func (d *driver) listTest(ctx context.Context, b *binary, test discover.Test) []job {
	if test.Ordinary {
		return []job{{b, report.Target{Name: test.Name, Contract: reportrules.GoFuzz, Package: b.ImportPath, Test: test.Name, Search: test.Search}}}
	}
	failed := func(err error) job {
		return job{b, report.Target{Package: b.ImportPath, Test: test.Name, Search: test.Search, Error: err.Error()}}
	}
	inv, err := d.invocation(b, test.Name, listLimit, settings.List+"=1")
	if err != nil {
		return []job{failed(err)}
	}
	runErr := inv.run(ctx)
	if ctx.Err() != nil {
		return nil
	}
	listed, err := inv.reports()
	if err != nil {
		return []job{failed(err)}
	}
	var jobs []job
	seen := map[[2]string]bool{}
	explained := false
	for _, t := range listed.Targets {
		explained = explained || t.Error != ""
		if key := [2]string{t.Test, t.Name}; !seen[key] || t.Error != "" {
			seen[key] = true
			jobs = append(jobs, job{b, t})
		}
	}
	switch {
	case runErr != nil && !explained:
		// It may have stopped short of other targets.
		jobs = append(jobs, failed(fmt.Errorf("asked only for its targets, %w", runErr)))
	case len(jobs) == 0:
		d.display.Log("%s %s holds no target here: it was skipped, or did not reach Check", b.ImportPath, test.Name)
	}
	return jobs
}

// parallel calls f for 0 to n-1 in order, on all cores, until ctx ends.
func parallel(ctx context.Context, n int, f func(i int)) {
	slots := make(chan struct{}, cores())
	var wg sync.WaitGroup
	for i := range n {
		slots <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		wg.Go(func() {
			defer func() { <-slots }()
			f(i)
		})
	}
	wg.Wait()
}

func cores() int { return runtime.GOMAXPROCS(0) }

// outcome puts a target's report into a few words.
func outcome(r *report.Report) string {
	switch r.ExitCode() {
	case report.ExitViolated:
		return "violated " + strings.Join(violated(r), ", ")
	case report.ExitError:
		return "could not be run"
	case report.ExitUnproven:
		return "not everything was judged in " + reportrules.Tried(r.Targets[0].Contract, r.Targets[0].Scenarios)
	}
	return "ok after " + reportrules.Tried(r.Targets[0].Contract, r.Targets[0].Scenarios)
}

func seedSetting(seed int64) string { return settings.Seed + "=" + strconv.FormatInt(seed, 10) }
