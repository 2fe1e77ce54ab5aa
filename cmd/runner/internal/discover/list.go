package discover

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/cmd/runner/internal/workspace"
)

// A listing is what go list says of a package. A package that is compiled anew
// for a test is listed again, with an ImportPath like "p [p.test]".
type listing struct {
	ImportPath, Name, Dir, ForTest    string
	DepOnly                           bool
	GoFiles, CgoFiles, InvalidGoFiles []string
	Imports                           []string
	ImportMap                         map[string]string
	Error                             *struct{ Pos, Err string }
}

const fields = "ImportPath,Name,Dir,ForTest,DepOnly,GoFiles,CgoFiles,InvalidGoFiles,Imports,ImportMap,Error"

// path returns the import path as source code spells it.
func (l *listing) path() string {
	path, _, _ := strings.Cut(l.ImportPath, " ")
	return path
}

func (l *listing) problem() string {
	if l.Error == nil {
		return ""
	}
	return strings.TrimPrefix(l.Error.Pos+": "+l.Error.Err, ": ")
}

// list returns the packages and all that their tests import, each after its imports.
func list(ctx context.Context, opts Options) ([]*listing, error) {
	if err := findModule(ctx, opts.Dir); err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"list", "-e", "-deps", "-test", "-json=" + fields}, opts.BuildFlags, []string{"--"}, opts.Patterns)
	out, err := workspace.Go(ctx, opts.Dir, args...)
	if err != nil {
		return nil, err
	}
	var listed []*listing
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		var l listing
		if err := dec.Decode(&l); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		if l.Name == "main" && strings.HasSuffix(l.ImportPath, ".test") {
			continue // the generated main of a test binary
		}
		listed = append(listed, &l)
	}
	return listed, nil
}

func findModule(ctx context.Context, dir string) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("there is no go command on PATH to build the tests with.\nInstall Go 1.26 or later, or try `runner demo`, which needs none")
	}
	out, err := workspace.Go(ctx, dir, "env", "GOMOD", "GOWORK")
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(out)) {
		if !slices.Contains([]string{"", "off", "/dev/null", "NUL"}, strings.TrimSpace(line)) {
			return nil
		}
	}
	return errors.New("not in a Go module: there is no go.mod here or above.\nChange to the module that holds your tests, or make one with `go mod init`")
}
