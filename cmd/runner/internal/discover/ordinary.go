package discover

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// ordinary returns the fuzz tests of p that are not among known, in source order.
func ordinary(p *packages.Package, known []Test) []Test {
	var tests []Test
	for _, name := range p.GoFiles {
		if !strings.HasSuffix(name, "_test.go") {
			continue
		}
		// What can be read of a broken file will do: the build says what is wrong.
		file, _ := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if file == nil {
			continue
		}
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if ok && fn.Recv == nil && isTest(fn.Name.Name, "Fuzz") &&
				!slices.ContainsFunc(known, func(t Test) bool { return t.Name == fn.Name.Name }) {
				tests = append(tests, Test{Name: fn.Name.Name, Search: Fuzz, Ordinary: true})
			}
		}
	}
	return tests
}
