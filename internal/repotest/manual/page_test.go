package manual

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const root = "../../.."

// A page is a Markdown file, parsed as GitHub parses it.
type page struct {
	name   string // from the root of the module
	source []byte
	tree   ast.Node
}

func parse(name string, source []byte) page {
	parser := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	return page{name, source, parser.Parse(text.NewReader(source))}
}

func manual(t *testing.T) []page {
	t.Helper()
	paths, err := filepath.Glob(root + "/docs/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no pages in docs: %v", err)
	}
	var pages []page
	for _, path := range append(paths, root+"/README.md") {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, parse(strings.TrimPrefix(filepath.ToSlash(path), root+"/"), source))
	}
	return pages
}

// under returns n and all the nodes below it, in the order of the page.
func under(n ast.Node) []ast.Node {
	nodes := []ast.Node{n}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		nodes = append(nodes, under(child)...)
	}
	return nodes
}

// line returns the line on which the text of n starts.
func (p page) line(n ast.Node) int {
	for _, node := range under(n) {
		if t, ok := node.(*ast.Text); ok {
			return p.lineAt(t.Segment.Start)
		}
		if node.Type() == ast.TypeBlock && node.Lines().Len() > 0 {
			return p.lineAt(node.Lines().At(0).Start)
		}
	}
	if n.Parent() == nil {
		return 1
	}
	return p.line(n.Parent())
}

func (p page) lineAt(offset int) int { return 1 + bytes.Count(p.source[:offset], []byte("\n")) }

// wantProblem fails t unless there is one problem and it starts with want, or
// there is none and want is empty.
func wantProblem(t *testing.T, problems []error, want string) {
	t.Helper()
	if want == "" && len(problems) == 0 {
		return
	}
	if want == "" || len(problems) != 1 || !strings.HasPrefix(problems[0].Error(), want) {
		t.Errorf("got %q, want %q", problems, want)
	}
}
