package build

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Twin returns the path of the running test binary as it is with the scheduler, and
// builds that if it must. The test began in dir, with the environment env.
//
// Nothing records all the flags of a build. So those that can be found are used to
// build the stock binary again, and only if that comes out the same, byte for byte,
// is the twin taken to be the same code.
func Twin(ctx context.Context, dir string, env []string) (string, error) {
	from, err := origin(dir)
	if err != nil {
		return "", err
	}
	t, err := Find(ctx, from.dir, env)
	if err != nil {
		return "", err
	}
	if t.settings.GOVERSION != runtime.Version() && !strings.HasPrefix(runtime.Version(), t.settings.GOVERSION+"-X:") {
		return "", fmt.Errorf("the test was built by %s, and the go command here is %s", runtime.Version(), t.settings.GOVERSION)
	}
	tool, toolErr := t.tool(ctx)
	self, selfErr := os.Executable()
	if err := errors.Join(toolErr, selfErr); err != nil {
		return "", err
	}
	sum, err := digest(self)
	if err != nil {
		return "", err
	}
	twin := filepath.Join(t.cache(), "worker-"+sum+"-"+filepath.Base(tool))
	return twin, once(twin, func(scratch string) (string, error) {
		// Packages that are tested at once would each compile all that they share.
		unlock, err := lockedfile.MutexAt(filepath.Join(t.cache(), "building.lock")).Lock()
		if err != nil {
			return "", err
		}
		defer unlock()
		prune(t.cache())
		b := builder{t, from, tool, scratch}
		// The proof comes last, so that it covers an edit made during a long build.
		if err := b.build(ctx, "twin", from.compiled, "-toolexec="+quote(tool)); err != nil {
			return "", err
		}
		return filepath.Join(scratch, "twin"), b.prove(ctx, sum)
	})
}

// A builder builds one package's tests into a folder.
type builder struct {
	*Toolchain
	from          recipe
	tool, scratch string
}

// build links as go test -c does if compiled is set, and otherwise as go test does
// for a binary that it runs, which leaves out what a debugger needs.
func (b builder) build(ctx context.Context, name string, compiled bool, flags ...string) error {
	out := filepath.Join(b.scratch, name)
	how := []string{"-count=1", "-exec=" + quote(b.tool) + " keep " + quote(out)}
	if compiled {
		how = []string{"-c", "-o=" + out}
	}
	_, err := b.run(ctx, slices.Concat([]string{"test", "-vet=off"}, b.from.flags, flags, how, b.from.packages)...)
	return err
}

func (b builder) prove(ctx context.Context, sum string) error {
	for _, compiled := range []bool{b.from.compiled, !b.from.compiled} {
		if err := b.build(ctx, "stock", compiled); err != nil {
			return err
		}
		if again, err := digest(filepath.Join(b.scratch, "stock")); err != nil || again == sum {
			return err
		}
	}
	return fmt.Errorf("go test %s does not build this same program: its source has changed, or it was built with other flags; see runner flags",
		strings.Join(slices.Concat(b.from.flags, b.from.packages), " "))
}

func digest(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return fmt.Sprintf("%.12x", hash.Sum(nil)), err
}
