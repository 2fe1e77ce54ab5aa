package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A file is one source file of a package under mutation.
type file struct {
	path   string
	source string
	syntax *ast.File
}

func (f *file) between(from, to token.Pos) string {
	return f.source[from-f.syntax.FileStart : to-f.syntax.FileStart]
}

func (f *file) text(n ast.Node) string { return f.between(n.Pos(), n.End()) }

// edited returns the source from one position to another, with edits that are in order.
func (f *file) edited(from, to token.Pos, edits ...edit) string {
	var text strings.Builder
	for _, e := range edits {
		text.WriteString(f.between(from, e.node.Pos()) + e.with)
		from = e.node.End()
	}
	return text.String() + f.between(from, to)
}

// A loader reads packages and checks their types.
type loader struct {
	positions *token.FileSet
	types     types.Config
}

// load returns the mutants that compile, of the packages with these names in impl.
func load(packages []string) ([]*mutant, error) {
	positions := token.NewFileSet()
	l := loader{positions, types.Config{Importer: importer.ForCompiler(positions, "gc", exportData)}}
	var all []*mutant
	for _, name := range packages {
		files, err := l.read(filepath.Join("..", "impl", name))
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			for _, decl := range f.syntax.Decls {
				if fn, ok := decl.(*ast.FuncDecl); ok {
					all = append(all, l.viable(files, f.mutants(fn))...)
				}
			}
		}
	}
	for i, m := range all {
		m.id = i + 1
	}
	return all, nil
}

func (l *loader) read(dir string) ([]*file, error) {
	paths, err := goCommand("list", "-f", `{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`, dir)
	if err != nil {
		return nil, err
	}
	var files []*file
	for path := range strings.SplitSeq(paths, "\n") {
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		syntax, err := parser.ParseFile(l.positions, path, source, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, &file{path, string(source), syntax})
	}
	return files, l.check(files, nil)
}

func (l *loader) viable(files []*file, mutants []*mutant) (viable []*mutant) {
	for _, m := range mutants {
		if l.check(files, m) == nil {
			viable = append(viable, m)
		}
	}
	return viable
}

// check says why the package does not compile with m, which may be nil.
func (l *loader) check(files []*file, m *mutant) (err error) {
	trees := make([]*ast.File, len(files))
	for i, f := range files {
		trees[i] = f.syntax
		if m != nil && m.file == f {
			source := f.edited(f.syntax.FileStart, f.syntax.FileEnd, m.edit)
			if trees[i], err = parser.ParseFile(l.positions, f.path, source, parser.SkipObjectResolution); err != nil {
				return err
			}
		}
	}
	_, err = l.types.Check(trees[0].Name.Name, l.positions, trees, nil)
	return err
}

func exportData(path string) (io.ReadCloser, error) {
	compiled, err := goCommand("list", "-export", "-f", "{{.Export}}", path)
	if err != nil {
		return nil, err
	}
	return os.Open(compiled)
}

func goCommand(args ...string) (string, error) {
	var complaints bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%v: %w\n%s", cmd, err, &complaints)
	}
	return strings.TrimSpace(string(out)), nil
}
