package discover

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/tools/go/packages"
)

// A graph records which declarations mention which. It holds only the packages
// that import a search, directly or not. Every other import is left empty, so
// nothing has to be compiled, and the type errors that follow are ignored: names
// still resolve through aliases, dot imports, shadowing and methods.
type graph struct {
	searches []Search
	fset     *token.FileSet
	checked  map[*packages.Package]*types.Package
	problems map[*packages.Package]string // why a target in it could have been missed
	mentions map[types.Object][]types.Object
	methods  map[string][]types.Object // by name, for calls through an interface
}

func newGraph(searches []Search) *graph {
	return &graph{
		searches: searches,
		fset:     token.NewFileSet(),
		checked:  map[*packages.Package]*types.Package{},
		problems: map[*packages.Package]string{},
		mentions: map[types.Object][]types.Object{},
		methods:  map[string][]types.Object{},
	}
}

// add reads p if it leads to a search. Its imports must have been added.
func (g *graph) add(p *packages.Package) {
	leads := slices.ContainsFunc(g.searches, func(s Search) bool { return s.Package == p.PkgPath })
	problem := listError(p)
	for _, path := range slices.Sorted(maps.Keys(p.Imports)) {
		leads = leads || g.checked[p.Imports[path]] != nil
		problem = cmp.Or(problem, g.problems[p.Imports[path]])
	}
	if !leads {
		return
	}
	var files []*ast.File
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(g.fset, name, nil, parser.SkipObjectResolution)
		if err != nil {
			problem = cmp.Or(problem, err.Error())
			continue
		}
		files = append(files, file)
	}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Importer: importer{g, p}, FakeImportC: true, Error: func(error) {}}
	g.checked[p], _ = config.Check(p.PkgPath, g.fset, files, info)
	g.problems[p] = problem
	for _, file := range files {
		ast.Inspect(file, func(n ast.Node) bool {
			g.record(info, n)
			return true
		})
	}
}

type importer struct {
	g    *graph
	from *packages.Package
}

func (i importer) Import(path string) (*types.Package, error) {
	imported := i.from.Imports[path]
	if pkg := i.g.checked[imported]; pkg != nil {
		return pkg, nil
	}
	name := filepath.Base(path)
	if imported != nil {
		name = cmp.Or(imported.Name, name)
	}
	empty := types.NewPackage(path, name)
	empty.MarkComplete()
	return empty, nil
}

// record notes what n mentions, if it declares or sets something.
func (g *graph) record(info *types.Info, n ast.Node) {
	switch n := n.(type) {
	case *ast.FuncDecl:
		fn := info.Defs[n.Name]
		if fn == nil || n.Body == nil {
			return
		}
		g.mentions[fn] = mentioned(info, n.Body)
		if n.Recv == nil {
			return
		}
		g.methods[fn.Name()] = append(g.methods[fn.Name()], fn)
		// A suite's runner calls these by reflection, given only the type.
		if isTest(fn.Name(), "Test") {
			for _, suite := range mentioned(info, n.Recv) {
				g.mentions[suite] = append(g.mentions[suite], fn)
			}
		}
	case *ast.ValueSpec:
		for _, name := range n.Names {
			if v := info.Defs[name]; v != nil && isGlobal(v) {
				g.mentions[v] = append(g.mentions[v], mentioned(info, n)...)
			}
		}
	case *ast.AssignStmt: // a table of tests that init fills
		for _, lhs := range n.Lhs {
			for _, v := range mentioned(info, lhs) {
				if _, ok := v.(*types.Var); ok {
					g.mentions[v] = append(g.mentions[v], mentioned(info, n)...)
				}
			}
		}
	}
}

// mentioned returns the functions, methods and package-level names used within n.
func mentioned(info *types.Info, n ast.Node) []types.Object {
	var objects []types.Object
	for n := range ast.Preorder(n) {
		id, _ := n.(*ast.Ident)
		if fn, ok := info.Uses[id].(*types.Func); ok {
			objects = append(objects, fn.Origin())
		} else if obj := info.Uses[id]; obj != nil && isGlobal(obj) {
			objects = append(objects, obj)
		}
	}
	return objects
}

func isGlobal(obj types.Object) bool { return obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() }

// tests returns the test functions of p that reach a search, in source order.
func (g *graph) tests(p *packages.Package) []Test {
	pkg := g.checked[p]
	if pkg == nil {
		return nil
	}
	var funcs []types.Object
	for _, name := range pkg.Scope().Names() {
		fn, ok := pkg.Scope().Lookup(name).(*types.Func)
		if ok && name != "TestMain" && strings.HasSuffix(g.fset.File(fn.Pos()).Name(), "_test.go") {
			funcs = append(funcs, fn)
		}
	}
	slices.SortFunc(funcs, func(a, b types.Object) int { return cmp.Compare(a.Pos(), b.Pos()) })
	var tests []Test
	for _, fn := range funcs {
		if i := slices.IndexFunc(g.searches, func(s Search) bool {
			return isTest(fn.Name(), s.Prefix) && g.reaches(fn, s, map[types.Object]bool{})
		}); i >= 0 {
			tests = append(tests, Test{Name: fn.Name(), Search: g.searches[i].Name})
		}
	}
	return tests
}

func (g *graph) reaches(from types.Object, s Search, seen map[types.Object]bool) bool {
	if seen[from] {
		return false
	}
	seen[from] = true
	if isGlobal(from) && from.Pkg().Path() == s.Package && from.Name() == "Check" {
		return true
	}
	next := g.mentions[from]
	if fn, ok := from.(*types.Func); ok {
		if recv := fn.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
			next = g.methods[fn.Name()]
		}
	}
	return slices.ContainsFunc(next, func(obj types.Object) bool { return g.reaches(obj, s, seen) })
}

// isTest applies the rule of go test: TestX and Test_x are tests, Testify is not.
func isTest(name, prefix string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(first)
}
