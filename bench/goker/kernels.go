package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Where Go keeps the kernels, and the test that says what each one leaks.
const (
	kernelFiles = "src/runtime/testdata/testgoroutineleakprofile/goker/*[0-9].go"
	leaksFile   = "src/runtime/goroutineleakprofile_test.go"
)

// A kernel is one bug, as a file of package main.
type kernel struct {
	name, file string
	source     []byte
	// leaks has a pattern for each goroutine that the bug is known to leave blocked.
	leaks []string
}

// readKernels returns those of a Go installation, without their scaffolding.
func readKernels(goroot string, keepYields bool) ([]kernel, error) {
	test, err := os.ReadFile(filepath.Join(goroot, leaksFile))
	if err != nil {
		return nil, err
	}
	leaks := knownLeaks(string(test))
	files, err := filepath.Glob(filepath.Join(goroot, kernelFiles))
	if err != nil || len(files) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("%s has no %s", goroot, kernelFiles))
	}
	var kernels []kernel
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		k := kernel{file: filepath.Base(file)}
		if k.name, k.source, err = strip(source, keepYields); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		k.leaks = leaks[k.name]
		if len(k.leaks) == 0 {
			return nil, fmt.Errorf("%s does not say what %s leaks", leaksFile, k.name)
		}
		kernels = append(kernels, k)
	}
	return kernels, nil
}

var nameOrPattern = regexp.MustCompile("\"(\\w+)\"|`([^`\n]+)`")

// knownLeaks returns the raw strings that follow each quoted name. It reads text and
// not syntax, because Go's test keeps a case in a comment.
func knownLeaks(test string) map[string][]string {
	leaks, name := map[string][]string{}, ""
	for _, m := range nameOrPattern.FindAllStringSubmatch(test, -1) {
		if m[1] != "" {
			name = m[1]
		} else {
			leaks[name] = append(leaks[name], m[2])
		}
	}
	return leaks
}

// strip returns the name of a kernel's entry point, and a source in which one call of
// it starts one instance. Lines and function literals keep their numbers, and imports
// stay in use.
func strip(source []byte, keepYields bool) (name string, stripped []byte, err error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", source, parser.SkipObjectResolution)
	if err != nil {
		return "", nil, err
	}
	entry := entryPoint(file)
	if entry == nil {
		return "", nil, errors.New("no function begins by looking up a profile and deferring a call")
	}
	type edit struct {
		from, to token.Pos
		text     string
	}
	var edits []edit
	insert := func(at token.Pos, text string) { edits = append(edits, edit{at, at, text}) }

	// The profile, and the wait for it, go into a function that is never called.
	body := entry.Body.List
	insert(body[0].Pos(), "_ = func() { ")
	insert(body[1].End(), " }")
	// The loop makes one pass. Its body may use the counter, so the passes take turns.
	for _, stmt := range body[2:] {
		if start, bound := counted(stmt); start != nil {
			edits = append(edits, edit{start.Pos(), start.End(), "pass % " + bound.Value})
			insert(stmt.End()-1, "break ")
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		if s, ok := n.(*ast.ExprStmt); ok && !keepYields && types.ExprString(s.X) == "runtime.Gosched()" {
			edits = append(edits, edit{s.Pos(), s.End(), "_ = runtime.Gosched"})
		}
		return true
	})

	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(b.from, a.from) })
	stripped = bytes.Clone(source)
	for _, e := range edits {
		stripped = slices.Replace(stripped, fset.Position(e.from).Offset, fset.Position(e.to).Offset, []byte(e.text)...)
	}
	return entry.Name.Name, stripped, nil
}

func entryPoint(file *ast.File) *ast.FuncDecl {
	for _, decl := range file.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || f.Body == nil || len(f.Body.List) < 2 {
			continue
		}
		lookup, assigns := f.Body.List[0].(*ast.AssignStmt)
		_, defers := f.Body.List[1].(*ast.DeferStmt)
		if assigns && defers && strings.HasPrefix(types.ExprString(lookup.Rhs[0]), "pprof.Lookup(") {
			return f
		}
	}
	return nil
}

// counted returns the start and the bound of a loop that counts up to a number, or nil.
func counted(stmt ast.Stmt) (start ast.Expr, bound *ast.BasicLit) {
	loop, ok := stmt.(*ast.ForStmt)
	if !ok {
		return nil, nil
	}
	first, assigns := loop.Init.(*ast.AssignStmt)
	cond, compares := loop.Cond.(*ast.BinaryExpr)
	if !assigns || !compares {
		return nil, nil
	}
	if bound, ok = cond.Y.(*ast.BasicLit); !ok {
		return nil, nil
	}
	return first.Rhs[0], bound
}
