// Package discover finds the tests that hold targets by reading their source,
// so that none of a user's other tests has to be run.
package discover

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/shakedown/shakedown/cmd/runner/internal/workspace"
)

// A Search is one way of choosing scenarios. A test that can reach the function
// Check of its package holds a target.
type Search struct {
	Name    string
	Package string
	// Prefix starts the name of the test functions that can call Check.
	Prefix string
}

// Fuzz names the search that Go's fuzzer drives.
const Fuzz = "fuzz"

// Searches lists them all.
var Searches = []Search{
	{Name: "props", Package: workspace.Self + "/props", Prefix: "Test"},
	{Name: Fuzz, Package: workspace.Self + "/fuzz", Prefix: "Fuzz"},
	{Name: "chaos", Package: workspace.Self + "/chaos", Prefix: "Test"},
}

// A Package holds targets, or is too broken to tell.
type Package struct {
	ImportPath string
	Dir        string
	Tests      []Test
	// Problem says why its source could not be read in full, if so.
	Problem string
}

// A Test is a top-level test function that can reach a search, or an ordinary
// fuzz test.
type Test struct {
	Name   string
	Search string
	// Ordinary marks a fuzz test that reaches no search.
	Ordinary bool
}

// Options says where to look, and for what.
type Options struct {
	// Dir is where the patterns are resolved. Empty means the working directory.
	Dir      string
	Patterns []string
	// BuildFlags can change which files are part of a package.
	BuildFlags []string
	Searches   []Search
	// Ordinary also finds the fuzz tests that reach no search.
	Ordinary bool
	// Empty also returns the packages in which nothing was found.
	Empty bool
}

// Find returns the matching packages whose tests can reach one of the searches,
// sorted by import path.
func Find(ctx context.Context, opts Options) ([]Package, error) {
	listed, err := list(ctx, opts)
	if err != nil {
		return nil, err
	}
	g := newGraph(opts.Searches)
	for p := range packages.Postorder(listed) {
		g.add(p)
	}
	matched := map[string]*Package{}
	for _, p := range listed {
		if p.ForTest != "" {
			continue
		}
		pkg := &Package{ImportPath: p.PkgPath, Dir: p.Dir, Problem: listError(p)}
		if pkg.Problem != "" && len(p.GoFiles) == 0 && !slices.ContainsFunc(listed, func(v *packages.Package) bool { return v.ForTest == p.PkgPath }) {
			return nil, fmt.Errorf("cannot check %s: %s\nName packages as go test takes them, such as ./... or ./pool", p.PkgPath, p.Errors[0].Msg)
		}
		matched[p.PkgPath] = pkg
	}
	for _, p := range listed {
		if pkg := matched[p.ForTest]; pkg != nil && (p.PkgPath == p.ForTest || p.PkgPath == p.ForTest+"_test") {
			pkg.Tests = append(pkg.Tests, g.tests(p)...)
			if opts.Ordinary {
				pkg.Tests = append(pkg.Tests, ordinary(p, pkg.Tests)...)
			}
			pkg.Problem = cmp.Or(pkg.Problem, g.problems[p], listError(p))
		}
	}
	var found []Package
	for _, pkg := range matched {
		if len(pkg.Tests) > 0 || pkg.Problem != "" || opts.Empty {
			found = append(found, *pkg)
		}
	}
	slices.SortFunc(found, func(a, b Package) int { return cmp.Compare(a.ImportPath, b.ImportPath) })
	return found, nil
}
