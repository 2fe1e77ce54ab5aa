package scaffold

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/shakedown/shakedown/cmd/runner/internal/workspace"
)

// A product is the user's module, with the workspace that it is built in.
type product struct {
	*module
	// work is the go.work that uses the module, if any, and siblings are the
	// other modules that it uses.
	work     *workFile
	siblings []*module
}

// A workFile is a go.work, as go work edit -json prints it.
type workFile struct {
	path    string
	Go      string
	Use     []struct{ DiskPath string }
	Replace []replacement
}

func readProduct(ctx context.Context, dir string) (*product, error) {
	m, err := readModule(ctx, dir)
	if err != nil {
		return nil, err
	}
	work, err := readWorkFile(ctx, dir)
	if err != nil || work == nil {
		return &product{module: m}, err
	}
	var others []string
	for _, use := range work.Use {
		if other := absolute(filepath.Dir(work.path), use.DiskPath); other != dir {
			others = append(others, other)
		}
	}
	if len(others) == len(work.Use) {
		return &product{module: m}, nil // the workspace leaves it out
	}
	p := &product{module: m, work: work}
	for _, other := range others {
		sibling, err := readModule(ctx, other)
		if err != nil {
			return nil, err
		}
		p.siblings = append(p.siblings, sibling)
	}
	return p, nil
}

// readWorkFile returns the go.work that the go command would use in dir, or nil.
func readWorkFile(ctx context.Context, dir string) (*workFile, error) {
	out, err := workspace.Go(ctx, dir, "env", "GOWORK")
	path := strings.TrimSpace(string(out))
	if err != nil || path == "" || path == "off" {
		return nil, err
	}
	if out, err = workspace.Go(ctx, dir, "work", "edit", "-json", path); err != nil {
		return nil, err
	}
	work := &workFile{path: path}
	return work, json.Unmarshal(out, work)
}

// modules returns all of the user's modules, with the product's own last.
func (p *product) modules() []*module { return append(slices.Clone(p.siblings), p.module) }

// goCommand runs go as the user would in the product's root.
func (p *product) goCommand(ctx context.Context, args ...string) ([]byte, error) {
	if p.work == nil {
		return goCommand(ctx, p.dir, args...)
	}
	return workspace.Go(ctx, p.dir, args...)
}

// vendorCommand returns what fills the product's vendor directory, or "" if it has none.
func (p *product) vendorCommand() string {
	dir, command := p.dir, "go mod vendor"
	if p.work != nil {
		dir, command = filepath.Dir(p.work.path), "go work vendor"
	}
	if !exists(filepath.Join(dir, "vendor", "modules.txt")) {
		return ""
	}
	return command
}

// linked maps the modules that the user's packages and tests are built from, on
// this platform, to their versions. It is empty if the product does not load.
func (p *product) linked(ctx context.Context) map[string]string {
	mode := "-mod=readonly"
	if p.vendorCommand() != "" {
		mode = "-mod=vendor"
	}
	query := workspace.Query{Dir: p.dir, Patterns: []string{"work"}, Tests: true, BuildFlags: []string{mode}}
	if p.work == nil {
		query.Env = []string{noWorkspace}
	}
	modules, _ := query.Modules(ctx)
	versions := map[string]string{}
	for path, m := range modules {
		versions[path] = m.Version
	}
	return versions
}

// shipped maps each module that the product depends on to its version. A go.mod
// from before Go 1.17 leaves out indirect ones, so the packages are asked too.
func (p *product) shipped(ctx context.Context) map[string]string {
	versions := map[string]string{}
	for _, m := range p.modules() {
		maps.Copy(versions, m.versions())
	}
	maps.Copy(versions, p.linked(ctx))
	return versions
}

// imported returns those changes whose module the user's code or tests import,
// directly or not, on any platform. In doubt, it counts a module as imported.
func (p *product) imported(ctx context.Context, changes []Change) []Change {
	if len(changes) == 0 {
		return nil
	}
	// Unlike go list, go mod why heeds every build tag. But it reads no vendor directory.
	args := []string{"mod", "why", "-m", "-vendor"}
	for _, c := range changes {
		args = append(args, c.Path)
	}
	why, _ := p.goCommand(ctx, args...)
	linked := p.linked(ctx)
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		return linked[c.Path] == "" && strings.Contains(string(why), "# "+c.Path+"\n(main module does not need")
	})
}

// needsWorkspace reports whether the product loads only with its siblings.
func (p *product) needsWorkspace(ctx context.Context) bool {
	if len(p.siblings) == 0 {
		return false
	}
	alone := workspace.Query{Dir: p.dir, Patterns: []string{"./..."}, Tests: true, BuildFlags: []string{"-mod=readonly"}, Env: []string{noWorkspace}}
	matched, err := alone.Load(ctx)
	for pkg := range packages.Postorder(matched) {
		if len(pkg.Errors) > 0 {
			return true
		}
	}
	return err != nil
}

// sums returns the checksums that the user's modules have, as one go.sum.
func (p *product) sums() ([]byte, error) {
	var all []byte
	for _, m := range p.modules() {
		text, err := readIfThere(filepath.Join(m.dir, "go.sum"))
		if err != nil {
			return nil, err
		}
		all = append(append(all, text...), '\n')
	}
	return bytes.TrimLeft(all, "\n"), nil
}

// replacements returns all that the product is built with, as a module in dir
// must write them. Of two for one module, the later counts.
func (p *product) replacements(dir string) []replacement {
	var all []replacement
	add := func(from string, replacements []replacement) {
		for _, r := range replacements {
			if r.New.Version == "" && !filepath.IsAbs(r.New.Path) {
				r.New.Path = pathFrom(dir, filepath.Join(from, r.New.Path))
			}
			all = append(all, r)
		}
	}
	for _, m := range p.modules() {
		add(m.dir, m.Replace)
	}
	if p.work != nil {
		add(filepath.Dir(p.work.path), p.work.Replace)
	}
	for _, m := range p.modules() {
		all = append(all, replacement{Old: m.Module, New: version{Path: pathFrom(dir, m.dir)}})
	}
	return all
}

// pathFrom names the directory target as a go.mod in dir must.
func pathFrom(dir, target string) string {
	rel, err := filepath.Rel(dir, target)
	switch {
	case err != nil: // it is on another volume
		return target
	case rel == "..":
		return "../"
	case filepath.IsLocal(rel):
		return "./" + filepath.ToSlash(rel)
	}
	return filepath.ToSlash(rel)
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
