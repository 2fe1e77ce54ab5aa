package drive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/internal/text/gotest"
	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/report"
)

// An invocation is one run of one test, with a directory for its reports.
type invocation struct {
	bin   *binary
	test  string
	limit time.Duration
	env   []string
	out   string
	args  []string
	// log follows the output of a fuzz test, and is nil for any other.
	log *fuzzLog
}

func (d *driver) invocation(b *binary, test string, limit time.Duration, env ...string) (*invocation, error) {
	out, err := os.MkdirTemp(d.scratch.Path, "out")
	if err != nil {
		return nil, err
	}
	// With TMPDIR ours, a test that is stopped leaves nothing behind.
	env = slices.Concat(os.Environ(), env, []string{settings.Out + "=" + out, "PWD=" + b.Dir, "TMPDIR=" + d.scratch.Path})
	return &invocation{bin: b, test: test, limit: limit, env: env, out: out, args: []string{"-test.run=" + gotest.Only(test)}}, nil
}

// run returns an error, with the test's output, unless the test passed.
func (inv *invocation) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, inv.limit)
	defer cancel()
	output, err := run(ctx, inv.bin.Dir, inv.env, inv.log, inv.bin.path, append([]string{"-test.paniconexit0"}, inv.args...)...)
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("the test was stopped after %s:\n%s", human.Roughly(inv.limit), output)
	}
	return fmt.Errorf("the test failed (%w):\n%s", err, output)
}

// reports joins what the test has reported so far, in the order of the tests'
// names. Paths in it are from the working directory.
func (inv *invocation) reports() (*report.Report, error) {
	entries, err := os.ReadDir(inv.out)
	if err != nil {
		return nil, err
	}
	var all report.Report
	for _, e := range entries {
		if filepath.Ext(e.Name()) != ".json" {
			continue
		}
		r, err := report.Load(filepath.Join(inv.out, e.Name()))
		if err != nil {
			return nil, fmt.Errorf("the test's report cannot be read: %w\nUse the same version of Shakedown for the command and in go.mod", err)
		}
		join(&all, r)
		all.Seed = r.Seed
	}
	for i := range all.Targets {
		all.Targets[i].Package = inv.bin.ImportPath
	}
	for res := range everyResult(&all) {
		res.Package = inv.bin.ImportPath
		if res.Scenario != "" {
			res.Scenario = fromWorkingDir(inv.bin.Dir, res.Scenario)
		}
	}
	slices.SortStableFunc(all.Targets, func(a, b report.Target) int {
		return cmp.Or(cmp.Compare(a.Test, b.Test), cmp.Compare(a.Name, b.Name))
	})
	return &all, nil
}

// reportOf returns what has been reported of t. A subtest runs with its parent,
// and may have a target of the same name, which is another job's.
func (inv *invocation) reportOf(t report.Target) (*report.Report, error) {
	r, err := inv.reports()
	if err != nil {
		return nil, err
	}
	r.Targets = slices.DeleteFunc(r.Targets, func(other report.Target) bool { return other.Test != t.Test || other.Name != t.Name })
	r.Results = slices.DeleteFunc(r.Results, func(res report.Result) bool { return res.Test != t.Test || res.Target != t.Name })
	return r, nil
}

// conclude returns the report of t once the test has ended with runErr. Unless
// that report accounts for how the test ended, the target has an Error.
func (inv *invocation) conclude(t report.Target, runErr error) *report.Report {
	r := inv.reported(t, runErr)
	if runErr != nil {
		r.Results = append(r.Results, violationsInOutput(t, runErr.Error(), violated(r))...)
	}
	return r
}

func (inv *invocation) reported(t report.Target, runErr error) *report.Report {
	r, err := inv.reportOf(t)
	switch {
	case err != nil:
		return unrunnable(t, err)
	case len(r.Targets) == 0:
		return unrunnable(t, cmp.Or(runErr, errors.New("the test passed without reaching this target again: its name must be the same in every run")))
	case r.Targets[0].Error != "":
	case r.Partial:
		r.Targets[0].Error = cmp.Or(runErr, errors.New("the test ended before its search did")).Error()
	case runErr != nil && len(r.With(contract.Violated)) == 0:
		r.Targets[0].Error = "nothing was violated, but " + runErr.Error()
	default:
		return r
	}
	// The test did not end well, so only its violations can be trusted.
	r.Partial = false
	r.Results = r.With(contract.Violated, contract.Waived)
	return r
}

func unrunnable(t report.Target, err error) *report.Report {
	t.Error = err.Error()
	return &report.Report{Targets: []report.Target{t}}
}

func join(into, r *report.Report) {
	into.Partial = into.Partial || r.Partial
	into.Targets = append(into.Targets, r.Targets...)
	into.Results = append(into.Results, r.Results...)
}

func violated(r *report.Report) []string {
	var names []string
	for _, res := range r.With(contract.Violated) {
		names = append(names, res.Invariant)
	}
	return names
}

// fromWorkingDir rewrites a path that is from dir.
func fromWorkingDir(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if wd, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(wd, path); err == nil {
			path = rel
		}
	}
	return filepath.ToSlash(path)
}
