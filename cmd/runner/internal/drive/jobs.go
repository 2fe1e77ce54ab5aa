package drive

import (
	"context"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/cmd/runner/internal/discover"
	"github.com/shakedown/shakedown/internal/results"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/report"
)

// listLimit bounds a test that is only asked for its targets, set-up included.
const listLimit = 5 * time.Minute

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
		return []job{{b, report.Target{Name: test.Name, Contract: results.GoFuzz, Package: b.ImportPath, Test: test.Name, Search: test.Search}}}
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
