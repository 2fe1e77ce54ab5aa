package manual

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/yuin/goldmark/ast"
)

func TestLinksResolve(t *testing.T) {
	for _, p := range manual(t) {
		for _, problem := range p.brokenLinks(os.DirFS(root)) {
			t.Error(problem)
		}
	}
}

func TestBrokenLinksAreCaught(t *testing.T) {
	files := fstest.MapFS{
		"docs/other.md":    {Data: []byte("# The `go test` flags, in short\n\n```sh\n# comment\n```\n")},
		"examples/main.go": {},
	}
	for _, tt := range []struct{ text, want string }{
		{"[a](other.md#the-go-test-flags-in-short) [b](../examples/) [c](#top) [d](https://example.com/x)", ""},
		{"`[code](gone.md)`", ""},
		{"[a](gone.md)", "docs/page.md:3: link to gone.md"},
		{"![a](gone.png)", "docs/page.md:3: link to gone.png"},
		{"[a](#bottom)", "docs/page.md:3: link to #bottom"},
		{"[a](other.md#comment)", "docs/page.md:3: link to other.md#comment"},
		{"[a](../../examples)", "docs/page.md:3: link to ../../examples"},
		{"| A |\n|---|\n| [`a`](gone.md) |", "docs/page.md:5: link to gone.md"},
	} {
		wantProblem(t, parse("docs/page.md", []byte("# Top\n\n"+tt.text)).brokenLinks(files), tt.want)
	}
}

func (p page) brokenLinks(files fs.FS) []error {
	var problems []error
	for _, n := range under(p.tree) {
		var to []byte
		switch n := n.(type) {
		case *ast.Link:
			to = n.Destination
		case *ast.Image:
			to = n.Destination
		default:
			continue
		}
		if err := p.follow(files, string(to)); err != nil {
			problems = append(problems, fmt.Errorf("%s:%d: link to %s: %w", p.name, p.line(n), to, err))
		}
	}
	return problems
}

// follow looks for what a relative link leads to.
func (p page) follow(files fs.FS, link string) error {
	u, err := url.Parse(link)
	if err != nil || u.IsAbs() {
		return err
	}
	if u.Path != "" {
		name := path.Join(path.Dir(p.name), u.Path)
		if u.Fragment == "" {
			_, err := fs.Stat(files, name)
			return err
		}
		source, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		p = parse(name, source)
	}
	if !slices.Contains(p.anchors(), u.Fragment) {
		return errors.New("there is no such heading")
	}
	return nil
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// anchors returns the names that GitHub gives to the headings.
func (p page) anchors() []string {
	var anchors []string
	for _, n := range under(p.tree) {
		if n.Kind() == ast.KindHeading {
			words := punctuation.ReplaceAllString(strings.ToLower(string(n.Text(p.source))), "")
			anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
		}
	}
	return anchors
}
