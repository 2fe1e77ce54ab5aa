package build_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/internal/sched/build"
)

// Each way to build compiles the standard library once or twice more.
var (
	everyWay  = flag.Bool("every-way", false, "also build with -race, -cover, a vendor folder and a workspace")
	toolchain = flag.String("toolchain", "", "build with this release of Go, such as go1.27.3, which the go command downloads")
)

// The user's test loses an update only with the build tag, and only between two atomics.
var files = map[string]string{
	"add.go":      "//go:build !racy\n\npackage user\n\nimport \"sync/atomic\"\n\nfunc add(n *int32) { atomic.AddInt32(n, 1) }\n",
	"add_racy.go": "//go:build racy\n\npackage user\n\nimport \"sync/atomic\"\n\nfunc add(n *int32) { atomic.StoreInt32(n, atomic.LoadInt32(n)+1) }\n",
	"add_test.go": `package user

import (
	"crypto/subtle"
	"errors"
	"sync"
	"testing"

	"github.com/shakedown/shakedown/contract/racetest"
	"github.com/shakedown/shakedown/props"
)

func TestAdd(t *testing.T) {
	r := props.Search(t, racetest.Target{Name: "add", Run: func() error {
		var n int32
		var wg sync.WaitGroup
		wg.Go(func() { add(&n) })
		wg.Go(func() { add(&n) })
		if wg.Wait(); subtle.ConstantTimeEq(n, 2) == 0 { // it is an intrinsic too
			return errors.New("an update is lost")
		}
		return nil
	}}, props.Effort(0.05))
	t.Logf("stock=%q\n%v", r.Targets[0].Stock, r.Results)
}
`,
}

// A user is a module that requires this one.
type user struct {
	*testing.T
	dir string
	env []string
}

func newUser(t *testing.T) *user {
	root, err := filepath.Abs("../../..")
	sums, sumsErr := os.ReadFile(filepath.Join(root, "go.sum"))
	if err := cmp.Or(err, sumsErr); err != nil {
		t.Fatal(err)
	}
	u := &user{t, t.TempDir(), append(os.Environ(), "GOFLAGS=-buildvcs=false -vet=off", "GOWORK=")}
	if *toolchain != "" {
		u.env = append(u.env, "GOTOOLCHAIN="+*toolchain)
	}
	const ours = "github.com/shakedown/shakedown"
	u.write("go.mod", fmt.Sprintf("module example.com/user\n\ngo 1.26.0\n\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", ours, root))
	u.write("go.sum", string(sums))
	for name, text := range files {
		u.write(name, text)
	}
	u.run("go", "list", "-mod=mod", "-test", "-deps", ".")
	return u
}

func (u *user) write(name, text string) {
	if err := os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o644); err != nil {
		u.Fatal(err)
	}
}

func (u *user) run(program string, args ...string) string {
	u.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = u.dir, u.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func (u *user) want(output, pattern string) {
	u.Helper()
	if !regexp.MustCompile("(?s)" + pattern).MatchString(output) {
		u.Errorf("got\n%s\nwant it to match %s", output, pattern)
	}
}

const (
	found = `stock="".*violated: race.returns-nil.*add_racy.go:7 +> stops before an atomic operation.*replays 20 of 20`
	holds = `stock="".*held: race.returns-nil.*held: race.no-crash`
)

func (u *user) test(flags ...string) string {
	u.Helper()
	return u.run("go", append([]string{"test", "-v", "-count=1"}, flags...)...)
}

func TestAPlainGoTestBuildsTheSameCodeWithTheScheduler(t *testing.T) {
	u := newUser(t)
	u.want(u.test(), holds)
	u.want(u.test("-tags", "racy"), found)

	if _, err := os.Stat("/proc/self/cmdline"); err == nil { // elsewhere, nothing tells of these flags
		u.write("overlay.json", `{"Replace": {"add.go": "add_racy.txt"}}`)
		u.write("add_racy.txt", strings.Replace(files["add_racy.go"], "racy", "!racy", 1))
		u.want(u.test("-overlay", "overlay.json"), `stock="".*violated: race.returns-nil`)
	}
}

func TestOtherCodeIsNotTakenForTheSame(t *testing.T) {
	thorough.Only(t)
	u := newUser(t)
	u.run("go", "test", "-c", "-o", "user.test")
	binary := filepath.Join(u.dir, "user.test")
	u.write("add.go", strings.Replace(files["add_racy.go"], "racy", "!racy", 1))
	u.want(u.run(binary, "-test.v"), `searching on the stock runtime.*stock="go test .* does not build this same program`)

	u.env = append(u.env, "PATH=")
	u.want(u.run(binary, "-test.v"), `searching on the stock runtime.*executable file not found`)
}

func TestWithTheFlagsThereIsNoSecondBuild(t *testing.T) {
	u := newUser(t)
	tools, err := build.Find(t.Context(), u.dir, u.env)
	if err != nil {
		t.Fatal(err)
	}
	flags, err := tools.Flags(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	u.env = append(u.env, "GOFLAGS="+flags)
	u.run("go", "test", "-c", "-tags=racy", "-gcflags=-N -l", "-o", "user.test") // as a debugger does
	u.env = append(u.env, "PATH=")
	u.want(u.run(filepath.Join(u.dir, "user.test"), "-test.v"), found)
}

func TestEveryWayToBuild(t *testing.T) {
	if !*everyWay {
		t.Skip("it takes minutes from an empty cache; see -every-way")
	}
	u := newUser(t)
	u.want(u.test("-race"), holds)
	u.want(u.test("-race", "-covermode=atomic", "-tags=racy"), found+`.*coverage: 100.0%`)
	u.want(u.test("-cover"), holds+`.*coverage: 100.0%`)

	// The hand-over must not hide a data race from the detector.
	u.write("add.go", "//go:build !racy\n\npackage user\n\nfunc add(n *int32) { *n++ }\n")
	u.want(u.test("-race"), `stock="".*violated: race.no-crash.*data race`)

	u.run("go", "mod", "vendor")
	u.want(u.test("-tags=racy"), found)
	if err := os.RemoveAll(filepath.Join(u.dir, "vendor")); err != nil {
		t.Fatal(err)
	}
	u.run("go", "work", "init", ".")
	u.want(u.test("-tags=racy"), found)
}

func TestAnotherToolexecIsNotReplaced(t *testing.T) {
	_, err := build.Find(t.Context(), "", append(os.Environ(), "GOFLAGS=-toolexec=env"))
	if err == nil || !strings.Contains(err.Error(), "-toolexec of its own") {
		t.Errorf("got %v, want it refused", err)
	}
}
