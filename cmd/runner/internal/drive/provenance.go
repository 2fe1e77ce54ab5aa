package drive

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/shakedown/shakedown/cmd/runner/internal/discover"
	"github.com/shakedown/shakedown/cmd/runner/internal/workspace"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/report"
)

// VersionBuilt names the code that is really built for m, after any replacement.
func VersionBuilt(m debug.Module) string {
	switch {
	case m.Replace == nil:
		return m.Version
	case m.Replace.Path == m.Path:
		return m.Replace.Version
	}
	return strings.TrimSpace(m.Replace.Path + " " + m.Replace.Version)
}

// versionListed is [VersionBuilt] for a module that the go command has listed.
func versionListed(m *packages.Module) string {
	built := debug.Module{Path: m.Path, Version: m.Version}
	if r := m.Replace; r != nil {
		built.Replace = &debug.Module{Path: r.Path, Version: r.Version}
	}
	return VersionBuilt(built)
}

// Commit returns the one checked out, if any, and whether tracked files differ from it.
func Commit(ctx context.Context) (commit string, dirty bool) {
	commit = os.Getenv(settings.Commit)
	if commit == "" {
		commit, _ = output(ctx, "", "git", "rev-parse", "--verify", "HEAD") // there need be no repository
	}
	changed, _ := output(ctx, "", "git", "--no-optional-locks", "status", "--porcelain", "--untracked-files=no")
	return commit, changed != ""
}

// describe notes in r what is being tested. What it cannot learn is a warning.
func (d *driver) describe(ctx context.Context, r *report.Report, found []discover.Package) {
	r.Commit, r.Dirty = Commit(ctx)
	byDir := map[string][]string{}
	for _, pkg := range found {
		dir := d.dirs[pkg.ImportPath]
		byDir[dir] = append(byDir[dir], pkg.ImportPath)
	}
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		if err := d.describeModule(ctx, r, dir, byDir[dir]); err != nil && ctx.Err() == nil {
			r.Warnings = append(r.Warnings, "cannot tell whether the versions tested are those shipped: "+err.Error())
		}
	}
	slices.SortFunc(r.Modules, func(a, b report.Module) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Version, b.Version), cmp.Compare(a.Shipped, b.Shipped))
	})
	r.Modules = slices.Compact(r.Modules)
}

func (d *driver) describeModule(ctx context.Context, r *report.Report, dir string, importPaths []string) error {
	env, err := output(ctx, dir, "go", "env", "GOVERSION", "GOMOD")
	if err != nil {
		return err
	}
	var goMod string
	r.GoVersion, goMod, _ = strings.Cut(env, "\n")
	tested, err := workspace.Query{Dir: dir, Patterns: importPaths, Tests: true, BuildFlags: d.buildFlags}.Modules(ctx)
	if err != nil {
		return err
	}
	var shipped map[string]string
	var advice string
	if root := filepath.Dir(goMod); isolated(ctx, root) {
		shipped, err = shippedAround(ctx, root, tested)
		advice = "Hold it at that version with a replace line in " + workspace.IsolatedDir + "/go.mod"
	} else {
		shipped, err = d.shippedBefore(ctx, root, tested)
		advice = "It changed in the edit to go.mod that requires Shakedown. Undo that and use `runner init --isolated` to keep it"
	}
	for _, path := range slices.Sorted(maps.Keys(tested)) {
		m := report.Module{Path: path, Version: versionListed(tested[path])}
		if version := shipped[path]; version != "" && version != m.Version {
			m.Shipped = version
			r.Warnings = append(r.Warnings, fmt.Sprintf("what is tested is not what is shipped: the tests use %s %s, and the product %s. %s", path, m.Version, version, advice))
		}
		r.Modules = append(r.Modules, m)
	}
	return err
}

// shippedAround returns the versions in the module around an isolated one.
func shippedAround(ctx context.Context, root string, tested map[string]*packages.Module) (map[string]string, error) {
	modules, err := workspace.Query{Dir: filepath.Dir(root), Patterns: []string{"./..."}}.Modules(ctx)
	shipped := map[string]string{}
	for path, m := range modules {
		shipped[path] = versionListed(m)
		// The two modules spell one directory differently.
		if t := tested[path]; t != nil && t.Replace != nil && m.Replace != nil && t.Dir == m.Dir {
			delete(shipped, path)
		}
	}
	return shipped, err
}

// shippedBefore returns the versions in the last commit, if that did not yet
// require Shakedown. Once it does, the product is built with what is tested.
func (d *driver) shippedBefore(ctx context.Context, root string, tested map[string]*packages.Module) (map[string]string, error) {
	text, _ := output(ctx, root, "git", "show", "HEAD:./go.mod") // there need be no repository
	if _, required := tested[workspace.Self]; !required || text == "" || strings.Contains(text, workspace.Self) {
		return nil, nil
	}
	file := filepath.Join(d.scratch.Path, "committed.mod")
	if err := os.WriteFile(file, []byte(text+"\n"), 0o600); err != nil {
		return nil, err
	}
	committed, err := readModFile(ctx, file)
	if err != nil {
		return nil, err
	}
	product, err := workspace.Query{Dir: root, Patterns: []string{"./..."}}.Modules(ctx)
	shipped := map[string]string{}
	for _, m := range committed.Require {
		if now, ok := product[m.Path]; ok && now.Replace == nil {
			shipped[m.Path] = m.Version
		}
	}
	return shipped, err
}

// output returns what a program prints, or nothing if it fails.
func output(ctx context.Context, dir, program string, args ...string) (string, error) {
	out, err := workspace.Output(dir, exec.CommandContext(ctx, program, args...))
	return string(bytes.TrimSpace(out)), err
}
