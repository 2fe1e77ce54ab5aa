package drive

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/cmd/runner/internal/discover"
	"github.com/shakedown/shakedown/cmd/runner/internal/progress"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/internal/store/corpusfile"
	"github.com/shakedown/shakedown/report"
)

// A Replay plays one saved scenario against the target that it belongs to.
type Replay struct {
	// File is what was loaded from Path.
	File    *corpus.File
	Path    string
	Race    bool
	Display *progress.Display
}

// Run returns a report of one target, with its timeline.
func (r Replay) Run(ctx context.Context) (*report.Report, error) {
	path, err := filepath.Abs(r.Path)
	if err != nil {
		return nil, err
	}
	d, err := newDriver(r.Display, r.Race)
	if err != nil {
		return nil, err
	}
	defer d.close()
	rep, err := r.play(ctx, d, path)
	if ctx.Err() != nil {
		return nil, errors.New("interrupted")
	}
	return rep, err
}

func (r Replay) play(ctx context.Context, d *driver, path string) (*report.Report, error) {
	jobs, err := r.targets(ctx, d, path)
	if err != nil {
		return nil, err
	}
	j, err := r.choose(jobs)
	if err != nil {
		return nil, err
	}
	inv, err := d.invocation(j.bin, j.target.Test, grace, settings.Target+"="+j.target.Name, settings.Replay+"="+path)
	if err != nil {
		return nil, err
	}
	r.Display.Step("replaying in %s", j.target.Test)
	rep := inv.conclude(j.target, inv.run(ctx))
	if rep.ExitCode() == report.ExitError {
		return nil, fmt.Errorf("cannot replay %s: %s", r.Path, rep.Targets[0].Error)
	}
	return rep, nil
}

// targets lists the targets of the package whose testdata holds the file, which stays
// right when a package moves. For a file that was copied elsewhere, it takes the
// package that the file names.
func (r Replay) targets(ctx context.Context, d *driver, path string) ([]job, error) {
	opts := discover.Options{Dir: owningPackage(path), Patterns: []string{"."}, BuildFlags: d.buildFlags, Searches: discover.Searches}
	var packages []discover.Package
	var err error
	if opts.Dir != "" {
		packages, err = discover.Find(ctx, opts)
	}
	if len(packages) == 0 && r.File.Package != "" {
		opts.Dir, opts.Patterns = "", []string{r.File.Package}
		packages, err = discover.Find(ctx, opts)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot find the package of %s: %w", r.Path, err)
	case len(packages) == 0 && r.File.Package == "":
		return nil, fmt.Errorf(`%s names no package.`+"\n"+`Set its "package", or move it under that package's %s`, r.Path, corpusfile.Root)
	case len(packages) == 0:
		return nil, nil
	}
	r.Display.Step("building %s", packages[0].ImportPath)
	b, err := d.build(ctx, opts.Dir, packages[0], false)
	if err != nil {
		return nil, err
	}
	return d.list(ctx, b), nil
}

// owningPackage returns the directory of the package whose corpus holds path, or "".
func owningPackage(path string) string {
	slashed := filepath.ToSlash(path)
	if i := strings.LastIndex(slashed, "/"+corpusfile.Root+"/"); i > 0 {
		return path[:i]
	}
	return ""
}

// choose picks the scenario's target: in the test that found it, or failing
// that in any other, since tests get renamed.
func (r Replay) choose(jobs []job) (job, error) {
	f := r.File
	i := slices.IndexFunc(jobs, func(j job) bool { return j.target.Name == f.Target && j.target.Test == f.Test })
	if i < 0 {
		i = slices.IndexFunc(jobs, func(j job) bool { return j.target.Name == f.Target })
	}
	if i < 0 {
		// A test that failed before it named its target may be the one.
		i = slices.IndexFunc(jobs, func(j job) bool {
			return j.target.Name == "" && strings.HasPrefix(f.Test+"/", j.target.Test+"/")
		})
	}
	switch {
	case i < 0:
		return job{}, r.gone(jobs)
	case jobs[i].target.Error != "":
		return job{}, fmt.Errorf("cannot replay %s in %s: %s", r.Path, jobs[i].target.Test, jobs[i].target.Error)
	}
	return jobs[i], nil
}

func (r Replay) gone(jobs []job) error {
	var names []string
	for _, j := range jobs {
		if j.target.Name != "" {
			names = append(names, j.target.Name)
		}
	}
	have := "has no targets"
	if len(names) > 0 {
		have = "has only " + strings.Join(names, ", ")
	}
	return fmt.Errorf("the target %q is gone: its package %s.\n"+
		`If it was renamed or moved, change "target" or "package" in %s. If it was removed, delete that file`, r.File.Target, have, r.Path)
}
