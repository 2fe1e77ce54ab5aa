package scaffold

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"github.com/shakedown/shakedown/cmd/runner/internal/workspace"
)

// A Source is a version of Shakedown to download, or a checkout of it. The zero
// value is neither.
type Source struct{ Version, Dir string }

// OwnSource returns the source that the running binary was built from, so that
// the command and the library agree.
func OwnSource(ctx context.Context) Source {
	// A build in a checkout has a version too, but only a download has a checksum.
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == workspace.Self && info.Main.Sum != "" {
		return Source{Version: info.Main.Version}
	}
	_, file, _, _ := runtime.Caller(0)
	if !filepath.IsAbs(file) { // built with -trimpath
		return Source{}
	}
	source, _ := Checkout(ctx, filepath.Join(filepath.Dir(file), "..", "..", "..", "..")) // it may be gone
	return source
}

// Checkout returns dir as a source, if it is a checkout of Shakedown.
func Checkout(ctx context.Context, dir string) (Source, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Source{}, err
	}
	if !exists(filepath.Join(dir, "go.mod")) {
		return Source{}, fmt.Errorf("%s is not a checkout of Shakedown: it has no go.mod", dir)
	}
	m, err := readModule(ctx, dir)
	if err != nil {
		return Source{}, err
	}
	if m.Module.Path != workspace.Self {
		return Source{}, fmt.Errorf("%s is not a checkout of Shakedown: it is the module %s", dir, m.Module.Path)
	}
	return Source{Dir: dir}, nil
}
