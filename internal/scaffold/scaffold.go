// Package scaffold writes the files that a user starts from, and makes their
// module able to build them.
package scaffold

import (
	"bytes"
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

	"github.com/shakedown/shakedown/internal/workspace"
)

// Fault is the one kind that is production code, and not an adapter.
const Fault = "fault"

// Kinds are what Init can write.
var Kinds = []string{"limiter", "runner", "backoff", "pool", "workers", "service", "race", Fault}

//go:embed templates
var templates embed.FS

// A Request says what to write, and where.
type Request struct {
	Kind string
	// Dir is the package to write in. Empty means the current directory, or for
	// a fault point, the module's internal/fault.
	Dir string
	// Isolated puts the adapter in a nested module, and spares the user's go.mod.
	Isolated bool
	// From is where a module that does not yet require Shakedown gets it.
	From Source
}

// A Result says what Init did.
type Result struct {
	// File is the Go file that was written, and GoMod is the go.mod that builds
	// it. Both are absolute.
	File, GoMod string
	// Added is the source that GoMod now requires, if it had none before.
	Added Source
	// Raised are the product's versions that went up, and Kept are those that
	// would have, but for a replace.
	Raised, Kept []Change
	// Vendored says that the module's vendor directory is now out of date.
	Vendored bool
}

// A Change is a module that Shakedown wants at another version than the product.
type Change struct{ Path, Shipped, Wanted string }

// Init carries out r. It overwrites no Go file, and if it fails, it leaves
// every file as it was.
func Init(ctx context.Context, r Request) (_ *Result, err error) {
	switch {
	case !slices.Contains(Kinds, r.Kind):
		return nil, fmt.Errorf("there is no kind %q; want one of %s", r.Kind, strings.Join(Kinds, ", "))
	case r.Isolated && r.Kind == Fault:
		return nil, errors.New("a fault point is production code and requires nothing; leave out --isolated")
	case r.Isolated && r.Dir != "":
		return nil, fmt.Errorf("--isolated always writes in the module's %s directory; leave out %s", workspace.IsolatedDir, r.Dir)
	}
	dir, err := filepath.Abs(r.Dir)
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
	switch {
	case r.Kind == Fault:
		if r.Dir == "" {
			dir = filepath.Join(root, "internal", "fault")
		}
		file, err := write(&j, r.Kind, dir)
		return &Result{File: file, GoMod: filepath.Join(root, "go.mod")}, err
	case r.Isolated:
		return isolate(ctx, &j, r, root)
	default:
		return inPlace(ctx, &j, r, root, dir)
	}
}

// inPlace writes an adapter among the product's own tests.
func inPlace(ctx context.Context, j *journal, r Request, root, dir string) (*Result, error) {
	file, err := write(j, r.Kind, dir)
	if err != nil {
		return nil, err
	}
	before, err := readModule(ctx, root)
	if err != nil {
		return nil, err
	}
	res := &Result{File: file, GoMod: filepath.Join(root, "go.mod"), Vendored: exists(filepath.Join(root, "vendor", "modules.txt"))}
	after, err := require(ctx, j, before, dir, r.From, res)
	if err != nil {
		return nil, err
	}
	if before.Go != after.Go {
		res.Raised = []Change{{"go", before.Go, after.Go}}
	}
	res.Raised = append(res.Raised, after.changes(before.versions())...)
	return res, nil
}

// write adds the file of a kind to the package in dir, and returns its path.
func write(j *journal, kind, dir string) (string, error) {
	name := "shakedown_" + kind + "_test.go"
	if kind == Fault {
		name = "point.go"
	}
	pkg, err := packageName(dir)
	if err != nil {
		return "", err
	}
	text, err := render(kind, pkg)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	return path, j.create(path, text)
}

func render(kind, pkg string) ([]byte, error) {
	t, err := template.ParseFS(templates, "templates/"+kind+".tmpl")
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := t.Execute(&text, pkg); err != nil {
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
