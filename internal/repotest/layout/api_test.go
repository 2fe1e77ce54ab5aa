package layout

import (
	"flag"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	record       = "testdata/api.txt"
	updateRecord = "go test ./internal/repotest/layout -run TestPublicAPI -update"
)

var update = flag.Bool("update", false, "rewrite "+record)

func TestPublicAPI(t *testing.T) {
	now := publicAPI(t)
	if *update {
		if err := os.WriteFile(record, []byte(strings.Join(now, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(record)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\r' || r == '\n' })
	if gone := without(promised, now); gone != "" {
		t.Errorf("removed or changed, which breaks users' code:\n%s\nPut it back, and add a new name beside it if need be.", gone)
	}
	if added := without(now, promised); added != "" {
		t.Errorf("not in %s:\n%s\nAn export is kept for good. If users need it, record it with:\n\t%s", record, added, updateRecord)
	}
}

func without(lines, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) }), "\n")
}

func publicAPI(t *testing.T) (lines []string) {
	args, compiled := []string{"-export"}, map[string]string{}
	for _, p := range public(t) {
		args = append(args, p.ImportPath)
	}
	packages := list(t, args...)
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for _, p := range packages {
		compiled[p.ImportPath] = p.Export
		loaded, err := imports.Import(p.ImportPath)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range declarations(loaded) {
			lines = append(lines, strings.TrimPrefix(p.ImportPath, module)+": "+line)
		}
	}
	return lines
}

// declarations returns a line for each exported name, field and method of p.
func declarations(p *types.Package) (lines []string) {
	s := speller{p}
	for _, name := range p.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch object := p.Scope().Lookup(name).(type) {
		case *types.Const:
			lines = append(lines, fmt.Sprintf("const %s %s = %s", name, s.spell(object.Type()), object.Val().ExactString()))
		case *types.Var:
			lines = append(lines, "var "+name+" "+s.spell(object.Type()))
		case *types.Func:
			lines = append(lines, "func "+name+strings.TrimPrefix(s.spell(object.Type()), "func"))
		case *types.TypeName:
			lines = append(lines, s.typeAndMembers(object)...)
		}
	}
	return lines
}

// A speller writes types as its package would.
type speller struct{ *types.Package }

func (s speller) qualify(p *types.Package) string {
	if p == s.Package {
		return ""
	}
	return p.Name()
}

// The compiler names the result of a function that returns from a range over a function.
var parameterName = regexp.MustCompile(`(\(|, )#?\w+ `)

// spell leaves out the names of parameters, which no caller depends on.
func (s speller) spell(t types.Type) string {
	text, typeParameters := types.TypeString(t, s.qualify), ""
	if strings.HasPrefix(text, "func[") {
		end := strings.Index(text, "](")
		typeParameters, text = text[:end], text[end:]
	}
	return typeParameters + parameterName.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasSuffix(match, "chan ") {
			return match
		}
		return parameterName.ReplaceAllString(match, "$1")
	})
}

func (s speller) typeAndMembers(object *types.TypeName) []string {
	t, name := object.Type(), object.Name()
	head := "type " + types.TypeString(t, s.qualify) + " "
	if object.IsAlias() {
		return []string{head + "= " + s.spell(types.Unalias(t))}
	}
	var lines []string
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		lines = []string{head + "struct"}
		for i := range underlying.NumFields() {
			if f := underlying.Field(i); f.Exported() {
				kind := "field"
				if f.Embedded() {
					kind = "embedded"
				}
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s.%s %s %s", kind, name, f.Name(), s.spell(f.Type()), underlying.Tag(i))))
			}
		}
	case *types.Interface:
		lines = []string{head + "interface"}
	default:
		lines = []string{head + s.spell(underlying)}
	}
	return append(lines, s.methods(object)...)
}

func (s speller) methods(object *types.TypeName) (lines []string) {
	onValue := types.NewMethodSet(object.Type())
	all := onValue
	if !types.IsInterface(object.Type()) {
		all = types.NewMethodSet(types.NewPointer(object.Type()))
	}
	for m := range all.Methods() {
		// Those of a type that a struct embeds from elsewhere change with that package.
		if f := m.Obj(); f.Exported() && (f.Pkg() == s.Package || all == onValue) {
			receiver := object.Name()
			if onValue.Lookup(f.Pkg(), f.Name()) == nil {
				receiver = "(*" + receiver + ")"
			}
			lines = append(lines, "method "+receiver+"."+f.Name()+strings.TrimPrefix(s.spell(m.Type()), "func"))
		}
	}
	return lines
}

func TestDeclarationsShowAllThatACallerCanSee(t *testing.T) {
	const source = `package p
		const Most, least = 3, 1
		var Done chan struct{}
		func First[K comparable, T any](key K, values ...T) (first T, ok bool) { return }
		type Hook func(chan int, bool)
		type Closer interface{ Close(now bool) error }
		type Base struct{}
		type Pool struct {
			Base
			Size int "json:size"
			New  func(key string) Hook
			idle int
		}
		func (Pool) Len() int
		func (*Pool) Grow(by, most int)
		func (*Pool) shrink()`
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	p, err := (&types.Config{IgnoreFuncBodies: true}).Check("p", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"type Base struct",
		"type Closer interface", "method Closer.Close(bool) error",
		"var Done chan struct{}",
		"func First[K comparable, T any](K, ...T) (T, bool)",
		"type Hook func(chan int, bool)",
		"const Most untyped int = 3",
		"type Pool struct", "embedded Pool.Base Base", "field Pool.Size int json:size", "field Pool.New func(string) Hook",
		"method (*Pool).Grow(int, int)", "method Pool.Len() int",
	}
	if diff := cmp.Diff(want, declarations(p)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
