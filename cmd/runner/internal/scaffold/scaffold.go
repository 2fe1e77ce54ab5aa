// Package scaffold writes the files that a user starts from, and makes their
// module able to build them.
package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"go/build"
	"go/format"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"
)

// Fault is the one kind that is production code, and not an adapter.
const Fault = "fault"

// Kinds are what Init can write.
var Kinds = []string{"limiter", "runner", "backoff", "pool", "workers", "queue", "breaker", "service", Operator, "race", Fault}

//go:embed templates
var templates embed.FS

// A Layout says which module an adapter joins.
type Layout int

const (
	// Auto is InPlace unless that would change what the product is built with.
	Auto Layout = iota
	// InPlace is the user's own module, whatever versions that raises.
	InPlace
	// Isolated is a nested module, which spares the user's go.mod.
	Isolated
)

// A Request says what to write, and where.
type Request struct {
	Kind string
	// Dir is the package to write for, as a directory or an import path. Empty means
	// the current directory, or for a fault point, the module's internal/fault.
	Dir    string
	Layout Layout
	// From is where a module that does not yet require Shakedown gets it.
	From Source
}

// A Result says what Init did.
type Result struct {
	// File is the Go file that was written, and GoMod is the go.mod that builds
	// it. Both are absolute.
	File, GoMod string
	// Isolated says that GoMod is the nested module's, and Why is the reason if
	// that was not asked for.
	Isolated bool
	Why      string
	// OutOfReach says why an isolated adapter cannot import the current package.
	OutOfReach string
	// Added is the source that GoMod now requires, if it had none before.
	Added Source
	// Raised are the product's versions that went up, and Kept are those that
	// would have, but for a replace.
	Raised, Kept []Change
	// Vendor is the command that fills the product's vendor directory, if it has
	// one. That is now out of date, unless the adapter is isolated.
	Vendor string
}

// A Change is a module, or a go line, that Shakedown wants at another version
// than the product.
type Change struct{ Path, Shipped, Wanted string }

func (c Change) String() string {
	return fmt.Sprintf("%s from %s to %s", c.Path, cmp.Or(c.Shipped, "none"), c.Wanted)
}

// Init carries out r. It overwrites no Go file, and if it fails, it leaves
// every file as it was.
func Init(ctx context.Context, r Request) (_ *Result, err error) {
	switch {
	case !slices.Contains(Kinds, r.Kind):
		return nil, fmt.Errorf("there is no kind %q; want one of %s", r.Kind, strings.Join(Kinds, ", "))
	case r.Layout == Isolated && r.Kind == Fault:
		return nil, errors.New("a fault point is production code and requires nothing; leave out --isolated")
	}
	dir, err := directory(ctx, r.Dir)
	if err != nil {
		return nil, err
	}
	root, ok := nearest(dir, "go.mod")
	if !ok {
		return nil, fmt.Errorf("%s is in no Go module; make one first, with: go mod init example.com/mine", dir)
	}
	var j journal
	defer func() {
		if err != nil {
			err = errors.Join(err, j.undo())
		}
	}()
	if r.Kind == Operator {
		if r.Dir == "" {
			dir = mainDir(root)
		}
		if _, err := readProject(dir); err != nil {
			return nil, err
		}
		r.Dir = dir
	}
	if r.Kind != Fault {
		return addAdapter(ctx, &j, r, root, dir)
	}
	if r.Dir == "" {
		dir = filepath.Join(root, "internal", "fault")
	}
	file, err := write(&j, r.Kind, dir)
	return &Result{File: file, GoMod: filepath.Join(root, "go.mod")}, err
}

// addAdapter writes an adapter for the package in dir, of the module in root.
func addAdapter(ctx context.Context, j *journal, r Request, root, dir string) (*Result, error) {
	if isNested(ctx, root) {
		// Whatever the layout, the adapter goes in dir, and the versions stay held.
		r.Layout, r.Dir, root = Isolated, dir, filepath.Dir(root)
	}
	p, err := readProduct(ctx, root)
	if err != nil {
		return nil, err
	}
	switch r.Layout {
	case InPlace:
		return inPlace(ctx, j, r, p, dir)
	case Isolated:
		return isolate(ctx, j, r, p, dir)
	}
	why, err := whyIsolate(ctx, r, p)
	if err != nil {
		return nil, err
	}
	if why == "" {
		return inPlace(ctx, j, r, p, dir)
	}
	res, err := isolate(ctx, j, r, p, dir)
	if err != nil {
		return nil, fmt.Errorf("the adapter needs a module of its own, because %s\nBut %w\nTo write it in your module all the same, add --in-place", why, err)
	}
	res.Why = why
	return res, nil
}

// write adds the file of a kind to the package in dir, and returns its path.
func write(j *journal, kind, dir string) (string, error) {
	name := "shakedown_" + kind + "_test.go"
	if kind == Fault {
		name = "point.go"
	}
	source, err := text(kind, dir)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	return path, j.create(path, source)
}

// text returns the file of a kind for the package in dir.
func text(kind, dir string) (_ []byte, err error) {
	var v view
	v.Package, err = packageName(dir)
	if err == nil && kind == Operator {
		v.project, err = readProject(dir)
	}
	if err != nil {
		return nil, err
	}
	return render(kind, v)
}

// A view is what a template is given.
type view struct {
	Package string
	project
}

func render(kind string, v view) ([]byte, error) {
	t, err := template.ParseFS(templates, "templates/"+kind+".tmpl")
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := t.Execute(&text, v); err != nil {
		return nil, err
	}
	return format.Source(text.Bytes())
}

var notInName = regexp.MustCompile(`^[^a-z]+|[^a-z0-9]+`)

// packageName returns the name that the files in dir use, or else one made from dir's.
func packageName(dir string) (string, error) {
	if exists(dir) {
		pkg, err := build.ImportDir(dir, 0)
		if _, none := errors.AsType[*build.NoGoError](err); err != nil && !none {
			return "", fmt.Errorf("cannot tell which package is in %s: %w", dir, err)
		}
		if pkg.Name != "" {
			return pkg.Name, nil
		}
	}
	name := notInName.ReplaceAllString(strings.ToLower(filepath.Base(dir)), "")
	// A package main with only tests would break go build.
	if !token.IsIdentifier(name) || name == "main" {
		name += "pkg"
	}
	return name, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
