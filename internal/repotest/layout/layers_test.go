package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// layers is the pipeline from the bottom up, as docs/architecture.md draws it. A name stands
// for all below it that has no entry of its own. A package may use those of its own entry,
// and those of lower layers.
var layers = [][]string{
	{"internal/text", "internal/store", "internal/settings"},
	{"internal/sched"},
	{"internal/sim"},
	{"contract"},
	{"corpus", "internal/results"},
	{"report"},
	{"internal/play", "internal/results/merge"},
	{"internal/shrink"},
	{"internal/worker"},
	{"internal/search"},
	{"props", "fuzz"},
	{"chaos"},
	{"cmd"},
}

// outside holds the folders that are no stage of it: code to test, and the repository's own checks.
var outside = []string{
	"impl", "examples", "deploy", "corpus/bugs", "internal/reference", "internal/repotest", "internal/tools",
}

// layerOf returns the entry that a package belongs to, and its height. That is -1 outside the
// pipeline, and the entry is "" if the package has no place at all.
func layerOf(path string) (entry string, height int) {
	for h, names := range append([][]string{outside}, layers...) {
		for _, name := range names {
			if under(path, []string{name}) && len(name) > len(entry) {
				entry, height = name, h-1
			}
		}
	}
	return entry, height
}

// mayKnow reports whether one of our packages may import or name another.
func mayKnow(from, to string) bool {
	own, height := layerOf(from)
	other, otherHeight := layerOf(to)
	if otherHeight < 0 { // the command's demo runs specimens
		return height < 0 || own == "cmd"
	}
	return height < 0 || own == other || otherHeight < height
}

func TestEveryPackageHasALayer(t *testing.T) {
	for _, p := range ours(t) {
		if entry, _ := layerOf(p.ImportPath); entry == "" {
			t.Errorf("%s is in no layer: put it under one, or add it to the list and to docs/architecture.md", p.ImportPath)
		}
	}
	const most = 14
	if folders, err := os.ReadDir("../.."); err != nil || len(folders) > most {
		t.Errorf("internal has %d folders (%v), want at most %d", len(folders), err, most)
	}
}

func TestNoLayerKnowsAHigherOne(t *testing.T) {
	for _, p := range ours(t) {
		for _, name := range p.GoFiles {
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(p.Dir, name), nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for _, path := range packagesNamed(file) {
				if !mayKnow(p.ImportPath, path) {
					t.Errorf("%s of %s names %s, which is not below it", name, p.ImportPath, path)
				}
			}
		}
	}
}

var ourPackage = regexp.MustCompile(`(?:^"|shakedown/)((?:internal|contract|corpus|report|props|fuzz|chaos|cmd|impl)(?:/[a-z]+)*)[./"]`)

// packagesNamed returns those of ours in the file's imports, and in its other strings, where
// one could be matched against a function's name.
func packagesNamed(file *ast.File) (paths []string) {
	ast.Inspect(file, func(n ast.Node) bool {
		if s, ok := n.(*ast.BasicLit); ok && s.Kind == token.STRING {
			m := ourPackage.FindStringSubmatch(s.Value)
			// A bare word is no path, and the standard library has an internal of its own.
			if m != nil && (strings.Contains(s.Value, "shakedown/") || strings.Contains(m[1], "/")) {
				if entry, _ := layerOf(m[1]); entry != "" {
					paths = append(paths, m[1])
				}
			}
		}
		return true
	})
	return paths
}

func TestTheLayersCatchBreaches(t *testing.T) {
	for _, tt := range []struct {
		in, source string
		breach     bool
	}{
		{"internal/sim", `import _ "` + module + `internal/play"`, true},
		{"internal/sim", `const caller = "` + module + `internal/search.(*search).run"`, true},
		{"internal/sched", `var quiet = prefix + "internal/worker."`, true},
		{"props", `import _ "` + module + `fuzz"`, true},
		{"internal/search", `import _ "` + module + `corpus/bugs"`, true},
		{"internal/search", `import _ "` + module + `internal/worker"`, false},
		{"internal/sched/patch", `const edited = "internal/poll"`, false},
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+tt.source, 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.ContainsFunc(packagesNamed(file), func(path string) bool { return !mayKnow(tt.in, path) }); got != tt.breach {
			t.Errorf("%s with %s: breach is %v, want %v", tt.in, tt.source, got, tt.breach)
		}
	}
}
