package drive

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/cmd/runner/internal/discover"
	scheduler "github.com/shakedown/shakedown/internal/sched/build"
)

// A binary is a package's tests, built.
type binary struct {
	discover.Package
	path string
}

// build compiles pkg's tests with the scheduler, by the go command in dir. Only a binary
// that is instrumented guides the fuzzer, and it is slower at everything else.
func (d *driver) build(ctx context.Context, dir string, pkg discover.Package, instrumented bool) (*binary, error) {
	own, err := os.MkdirTemp(d.scratch.Path, "build")
	if err != nil {
		return nil, err
	}
	b := &binary{Package: pkg, path: filepath.Join(own, filepath.Base(pkg.ImportPath)+".test")}
	if runtime.GOOS == "windows" {
		b.path += ".exe"
	}
	env := os.Environ()
	if os.Getenv("GOTMPDIR") == "" {
		env = append(env, "GOTMPDIR="+own) // an interrupted build leaves nothing behind
	}
	args := append([]string{"test", "-c"}, d.buildFlags...)
	if instrumented {
		args = append(args, "-fuzz=Fuzz")
	}
	compile := func(flags ...string) (string, error) {
		return run(ctx, dir, env, nil, "go", slices.Concat(args, flags, []string{"-vet=off", "-o", b.path, pkg.ImportPath})...)
	}
	var output string
	flag, err := scheduler.Flag(ctx, dir)
	if err == nil {
		_, err = compile(flag)
	}
	// Either the package is at fault, or the test will find and report what is.
	if err != nil {
		output, err = compile()
	}
	if err != nil {
		return nil, fmt.Errorf("the build failed (%w):\n%s\nFix that until `go %s %s` works", err, output, strings.Join(args, " "), pkg.ImportPath)
	}
	if len(pkg.Tests) == 0 {
		return nil, fmt.Errorf("its source could not be read: %s", pkg.Problem)
	}
	return b, nil
}
