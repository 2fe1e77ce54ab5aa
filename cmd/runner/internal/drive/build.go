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
	compile := func(flags ...string) (string, error) {
		return run(ctx, dir, env, nil, "go", slices.Concat(args, flags, []string{"-vet=off", "-o", b.path, pkg.ImportPath})...)
	}
	var output string
	var fuzzFlags []string
	if instrumented {
		fuzzFlags = []string{"-fuzz=Fuzz"}
	}
	flags, err := scheduledFlags(ctx, dir, pkg, fuzzFlags)
	if err == nil {
		_, err = compile(flags...)
	}
	// Either the package is at fault, or the test will find and report what is.
	if err != nil {
		output, err = compile(fuzzFlags...)
	}
	if err != nil {
		return nil, fmt.Errorf("the build failed (%w):\n%s\nFix that until `go %s %s` works", err, output, strings.Join(append(args, fuzzFlags...), " "), pkg.ImportPath)
	}
	if len(pkg.Tests) == 0 {
		return nil, fmt.Errorf("its source could not be read: %s", pkg.Problem)
	}
	return b, nil
}

// outsideStd instruments for the fuzzer as -fuzz does, but for the standard library. Go scans
// every counter after each input, and sends them all to its workers ten times a second, as JSON.
// Three in four are the standard library's, and say little of what a scenario did to its target.
var outsideStd = []string{"-gcflags=all=-d=libfuzzer", "-gcflags=std="}

// scheduledFlags returns the flags that build pkg with the scheduler, and for the fuzzer if there are fuzzFlags.
func scheduledFlags(ctx context.Context, dir string, pkg discover.Package, fuzzFlags []string) ([]string, error) {
	toolchain, err := scheduler.Find(ctx, dir, nil)
	if err != nil {
		return nil, err
	}
	flag, err := toolchain.Flag(ctx)
	if err != nil {
		return nil, err
	}
	goflags, err := toolchain.Flags(ctx)
	// An ordinary fuzz test may need a parser's branches, and our -gcflags would override the user's.
	if fuzzFlags != nil && !slices.ContainsFunc(pkg.Tests, func(t discover.Test) bool { return t.Ordinary }) && !strings.Contains(goflags, "gcflags") {
		fuzzFlags = outsideStd
	}
	return append([]string{flag}, fuzzFlags...), err
}
