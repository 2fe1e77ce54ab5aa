package scaffold

import (
	"context"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// directory returns the absolute path of the package that the user named, by its
// directory or by its import path in the current module.
func directory(ctx context.Context, name string) (string, error) {
	if strings.Contains(name, "...") {
		return "", fmt.Errorf("%s is a pattern; name one package's directory", name)
	}
	dir, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	switch info, err := os.Stat(dir); {
	case err != nil:
		return newDirectory(ctx, name, dir)
	case !info.IsDir():
		return "", fmt.Errorf("%s is a file; name its package's directory", name)
	}
	return dir, nil
}

// newDirectory resolves a name whose path, dir, does not exist.
func newDirectory(ctx context.Context, name, dir string) (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	root, ok := nearest(here, "go.mod")
	if !ok {
		return dir, nil
	}
	m, err := readModule(ctx, root)
	if err != nil {
		return "", err
	}
	if rest, ok := strings.CutPrefix(name+"/", m.Module.Path+"/"); ok {
		return filepath.Join(root, rest), nil
	}
	if first, _, more := strings.Cut(name, "/"); more && !build.IsLocalImport(name) && strings.Contains(first, ".") && !exists(first) {
		return "", fmt.Errorf("%s is no package of %s; to make a directory of that name, write ./%[1]s", name, m.Module.Path)
	}
	return dir, nil
}

// mirror returns the directory in the nested module for the adapters of the
// package in dir.
func (p *product) mirror(dir string) (string, error) {
	if rel, err := filepath.Rel(p.nestedDir(), dir); err == nil && filepath.IsLocal(rel) {
		return dir, nil
	}
	if why := p.outOfReach(dir); why != "" {
		return "", fmt.Errorf("an isolated adapter cannot import %s; move the code to test into a package that it can", why)
	}
	rel, err := filepath.Rel(p.dir, dir)
	return filepath.Join(p.nestedDir(), rel), err
}

// outOfReach names the package in dir, and says why the nested module cannot
// import it. It returns "" if it can, or if there is no package.
func (p *product) outOfReach(dir string) string {
	pkg, err := build.ImportDir(dir, 0)
	rel, relErr := filepath.Rel(p.dir, dir)
	if err != nil || relErr != nil {
		return ""
	}
	path := filepath.ToSlash(filepath.Join(p.Module.Path, rel))
	if pkg.IsCommand() {
		return path + ", which is a package main"
	}
	// The nested module is inside the product's root, and inside none of its folders.
	parts := strings.Split(filepath.ToSlash(rel), "/")
	if i := slices.Index(parts[1:], "internal"); i >= 0 {
		return path + ", which is internal to " + strings.Join(parts[:i+1], "/")
	}
	return ""
}
