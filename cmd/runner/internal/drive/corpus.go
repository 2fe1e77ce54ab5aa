package drive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/cmd/runner/internal/discover"
	"github.com/shakedown/shakedown/cmd/runner/internal/progress"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/store/corpusfile"
)

// A Status says whether a saved scenario still has a target to be replayed on.
type Status string

// The statuses of a saved scenario.
const (
	Exists    Status = "exists"
	Gone      Status = "gone"
	Misplaced Status = "misplaced" // its target exists, and does not look there
	Damaged   Status = "damaged"
	Unknown   Status = "unknown" // the package's targets could not be listed
)

// A Saved is one file of a package's corpus.
type Saved struct {
	// Path is from the working directory.
	Path              string
	Target, Invariant string
	Status            Status
	// Why explains a status that needs it.
	Why string
}

// Corpus returns the saved scenarios of the packages, by package and then by path.
// It builds only the packages that have some.
func Corpus(ctx context.Context, patterns []string, display *progress.Display) ([]Saved, error) {
	d, err := newDriver(display, false)
	if err != nil {
		return nil, err
	}
	defer d.close()
	packages, err := d.find(ctx, discover.Options{Patterns: patterns, Searches: discover.Searches, Empty: true})
	var all []Saved
	for i := 0; i < len(packages) && err == nil; i++ {
		var some []Saved
		some, err = d.corpus(ctx, packages[i])
		all = append(all, some...)
	}
	if ctx.Err() != nil {
		return nil, errors.New("interrupted")
	}
	return all, err
}

func (d *driver) corpus(ctx context.Context, pkg discover.Package) ([]Saved, error) {
	root := filepath.Join(pkg.Dir, corpusfile.Root)
	paths, err := scenarioPaths(root)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	var jobs []job
	if len(pkg.Tests) > 0 || pkg.Problem != "" {
		d.display.Step("building %s", pkg.ImportPath)
		jobs, _ = d.jobs(ctx, pkg, false)
	}
	var all []Saved
	for _, path := range paths {
		s := Saved{Path: fromWorkingDir(pkg.Dir, path)}
		if f, err := corpus.Load(path); err != nil {
			s.Status, s.Why = Damaged, strings.TrimPrefix(err.Error(), path+": ")
		} else {
			s.Target, s.Invariant = f.Target, f.Invariant
			s.Status, s.Why = status(f, jobs)
			if want := corpusfile.Dir(root, f.Target); s.Status == Exists && filepath.Dir(path) != want {
				s.Status, s.Why = Misplaced, "it is replayed only if it is in "+fromWorkingDir(pkg.Dir, want)
			}
		}
		all = append(all, s)
	}
	return all, nil
}

// scenarioPaths returns the files in each folder of root, and any loose in root.
func scenarioPaths(root string) ([]string, error) {
	entries, err := os.ReadDir(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	paths, err := corpusfile.Paths(root)
	for _, e := range entries {
		dir := filepath.Join(root, e.Name())
		if info, statErr := os.Stat(dir); statErr == nil && info.IsDir() { // follows a link, as a test does
			some, dirErr := corpusfile.Paths(dir)
			paths, err = append(paths, some...), errors.Join(err, dirErr)
		}
	}
	return paths, err
}

func status(f *corpus.File, jobs []job) (Status, string) {
	if slices.ContainsFunc(jobs, func(j job) bool { return j.target.Name == f.Target && j.target.Contract == f.Contract }) {
		return Exists, ""
	}
	if i := slices.IndexFunc(jobs, func(j job) bool { return j.target.Name == "" }); i >= 0 {
		t := jobs[i].target
		return Unknown, strings.TrimSpace(t.Package+" "+t.Test) + ": " + t.Error
	}
	if i := slices.IndexFunc(jobs, func(j job) bool { return j.target.Name == f.Target }); i >= 0 {
		return Gone, fmt.Sprintf("the target of that name has the contract %q, not %q", jobs[i].target.Contract, f.Contract)
	}
	return Gone, ""
}
