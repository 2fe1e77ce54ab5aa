package manual

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// A compiler type-checks snippets against the packages that the go command builds.
type compiler struct {
	t       *testing.T
	fset    *token.FileSet
	exports map[string]string // the file of export data, by import path
	gc      types.Importer
}

func newCompiler(t *testing.T) *compiler {
	c := &compiler{t: t, fset: token.NewFileSet(), exports: map[string]string{}}
	c.gc = importer.ForCompiler(c.fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(c.exports[path]) })
	return c
}

// Import implements [types.Importer], for code outside this module.
func (c *compiler) Import(path string) (*types.Package, error) {
	if strings.Contains(path+"/", "/internal/") {
		return nil, errors.New("a reader cannot import an internal package")
	}
	if c.exports[path] == "" {
		if err := c.build(path); err != nil {
			return nil, err
		}
	}
	return c.gc.Import(path)
}

// build compiles a package and those that it imports.
func (c *compiler) build(path string) error {
	var stderr strings.Builder
	cmd := exec.CommandContext(c.t.Context(), "go", "list", "-deps", "-export", "-json=ImportPath,Dir,Export", "--", path)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("go list: %w: %s", err, &stderr)
	}
	for dec := json.NewDecoder(strings.NewReader(string(out))); dec.More(); {
		var p struct{ ImportPath, Dir, Export string }
		if err := dec.Decode(&p); err != nil {
			return err
		}
		// The test cache sees what this process reads, not what go list does.
		if _, err := os.ReadDir(p.Dir); err != nil {
			return err
		}
		c.exports[p.ImportPath] = p.Export
	}
	return nil
}
