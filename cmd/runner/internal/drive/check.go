package drive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/cmd/runner/internal/discover"
	"github.com/shakedown/shakedown/cmd/runner/internal/progress"
	"github.com/shakedown/shakedown/report"
)

// A Check is a search of every target in some packages.
type Check struct {
	Patterns []string
	Searches []discover.Search
	Seed     int64
	// Budget is shared among the targets. With none, each does its fixed work.
	Budget time.Duration
	Race   bool
	Shard  Shard
	// Baseline, if set, has its violations replayed, and is compared with the result.
	Baseline *report.Report
	// FuzzCache keeps the inputs that the fuzzer generates. Empty means Go's cache.
	FuzzCache string
	Display   *progress.Display
	// Save is given the partial report: before anything is built, and then as
	// the search goes on. If it fails, the user is told and the search goes on.
	Save func(*report.Report) error
}

// Run returns an error if nothing could be tried. Whatever goes wrong with one
// package or target is in the report. If ctx ends, the report is partial.
func (c Check) Run(ctx context.Context) (*report.Report, error) {
	d, err := newDriver(c.Display, c.Race)
	if err != nil {
		return nil, err
	}
	defer d.close()
	c.Display.Step("looking for targets in %s", strings.Join(c.Patterns, " "))
	fuzzes := slices.ContainsFunc(c.Searches, func(s discover.Search) bool { return s.Name == discover.Fuzz })
	packages, err := d.find(ctx, discover.Options{Patterns: c.Patterns, BuildFlags: d.buildFlags, Searches: c.Searches, Ordinary: fuzzes})
	switch {
	case ctx.Err() != nil:
		return nil, errors.New("interrupted before any target was found")
	case err != nil:
		return nil, err
	case len(packages) == 0:
		return nil, c.noTargets("no test there calls")
	}
	if fuzzes {
		if c.FuzzCache, err = d.fuzzCache(ctx, c.FuzzCache); err != nil {
			return nil, err
		}
	}
	head := report.Report{Schema: report.Schema, Partial: true, Seed: c.Seed, Budget: c.Budget, Started: time.Now().UTC().Truncate(time.Second)}
	if c.Shard.Count > 0 {
		head.Shards = &report.Shards{Indexes: []int{c.Shard.Index}, Count: c.Shard.Count}
	}
	d.describe(ctx, &head, packages)
	staged, err := d.stage(c.Baseline)
	if err != nil {
		return nil, err
	}
	// From here on, an earlier run's report must not pass for this one's.
	saveErr := c.Save(&head)
	if saveErr != nil {
		c.warnUnsaved(saveErr)
	}
	for _, warning := range head.Warnings {
		c.Display.Log("warning: %s", warning)
	}
	jobs := d.prepare(ctx, packages)
	if len(jobs) == 0 && ctx.Err() == nil {
		return nil, c.noTargets("when they were run, no test there reached")
	}
	s := newSearch(c, d, jobs)
	s.head, s.staged, s.unsaved = head, staged, saveErr != nil
	r := s.run(ctx)
	if c.Baseline != nil {
		r.Comparison = r.Compare(c.Baseline)
	}
	return r, nil
}

func (c Check) warnUnsaved(err error) {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	c.Display.Log("%s; the search goes on", cause)
}

func (c Check) noTargets(why string) error {
	var calls []string
	for _, s := range c.Searches {
		calls = append(calls, s.Name+".Check")
	}
	return fmt.Errorf("no targets found in %s: %s %s.\n"+
		"Name other packages, or add a test like this one:\n\n"+
		"\tfunc TestBucket(t *testing.T) { props.Check(t, limitertest.Target{Name: ..., New: ...}) }",
		strings.Join(c.Patterns, " "), why, strings.Join(calls, " or "))
}

// prepare builds the packages and lists their targets. It builds one at a time,
// as the go command uses every core, and they share most of their imports.
func (d *driver) prepare(ctx context.Context, packages []discover.Package) []job {
	var jobs []job
	for i, pkg := range packages {
		plain, fuzzed := pkg, pkg
		plain.Tests, fuzzed.Tests = nil, nil
		for _, test := range pkg.Tests {
			if test.Search == discover.Fuzz {
				fuzzed.Tests = append(fuzzed.Tests, test)
			} else {
				plain.Tests = append(plain.Tests, test)
			}
		}
		var some []job
		built := true
		if len(plain.Tests) > 0 || len(fuzzed.Tests) == 0 {
			d.display.Step("building %s (%d of %d)", pkg.ImportPath, i+1, len(packages))
			some, built = d.jobs(ctx, plain, false)
			jobs = append(jobs, some...)
		}
		if len(fuzzed.Tests) > 0 && built {
			d.display.Step("building %s for fuzzing (%d of %d)", pkg.ImportPath, i+1, len(packages))
			some, _ = d.jobs(ctx, fuzzed, true)
			jobs = append(jobs, some...)
		}
		if ctx.Err() != nil {
			break
		}
	}
	return jobs
}
