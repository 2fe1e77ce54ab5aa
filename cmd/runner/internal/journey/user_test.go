package journey

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/cmd/runner/internal/workspace"
)

// A user types commands in one directory.
type user struct {
	*testing.T
	dir, runner string
	env         []string
}

// builtHere is where the command is built, once for all users: it is slow to link.
var builtHere string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "journey-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	builtHere = filepath.Join(dir, "runner")
	m.Run()
}

// newUser returns one who has built the command in this checkout.
func newUser(t *testing.T) *user {
	t.Helper()
	u := newcomer(t)
	u.runner = builtHere
	u.in(checkout(t)).run(0, "go", "build", "-o", u.runner, "./cmd/runner")
	return u
}

// newcomer returns a user with an empty module, and no command yet.
func newcomer(t *testing.T) *user {
	t.Helper()
	if os.Getenv("SHAKEDOWN_JOURNEY") != "1" {
		t.Skip("set SHAKEDOWN_JOURNEY=1, or run .ci/journey")
	}
	u := &user{T: t, dir: t.TempDir(), runner: filepath.Join(t.TempDir(), "runner")}
	// Without debug information, it links in half the time. Vetting Kubernetes takes minutes.
	u.env = []string{"GOFLAGS=-ldflags=-w -buildvcs=false -vet=off", "GOWORK=off", "GOBIN=" + filepath.Dir(u.runner)}
	u.run(0, "go", "mod", "init", "example.com/mine")
	return u
}

func checkout(t *testing.T) string {
	t.Helper()
	dir, err := filepath.Abs("../../../..")
	check(t, err)
	return dir
}

func (u *user) in(dir string) *user {
	moved := *u
	moved.dir = dir
	return &moved
}

// run returns all that a command prints. It must exit with code.
func (u *user) run(code int, program string, args ...string) string {
	u.Helper()
	if program == "runner" {
		program = u.runner
	}
	cmd := exec.CommandContext(u.Context(), program, args...)
	cmd.Dir = u.dir
	cmd.Env = append(cmd.Environ(), u.env...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		u.Fatal(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != code {
		u.Fatalf("%s exited %d, want %d:\n%s", cmd, got, code, out)
	}
	return string(out)
}

func (u *user) read(name string) string {
	u.Helper()
	text, err := os.ReadFile(filepath.Join(u.dir, name))
	check(u.T, err)
	return string(text)
}

func (u *user) write(name, text string) {
	u.Helper()
	path := filepath.Join(u.dir, name)
	check(u.T, os.MkdirAll(filepath.Dir(path), 0o755))
	check(u.T, os.WriteFile(path, []byte(text), 0o644))
}

// edit replaces a piece of a file, which must be there.
func (u *user) edit(name, old, replacement string) {
	u.Helper()
	text := u.read(name)
	u.sees(text, old)
	u.write(name, strings.Replace(text, old, replacement, 1))
}

func (u *user) sees(text string, wants ...string) {
	u.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			u.Fatalf("want %q in:\n%s", want, text)
		}
	}
}

// installFromGit commits the checkout's files to a repository of their own, tags
// them, and installs the command from there. It returns the tag.
//
// Another module cache would mean building client-go again. So it uses the real
// one, with a version that nothing else will ask for, and removes that afterwards.
func (u *user) installFromGit() string {
	u.Helper()
	repo, version := u.TempDir(), "v0.0.0-journey"+strings.ToLower(rand.Text())
	cache := strings.TrimSpace(u.run(0, "go", "env", "GOMODCACHE"))
	u.Cleanup(func() { forget(u.T, cache, version) })
	u.env = append(u.env,
		"GOPRIVATE="+workspace.Self,
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url."+(&url.URL{Scheme: "file", Path: repo}).String()+".insteadOf",
		"GIT_CONFIG_VALUE_0=https://"+workspace.Self)
	git := u.in(repo)
	git.run(0, "git", "init")
	git.run(0, "git", "--work-tree", checkout(u.T), "add", "--all")
	git.run(0, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message", "Snapshot")
	git.run(0, "git", "tag", version)
	u.run(0, "go", "install", workspace.Self+"/cmd/runner@"+version)
	return version
}

// forget removes one version of this module from the module cache.
func forget(t *testing.T, cache, version string) {
	t.Helper()
	downloads := filepath.Join(cache, "cache", "download", workspace.Self, "@v")
	paths, err := filepath.Glob(filepath.Join(downloads, version+".*"))
	check(t, err)
	// Go rebuilds the list. The clone is named for the hash of its URL.
	clone := fmt.Sprintf("%x", sha256.Sum256([]byte("git3:https://"+workspace.Self)))
	paths = append(paths, filepath.Join(downloads, "list"), filepath.Join(cache, "cache", "vcs", clone), filepath.Join(cache, workspace.Self+"@"+version))
	for _, path := range paths {
		_ = filepath.WalkDir(path, func(path string, _ fs.DirEntry, _ error) error {
			return os.Chmod(path, 0o755) // Go makes them read-only; RemoveAll reports a failure
		})
		check(t, os.RemoveAll(path))
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
