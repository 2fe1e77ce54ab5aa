package scaffold

import (
	"context"
	goversion "go/version"
	"os"
	"path/filepath"
	"strings"

	"github.com/shakedown/shakedown/cmd/runner/internal/workspace"
)

// goLine is the Path of a Change to the version of Go.
const goLine = "the go line"

// whyIsolate returns the reason to keep an adapter out of the product's module,
// or "" if there is none.
func whyIsolate(ctx context.Context, r Request, p *product) (string, error) {
	switch {
	case p.Module.Path == workspace.Self:
		return "", nil
	case p.versions()[workspace.Self] == "" && isNested(ctx, p.nestedDir()):
		return "your other adapters are in one", nil
	}
	raised, err := wouldRaise(ctx, r, p)
	switch {
	case err != nil:
		return "", err
	case len(raised) > 0:
		why := "requiring Shakedown in your go.mod would raise"
		for _, c := range raised {
			why += "\n  " + c.String()
		}
		return why, nil
	case p.needsWorkspace(ctx):
		return "your module builds only in its workspace, where go get cannot add to it", nil
	}
	return "", nil
}

// wouldRaise returns what an adapter in place would raise of the go line and of the
// modules that the user's code imports. It tries one in a temporary module.
func wouldRaise(ctx context.Context, r Request, p *product) ([]Change, error) {
	dir, err := os.MkdirTemp("", "shakedown-init-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	// Relative paths lead out of it, and ".." does not undo a symbolic link.
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	var unused journal
	shipped := p.shipped(ctx)
	trial, err := newTestModule(ctx, &unused, p, shipped, resolved)
	if err != nil {
		return nil, err
	}
	kind := r.Kind
	if kind == Operator { // which needs a project around it
		kind = "service"
	}
	if _, err := write(&unused, kind, trial.dir); err != nil {
		return nil, err
	}
	if trial, _, err = require(ctx, &unused, trial, trial.dir, r.From); err != nil {
		return nil, err
	}
	out, err := goCommand(ctx, trial.dir, "list", "-mod=readonly", "-m", "-f", "{{.GoVersion}}", workspace.Self)
	if err != nil {
		return nil, err
	}
	var raised []Change
	if wanted := strings.TrimSpace(string(out)); olderGo(p.Go, wanted) {
		raised = []Change{{goLine, p.Go, wanted}}
	}
	return append(raised, p.imported(ctx, trial.changes(shipped))...), nil
}

// olderGo compares two go lines. A missing one is the oldest.
func olderGo(a, b string) bool { return goversion.Compare("go"+a, "go"+b) < 0 }
