// Package build makes programs that have the scheduled runtime.
package build

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/internal/sched"
)

// The releases whose runtime the edits are known to fit, and the processors whose
// stacks they can walk.
var (
	releases   = []string{"go1.26", "go1.27"}
	processors = []string{"amd64", "arm64"}
)

// A Toolchain is the go command, as it behaves in one folder and environment.
type Toolchain struct {
	// Dir and Env are as in an exec.Cmd.
	Dir string
	Env []string

	settings struct{ GOVERSION, GOROOT, GOCACHE, GOARCH, GOFLAGS string }
}

// Find returns the toolchain for a folder, or why that cannot build the scheduler.
func Find(ctx context.Context, dir string, env []string) (*Toolchain, error) {
	t := &Toolchain{Dir: dir, Env: env}
	out, err := t.run(ctx, "env", "-json", "GOVERSION", "GOROOT", "GOCACHE", "GOARCH", "GOFLAGS")
	if err == nil {
		err = json.Unmarshal(out, &t.settings)
	}
	release, _, _ := strings.Cut(t.settings.GOVERSION, " ")
	switch {
	case err != nil:
		return nil, err
	case !slices.Contains(releases, version.Lang(release)):
		return nil, fmt.Errorf("the scheduler knows %s, and this is %s", strings.Join(releases, " and "), release)
	case !slices.Contains(processors, t.settings.GOARCH):
		return nil, fmt.Errorf("the scheduler knows %s, and this is %s", strings.Join(processors, " and "), t.settings.GOARCH)
	case toolexec.MatchString(t.settings.GOFLAGS) && !strings.Contains(t.settings.GOFLAGS, t.cache()):
		return nil, errors.New("GOFLAGS has a -toolexec of its own, and the go command takes only one")
	}
	return t, nil
}

func (t *Toolchain) run(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env = t.Dir, t.Env
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if said := strings.TrimSpace(stderr.String() + string(out)); err != nil && said != "" {
		return nil, fmt.Errorf("go %s: %w: %s", args[0], err, said)
	}
	return out, err
}

// cache is inside Go's own, so it is there wherever a build can run. The go command
// leaves folders alone that are not its own.
func (t *Toolchain) cache() string { return filepath.Join(t.settings.GOCACHE, "shakedown") }

// Flag returns the flag with which the go command builds the scheduled runtime.
func (t *Toolchain) Flag(ctx context.Context) (string, error) {
	tool, err := t.tool(ctx)
	return "-toolexec=" + quote(tool), err
}

// Flags returns the GOFLAGS in force, with that flag in place of an earlier version of it.
func (t *Toolchain) Flags(ctx context.Context) (string, error) {
	flag, err := t.Flag(ctx)
	if strings.Contains(flag, `"`) {
		flag = "'" + flag + "'"
	}
	return strings.TrimSpace(toolexec.ReplaceAllString(t.settings.GOFLAGS, "") + " " + flag), err
}

var toolexec = regexp.MustCompile(` ?('-toolexec=[^']*'|-toolexec=\S*)`)

// Flag returns the flag of the toolchain that the go command uses in dir.
func Flag(ctx context.Context, dir string) (string, error) {
	t, err := Find(ctx, dir, nil)
	if err != nil {
		return "", err
	}
	return t.Flag(ctx)
}

// quote makes one word of a path, for a flag whose value the go command splits.
func quote(path string) string {
	if strings.ContainsAny(path, " \t") {
		return `"` + path + `"`
	}
	return path
}

// tool returns the path of the program in sched/patch, and builds it if it must.
func (t *Toolchain) tool(ctx context.Context) (string, error) {
	files, identity, err := toolSource()
	if err != nil {
		return "", err
	}
	tool := filepath.Join(t.cache(), "patch-"+identity+exeSuffix())
	return tool, once(tool, func(scratch string) (string, error) {
		for name, data := range files {
			name = filepath.Join(scratch, name)
			if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
				return "", err
			}
			if err := os.WriteFile(name, data, 0o666); err != nil {
				return "", err
			}
		}
		// The user's flags and workspace are for their code, and their toolchain is already chosen.
		plain := Toolchain{Dir: scratch, Env: append(t.environ(), "GOFLAGS=-buildvcs=false", "GOWORK=off",
			"GOTOOLCHAIN="+strings.Fields(t.settings.GOVERSION)[0], "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)}
		_, err := plain.run(ctx, "build", "-ldflags=-s -X main.identity="+identity, "-o", "built")
		return filepath.Join(scratch, "built"), err
	})
}

func (t *Toolchain) environ() []string {
	if t.Env == nil {
		return os.Environ()
	}
	return slices.Clip(t.Env)
}

// toolSource returns the files of the tool's module, and a hash of them.
func toolSource() (files map[string][]byte, identity string, err error) {
	files = map[string][]byte{"go.mod": []byte("module patch\n\ngo 1.26\n")}
	hash := sha256.New()
	err = fs.WalkDir(sched.Source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := sched.Source.ReadFile(name)
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		hash.Write(data)
		to, inTool := strings.CutPrefix(name, "patch/")
		if !inTool {
			to = path.Join("_runtime", name)
		}
		files[to] = data
		return err
	})
	return files, fmt.Sprintf("%.8x", hash.Sum(nil)), err
}

func exeSuffix() string {
	if runtime.GOOS == "windows" {
		return ".exe"
	}
	return ""
}
