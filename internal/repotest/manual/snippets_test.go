package manual

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"testing"

	markdown "github.com/yuin/goldmark/ast"
)

func TestSnippetsCompile(t *testing.T) {
	c := newCompiler(t)
	pages := manual(t)
	readme, docs := pages[len(pages)-1], pages[:len(pages)-1]
	for _, p := range docs {
		for _, problem := range c.compile(p) {
			t.Error(problem)
		}
	}
	for _, problem := range readme.notQuoting(docs) {
		t.Error(problem)
	}
	if c.fset.Base() == token.NewFileSet().Base() {
		t.Error("found no snippet in the manual")
	}
}

func TestBrokenSnippetsAreCaught(t *testing.T) {
	// This takes lines 1 to 7, so the next snippet's code starts on line 10.
	const first = "```go\npackage a\n\nimport \"github.com/shakedown/shakedown/contract\"\n\nvar op contract.Op\n```\n\n"
	c := newCompiler(t)
	for name, tt := range map[string]struct{ text, want string }{
		"continued":        {first + "```go\nvar name = op.Name\n```", ""},
		"second file":      {first + "```go\npackage a\n\nvar name = op.Name\n```", ""},
		"other package":    {first + "```go\npackage b\n\nvar name = op.Name\n```", "page.md:12:12: undefined: op"},
		"no such field":    {first + "```go\nvar name = op.Title\n```", "page.md:10:15: op.Title undefined"},
		"in a list":        {first + "- ```go\n  var n int = op.Name\n  ```", "page.md:10:13: cannot use op.Name"},
		"syntax":           {first + "```go\nop.Name = \"\"\n```", "page.md:10:1: expected declaration"},
		"unused import":    {"```go\npackage a\n\nimport \"fmt\"\n```", `page.md:4:8: "fmt" imported and not used`},
		"no such package":  {"```go\npackage a\n\nimport _ \"github.com/shakedown/shakedown/gone\"\n```", "page.md:4:10: could not import"},
		"internal package": {"```go\npackage a\n\nimport _ \"github.com/shakedown/shakedown/internal/sim\"\n```", "page.md:4:10: could not import"},
		"no package":       {"```go\nvar n int\n```", "page.md:2:1: expected 'package'"},
		"unformatted":      {first + "```go\nvar name=op.Name\n```", "page.md:10: it is not as gofmt"},
		"unmarked":         {"```\nfunc f() {}\n```", "page.md:2: it looks like Go"},
		"indented":         {"Text.\n\n    func f() {}\n", "page.md:3: it looks like Go"},
	} {
		t.Run(name, func(t *testing.T) { wantProblem(t, c.compile(parse("page.md", []byte(tt.text))), tt.want) })
	}
}

func TestAMisquotedSnippetIsCaught(t *testing.T) {
	docs := []page{parse("page.md", []byte("```go\npackage a\n\nvar n int\n```"))}
	for quote, want := range map[string]string{"var n int": "", "var n uint": "README.md:2: it is in no page"} {
		wantProblem(t, parse("README.md", []byte("```go\n"+quote+"\n```")).notQuoting(docs), want)
	}
}

// notQuoting returns a problem for each snippet of p that is no part of one in the docs.
func (p page) notQuoting(docs []page) []error {
	var compiled []string
	for _, doc := range docs {
		files, _ := doc.goFiles() // compile reports the problems
		compiled = append(compiled, files...)
	}
	_, problems := p.goFiles()
	for _, n := range under(p.tree) {
		if fenced, ok := n.(*markdown.FencedCodeBlock); ok && string(fenced.Language(p.source)) == "go" &&
			!slices.ContainsFunc(compiled, func(file string) bool { return strings.Contains(file, string(p.code(n))) }) {
			problems = append(problems, fmt.Errorf("%s:%d: it is in no page of the docs, so nothing compiles it", p.name, p.line(n)))
		}
	}
	return problems
}

var (
	packageClause = regexp.MustCompile(`(?m)^package \w+$`)
	looksLikeGo   = regexp.MustCompile(`(?m)^\s*(package|import|func|var|type|const) | := `)
)

// goFiles returns the files that the page's snippets make up. Blank lines stand
// for the rest of the page, so that a line has the same number in both.
func (p page) goFiles() (files []string, problems []error) {
	for _, n := range under(p.tree) {
		fenced, _ := n.(*markdown.FencedCodeBlock)
		if fenced == nil && n.Kind() != markdown.KindCodeBlock {
			continue
		}
		code, line := p.code(n), p.line(n)
		if fenced == nil || string(fenced.Language(p.source)) != "go" {
			if looksLikeGo.Match(code) {
				problems = append(problems, fmt.Errorf("%s:%d: it looks like Go, so mark it ```go", p.name, line))
			}
			continue
		}
		if formatted, err := format.Source(code); err == nil && !bytes.Equal(formatted, code) {
			problems = append(problems, fmt.Errorf("%s:%d: it is not as gofmt writes it:\n%s", p.name, line, formatted))
		}
		if files == nil || packageClause.Match(code) {
			files = append(files, "")
		}
		file := &files[len(files)-1]
		*file += strings.Repeat("\n", line-1-strings.Count(*file, "\n")) + string(code)
	}
	return files, problems
}

func (p page) code(block markdown.Node) []byte {
	var code []byte
	for i := range block.Lines().Len() {
		line := block.Lines().At(i)
		code = append(code, line.Value(p.source)...)
	}
	return code
}

// compile type-checks the snippets of p, and returns all that is wrong with them.
func (c *compiler) compile(p page) []error {
	sources, problems := p.goFiles()
	packages := map[string][]*ast.File{}
	for _, source := range sources {
		file, err := parser.ParseFile(c.fset, p.name, source, parser.SkipObjectResolution)
		if err != nil {
			return append(problems, err)
		}
		packages[file.Name.Name] = append(packages[file.Name.Name], file)
	}
	config := types.Config{Importer: c, Error: func(err error) { problems = append(problems, err) }}
	for name, files := range packages {
		_, _ = config.Check(name, c.fset, files, nil) // config.Error is told of each error
	}
	return problems
}
