package drive

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/cmd/runner/internal/discover"
	"github.com/shakedown/shakedown/cmd/runner/internal/workspace"
	"github.com/shakedown/shakedown/report"
)

// A modFile is a go.mod, as go mod edit -json gives it.
type modFile struct {
	Require []moduleVersion
	Replace []replacement
}

type moduleVersion struct{ Path, Version string }

type replacement struct{ Old, New moduleVersion }

func readModFile(ctx context.Context, file string) (*modFile, error) {
	out, err := output(ctx, "", "go", "mod", "edit", "-json", file)
	if err != nil {
		return nil, err
	}
	var f modFile
	return &f, json.Unmarshal([]byte(out), &f)
}

// isolated reports whether dir holds a module that tests the one around it.
func isolated(ctx context.Context, dir string) bool {
	file := filepath.Join(dir, "go.mod")
	if _, err := os.Stat(file); err != nil || filepath.Base(dir) != workspace.IsolatedDir {
		return false
	}
	f, err := readModFile(ctx, file)
	if err != nil {
		return true // looking for its targets will say what is wrong with it
	}
	return slices.ContainsFunc(f.Replace, func(r replacement) bool { return filepath.Clean(r.New.Path) == ".." })
}

// find is [discover.Find], but it also looks into an isolated module in the
// working directory, which the go command's patterns do not reach.
func (d *driver) find(ctx context.Context, opts discover.Options) ([]discover.Package, error) {
	if !isolated(ctx, workspace.IsolatedDir) {
		return discover.Find(ctx, opts)
	}
	outer, inner := opts, opts
	inner.Dir = workspace.IsolatedDir
	outer.Patterns, inner.Patterns = splitPatterns(opts.Patterns)
	var all []discover.Package
	for _, o := range []discover.Options{outer, inner} {
		if len(o.Patterns) == 0 {
			continue
		}
		packages, err := discover.Find(ctx, o)
		if err != nil {
			return nil, err
		}
		for _, pkg := range packages {
			d.dirs[pkg.ImportPath] = o.Dir
		}
		all = append(all, packages...)
	}
	return all, nil
}

// splitPatterns returns the patterns for the outer module, and those for the
// isolated one, from its own root.
func splitPatterns(patterns []string) (outer, inner []string) {
	for _, pattern := range patterns {
		clean := path.Clean(filepath.ToSlash(pattern))
		switch first, rest, _ := strings.Cut(clean, "/"); {
		case first == workspace.IsolatedDir && strings.HasPrefix(pattern, "."):
			inner = append(inner, "./"+rest)
		case clean == "...":
			outer, inner = append(outer, pattern), append(inner, "./...")
		default:
			outer = append(outer, pattern)
		}
	}
	return outer, inner
}

// relocate makes the replay commands in r work from the working directory.
func (d *driver) relocate(r *report.Report) {
	for res := range everyResult(r) {
		if dir := d.dirs[res.Package]; dir != "" && res.Violation != nil {
			if rest, ok := strings.CutPrefix(res.Violation.Command, "go test "); ok {
				res.Violation.Command = "go -C " + dir + " test " + rest
			}
		}
	}
}
