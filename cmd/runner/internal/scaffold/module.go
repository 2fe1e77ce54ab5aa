package scaffold

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/shakedown/shakedown/cmd/runner/internal/workspace"
)

// A module is a go.mod, as go mod edit -json prints it.
type module struct {
	dir              string
	Module           version
	Go               string
	Require, Exclude []version
	Replace          []replacement
}

type replacement struct{ Old, New version }

// A version is a module at a version, or with none, every version or a directory.
type version struct{ Path, Version string }

func (v version) String() string {
	if v.Version == "" {
		return v.Path
	}
	return v.Path + "@" + v.Version
}

// nearest returns the first directory with a file of this name, from dir upwards.
func nearest(dir, name string) (string, bool) {
	for ; !exists(filepath.Join(dir, name)); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
	return dir, true
}

const noWorkspace = "GOWORK=off"

// goCommand runs go outside any workspace, since it is one go.mod that is meant.
func goCommand(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(cmd.Environ(), noWorkspace)
	return workspace.Output(dir, cmd)
}

func readModule(ctx context.Context, dir string) (*module, error) {
	out, err := goCommand(ctx, dir, "mod", "edit", "-json")
	if err != nil {
		return nil, err
	}
	m := &module{dir: dir}
	return m, json.Unmarshal(out, m)
}

func (m *module) edit(ctx context.Context, flags ...string) error {
	if len(flags) == 0 {
		return nil
	}
	_, err := goCommand(ctx, m.dir, append([]string{"mod", "edit"}, flags...)...)
	return err
}

// versions maps each required module to its version.
func (m *module) versions() map[string]string {
	versions := map[string]string{}
	for _, v := range m.Require {
		versions[v.Path] = v.Version
	}
	return versions
}

// replaces reports whether m replaces every version of a module.
func (m *module) replaces(path string) bool {
	return slices.ContainsFunc(m.Replace, func(r replacement) bool { return r.Old == version{Path: path} })
}

// changes lists the modules that m builds at another version than the one shipped.
func (m *module) changes(shipped map[string]string) []Change {
	var changes []Change
	for _, v := range m.Require {
		if was, ok := shipped[v.Path]; ok && was != v.Version && !m.replaces(v.Path) {
			changes = append(changes, Change{v.Path, was, v.Version})
		}
	}
	return changes
}

// builds returns what m builds for v.
func (m *module) builds(v version) version {
	for _, r := range m.Replace {
		if r.Old == v {
			return r.New
		}
	}
	return v
}

// require makes m able to build the tests in pkgDir. It returns m as it then is,
// and from if m took Shakedown from there. It does not tidy, which would drop
// requirements that are no business of ours.
func require(ctx context.Context, j *journal, m *module, pkgDir string, from Source) (_ *module, added Source, _ error) {
	if err := errors.Join(j.keep(filepath.Join(m.dir, "go.mod")), j.keep(filepath.Join(m.dir, "go.sum"))); err != nil {
		return nil, Source{}, err
	}
	var flags []string
	switch {
	case m.Module.Path == workspace.Self || m.versions()[workspace.Self] != "":
	case m.replaces(workspace.Self):
		flags = []string{"-require=" + workspace.Self + "@v0.0.0"}
	case from.Dir != "":
		flags, added = []string{"-require=" + workspace.Self + "@v0.0.0", "-replace=" + workspace.Self + "=" + from.Dir}, from
	case from.Version != "":
		flags, added = []string{"-require=" + workspace.Self + "@" + from.Version}, from
	default:
		return nil, Source{}, errors.New("this binary does not know where its source is\n" + fromAdvice)
	}
	if err := m.edit(ctx, flags...); err != nil {
		return nil, Source{}, err
	}
	if _, err := goCommand(ctx, pkgDir, "get", "-t", "."); err != nil {
		advice := "Nothing was changed."
		if added.Version != "" {
			advice += " Set GOPRIVATE and git's URL as they were for go install, or use a checkout.\n" + fromAdvice
		}
		return nil, Source{}, fmt.Errorf("%w\n%s", err, advice)
	}
	m, err := readModule(ctx, m.dir)
	return m, added, err
}

const fromAdvice = "To use a checkout of Shakedown, run the same command with: --from DIR"

// readIfThere returns a file's text, or none if there is no such file.
func readIfThere(path string) ([]byte, error) {
	if !exists(path) {
		return nil, nil
	}
	return os.ReadFile(path)
}
