package workspace

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A Query says which packages to list.
type Query struct {
	// Dir is where the patterns are resolved. Empty means the working directory.
	Dir      string
	Patterns []string
	// Tests adds the packages as they are compiled for their tests.
	Tests      bool
	BuildFlags []string
	// Env is added to the environment.
	Env []string
}

// Load returns the packages that match, linked to all that they import. It compiles
// nothing. A package that is broken is no error, and has Errors of its own.
func (q Query) Load(ctx context.Context) ([]*packages.Package, error) {
	var patterns []string
	for _, pattern := range q.Patterns {
		patterns = append(patterns, "pattern="+pattern) // or else "file=x" would be a query
	}
	config := &packages.Config{
		Mode:    packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedForTest | packages.NeedModule,
		Context: ctx, Dir: q.Dir, Tests: q.Tests, BuildFlags: q.BuildFlags,
		// The go command builds the tests, so an editor's driver for another build system must not list them.
		Env: slices.Concat(os.Environ(), q.Env, []string{"GOPACKAGESDRIVER=off"}),
	}
	moveModfile(config)
	matched, err := packages.Load(config, patterns...)
	if err != nil {
		if status, stderr, ok := strings.Cut(strings.TrimPrefix(err.Error(), "err: "), ": stderr: "); ok {
			err = fmt.Errorf("go list failed (%s):\n%s", status, strings.TrimSpace(stderr))
		}
		return nil, err
	}
	// go/packages turns some failures of the whole command into a package.
	if len(matched) == 1 && len(matched[0].Errors) > 0 && strings.HasPrefix(matched[0].Errors[0].Msg, "go: ") {
		return nil, fmt.Errorf("go list failed:\n%s", matched[0].Errors[0].Msg)
	}
	return matched, nil
}

// moveModfile moves a -modfile from GOFLAGS to the build flags. go/packages asks
// for Go's version with modules turned off, which fails if GOFLAGS has that flag.
func moveModfile(config *packages.Config) {
	goflags := os.Getenv("GOFLAGS")
	var modfiles []string
	for flag := range strings.FieldsSeq(goflags) {
		if strings.HasPrefix(strings.TrimLeft(flag, "-"), "modfile=") {
			modfiles = append(modfiles, flag)
		}
	}
	if modfiles != nil {
		config.BuildFlags = append(modfiles, config.BuildFlags...)
		config.Env = append(config.Env, "GOFLAGS="+goflags+" -modfile=")
	}
}

// Modules returns, by path, the modules that the packages are built from, bar the main ones.
func (q Query) Modules(ctx context.Context) (map[string]*packages.Module, error) {
	matched, err := q.Load(ctx)
	modules := map[string]*packages.Module{}
	for pkg := range packages.Postorder(matched) {
		if m := pkg.Module; m != nil && !m.Main {
			modules[m.Path] = m
		}
	}
	return modules, err
}
