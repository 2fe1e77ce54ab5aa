package layout

import (
	"bytes"
	"encoding/json"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/shakedown/shakedown/"

// A pkg is what go list says of a package.
type pkg struct {
	ImportPath, Name, Dir, Doc string
	// Export is the file of its compiled declarations.
	Export                             string
	GoFiles, TestGoFiles, XTestGoFiles []string
	Imports, Deps                      []string
}

func list(t *testing.T, args ...string) []pkg {
	t.Helper()
	const fields = "-json=ImportPath,Name,Dir,Doc,Export,GoFiles,TestGoFiles,XTestGoFiles,Imports,Deps"
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list", fields}, args...)...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list found no packages: %v", err)
	}
	var all []pkg
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		var p pkg
		if err := dec.Decode(&p); err != nil {
			t.Fatal(err)
		}
		// The test cache sees what this process reads, not what go list does.
		if _, err := os.ReadDir(p.Dir); err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}

var listed []pkg

// ours returns this module's packages. Listing them takes a second, so the tests share it.
func ours(t *testing.T) []pkg {
	if listed == nil {
		listed = list(t, module+"...")
	}
	return slices.Clone(listed)
}

// under reports whether path is one of roots or below one. Ours are written without the module's path.
func under(path string, roots []string) bool {
	path = strings.TrimPrefix(path, module)
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(path+"/", root+"/") })
}

// public returns the packages that users can import. Examples are for copying, and promise nothing.
func public(t *testing.T) []pkg {
	return slices.DeleteFunc(ours(t), func(p pkg) bool {
		return p.Name == "main" || len(p.GoFiles) == 0 || strings.Contains(p.ImportPath+"/", "/internal/") || under(p.ImportPath, []string{"examples"})
	})
}

func TestPublicPackagesHaveACommentAndAnExample(t *testing.T) {
	for _, p := range public(t) {
		if !strings.HasPrefix(p.Doc, "Package "+p.Name+" ") {
			t.Errorf("%s has no package comment", p.ImportPath)
		}
		if !slices.ContainsFunc(slices.Concat(p.TestGoFiles, p.XTestGoFiles), func(name string) bool {
			return hasRunnableExample(t, filepath.Join(p.Dir, name))
		}) {
			t.Errorf("%s has no Example with an Output comment", p.ImportPath)
		}
	}
}

func hasRunnableExample(t *testing.T, path string) bool {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	return slices.ContainsFunc(doc.Examples(file), func(e *doc.Example) bool { return e.Output != "" })
}
