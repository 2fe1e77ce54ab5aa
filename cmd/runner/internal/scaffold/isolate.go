package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/shakedown/shakedown/cmd/runner/internal/workspace"
)

// isolate writes an adapter in the nested module, and makes that if need be.
func isolate(ctx context.Context, j *journal, r Request, p *product, dir string) (*Result, error) {
	res := &Result{Isolated: true, Vendor: p.vendorCommand()}
	pkgDir := p.nestedDir()
	var err error
	if r.Dir == "" {
		res.OutOfReach = p.outOfReach(dir)
	} else if pkgDir, err = p.mirror(dir); err != nil {
		return nil, err
	}
	shipped := p.shipped(ctx)
	nested, err := nest(ctx, j, p, shipped)
	if err != nil {
		return nil, err
	}
	res.GoMod = filepath.Join(nested.dir, "go.mod")
	if res.File, err = write(j, r.Kind, pkgDir); err != nil {
		return nil, err
	}
	if nested, res.Added, err = require(ctx, j, nested, pkgDir, r.From); err != nil {
		return nil, err
	}
	if err := addOwnWorkspace(j, nested); err != nil {
		return nil, err
	}
	res.Kept = nested.changes(shipped)
	if len(res.Kept) == 0 {
		return res, nil
	}
	if err := pinVersions(ctx, nested, res.Kept); err != nil {
		return nil, err
	}
	// The older versions may need modules and checksums that the newer did not.
	_, err = goCommand(ctx, pkgDir, "get", "-t", ".")
	return res, err
}

// pinVersions makes m build each changed module at the version that the product ships.
func pinVersions(ctx context.Context, m *module, changes []Change) error {
	var flags []string
	for _, c := range changes {
		flags = append(flags, "-replace="+c.Path+"="+m.builds(version{c.Path, c.Shipped}).String())
	}
	return m.edit(ctx, flags...)
}

// addOwnWorkspace gives m a workspace of its own, if it lies in another. Go refuses
// to build a module that the workspace omits, and listing it would raise versions.
func addOwnWorkspace(j *journal, m *module) error {
	if dir, ok := nearest(m.dir, "go.work"); !ok || dir == m.dir {
		return nil
	}
	return j.create(filepath.Join(m.dir, "go.work"), []byte("go "+m.Go+"\n\nuse .\n"))
}

func (p *product) nestedDir() string { return filepath.Join(p.dir, workspace.IsolatedDir) }

// isNested reports whether dir holds the isolated module of the one around it.
func isNested(ctx context.Context, dir string) bool {
	if filepath.Base(dir) != workspace.IsolatedDir || !exists(filepath.Join(dir, "go.mod")) {
		return false
	}
	m, err := readModule(ctx, dir)
	return err == nil && exists(filepath.Join(dir, "..", "go.mod")) &&
		slices.ContainsFunc(m.Replace, func(r replacement) bool { return filepath.Clean(r.New.Path) == ".." })
}

// nest returns the nested module, which it makes if there is none.
func nest(ctx context.Context, j *journal, p *product, shipped map[string]string) (*module, error) {
	dir := p.nestedDir()
	if exists(filepath.Join(dir, "go.mod")) {
		m, err := readModule(ctx, dir)
		if err == nil && !m.replaces(p.Module.Path) {
			err = fmt.Errorf("%s is a module that does not replace %s, so it is not one that init made; move it away", dir, p.Module.Path)
		}
		return m, err
	}
	if holdsGo(dir) {
		return nil, fmt.Errorf("%s holds Go files, which a go.mod there would take out of your module; move them away", dir)
	}
	return newTestModule(ctx, j, p, shipped, dir)
}

// newTestModule makes a module in dir that has all of the product's requirements,
// so that an adapter can import any of its packages at once.
func newTestModule(ctx context.Context, j *journal, p *product, shipped map[string]string, dir string) (*module, error) {
	sums, err := p.sums()
	if err != nil {
		return nil, err
	}
	// Under the product's path, it may import the product's internal packages.
	text := fmt.Sprintf("// Tests only. The replace lines keep the versions that the product ships.\nmodule %s/%s\n\ngo 1.26.0\n", p.Module.Path, workspace.IsolatedDir)
	if err := errors.Join(j.create(filepath.Join(dir, "go.mod"), []byte(text)), j.create(filepath.Join(dir, "go.sum"), sums)); err != nil {
		return nil, err
	}
	var flags []string
	for _, m := range p.modules() {
		flags = append(flags, "-require="+m.Module.Path+"@"+placeholderVersion(m.Module.Path))
		for _, v := range m.Exclude {
			flags = append(flags, "-exclude="+v.String())
		}
	}
	for _, path := range slices.Sorted(maps.Keys(shipped)) {
		flags = append(flags, "-require="+path+"@"+shipped[path])
	}
	// The go command heeds these, and the excludes, only in the main module.
	for _, r := range p.replacements(dir) {
		flags = append(flags, "-replace="+r.Old.String()+"="+r.New.String())
	}
	if err := (&module{dir: dir}).edit(ctx, flags...); err != nil {
		return nil, err
	}
	return readModule(ctx, dir)
}

var majorSuffix = regexp.MustCompile(`(?:/|^gopkg\.in/.*\.)(v\d+)$`)

// placeholderVersion returns a version that a module of this path may have.
func placeholderVersion(path string) string {
	if m := majorSuffix.FindStringSubmatch(path); m != nil {
		return m[1] + ".0.0"
	}
	return "v0.0.0"
}

// holdsGo reports whether there is a Go file in or under dir.
func holdsGo(dir string) bool {
	found := false
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		found = found || filepath.Ext(path) == ".go"
		return nil // what cannot be read cannot be built either
	})
	return found
}
