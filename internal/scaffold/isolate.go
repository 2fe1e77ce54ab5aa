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
	"strings"

	"github.com/shakedown/shakedown/internal/workspace"
)

// isolate writes an adapter in the nested module, and makes that if need be.
func isolate(ctx context.Context, j *journal, r Request, root string) (*Result, error) {
	if parent := filepath.Dir(root); filepath.Base(root) == workspace.IsolatedDir && exists(filepath.Join(parent, "go.mod")) {
		root = parent // called from within the nested module
	}
	product, err := readModule(ctx, root)
	if err != nil {
		return nil, err
	}
	shipped := product.shipped(ctx)
	nested, err := nest(ctx, j, product, shipped)
	if err != nil {
		return nil, err
	}
	res := &Result{GoMod: filepath.Join(nested.dir, "go.mod")}
	if res.File, err = write(j, r.Kind, nested.dir); err != nil {
		return nil, err
	}
	if nested, err = require(ctx, j, nested, nested.dir, r.From, res); err != nil {
		return nil, err
	}
	if err := leaveWorkspace(j, nested); err != nil {
		return nil, err
	}
	if res.Kept = nested.changes(shipped); len(res.Kept) == 0 {
		return res, nil
	}
	var flags []string
	for _, c := range res.Kept {
		flags = append(flags, "-replace="+c.Path+"="+product.builds(version{c.Path, c.Shipped}).String())
	}
	if err := nested.edit(ctx, flags...); err != nil {
		return nil, err
	}
	// The older versions may need modules and checksums that the newer did not.
	_, err = goCommand(ctx, nested.dir, "get", "-t", ".")
	return res, err
}

// leaveWorkspace gives m a workspace of its own, if it lies in another. Go refuses
// to build a module that the workspace omits, and listing it would raise versions.
func leaveWorkspace(j *journal, m *module) error {
	if dir, ok := nearest(m.dir, "go.work"); !ok || dir == m.dir {
		return nil
	}
	return j.create(filepath.Join(m.dir, "go.work"), []byte("go "+m.Go+"\n\nuse .\n"))
}

// shipped maps each module that the product depends on to its version. A go.mod
// from before Go 1.17 leaves out indirect ones, so the packages are asked too.
func (m *module) shipped(ctx context.Context) map[string]string {
	versions := m.versions()
	// If the product does not load, its go.mod is all that there is to go by.
	out, _ := goCommand(ctx, m.dir, "list", "-mod=readonly", "-e", "-deps", "-f", "{{with .Module}}{{.Path}} {{.Version}}{{end}}", "./...")
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); len(fields) == 2 {
			versions[fields[0]] = fields[1]
		}
	}
	return versions
}

// builds returns what m builds for v, as the nested module must name it.
func (m *module) builds(v version) version {
	for _, r := range m.Replace {
		if r.Old == v {
			return r.New.fromNested()
		}
	}
	return v
}

// fromNested moves a relative directory's starting point one level down.
func (v version) fromNested() version {
	if v.Version == "" && !filepath.IsAbs(v.Path) {
		v.Path = filepath.ToSlash(filepath.Join("..", v.Path))
	}
	return v
}

// nest returns the nested module. A new one has all of the product's
// requirements, so that an adapter can import any of its packages at once.
func nest(ctx context.Context, j *journal, product *module, shipped map[string]string) (*module, error) {
	dir, path := filepath.Join(product.dir, workspace.IsolatedDir), product.Module.Path
	if exists(filepath.Join(dir, "go.mod")) {
		m, err := readModule(ctx, dir)
		if err == nil && !m.replaces(path) {
			err = fmt.Errorf("%s is a module that does not replace %s, so it is not one that --isolated made; move it away", dir, path)
		}
		return m, err
	}
	if holdsGo(dir) {
		return nil, fmt.Errorf("%s holds Go files, which a go.mod there would take out of your module; move them away", dir)
	}
	sums, err := readIfThere(filepath.Join(product.dir, "go.sum"))
	if err != nil {
		return nil, err
	}
	// Under the product's path, it may import the product's internal packages.
	text := fmt.Sprintf("// Tests only. The replace lines keep the versions that the product ships.\nmodule %s/%s\n\ngo 1.26.0\n", path, workspace.IsolatedDir)
	if err := errors.Join(j.create(filepath.Join(dir, "go.mod"), []byte(text)), j.create(filepath.Join(dir, "go.sum"), sums)); err != nil {
		return nil, err
	}
	flags := []string{"-require=" + path + "@" + placeholderVersion(path), "-replace=" + path + "=../"}
	for _, p := range slices.Sorted(maps.Keys(shipped)) {
		flags = append(flags, "-require="+p+"@"+shipped[p])
	}
	// The go command heeds these only in the main module.
	for _, r := range product.Replace {
		flags = append(flags, "-replace="+r.Old.String()+"="+r.New.fromNested().String())
	}
	for _, v := range product.Exclude {
		flags = append(flags, "-exclude="+v.String())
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
