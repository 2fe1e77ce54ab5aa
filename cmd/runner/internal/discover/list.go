package discover

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/shakedown/shakedown/cmd/runner/internal/workspace"
)

// list returns the packages that match, and the variants of them that are compiled for their tests.
func list(ctx context.Context, opts Options) ([]*packages.Package, error) {
	if err := findModule(ctx, opts.Dir); err != nil {
		return nil, err
	}
	listed, err := workspace.Query{Dir: opts.Dir, Patterns: opts.Patterns, Tests: true, BuildFlags: opts.BuildFlags}.Load(ctx)
	return slices.DeleteFunc(listed, isTestMain), err
}

// isTestMain reports whether p is the generated main package of a test binary.
func isTestMain(p *packages.Package) bool {
	return p.Name == "main" && strings.HasSuffix(p.ID, ".test")
}

// listError returns what the go command found wrong with p, or "".
func listError(p *packages.Package) string {
	if len(p.Errors) == 0 {
		return ""
	}
	return strings.TrimPrefix(p.Errors[0].Pos+": "+p.Errors[0].Msg, ": ")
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
