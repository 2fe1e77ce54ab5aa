package drive

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"github.com/shakedown/shakedown/internal/store/atomicfile"
	"github.com/shakedown/shakedown/internal/text/gotest"
)

const (
	// defaultFuzzTime is what a fuzz test gets with no budget. A count would not
	// do: one input takes a microsecond in one test and a second in another.
	defaultFuzzTime = 2 * time.Second
	// minFuzzTime lets Go start its workers and try some inputs.
	minFuzzTime = 500 * time.Millisecond
)

// A fuzzing says how to run Go's fuzzer on one test.
type fuzzing struct {
	time    time.Duration
	workers int
	// cache holds the generated inputs of every package.
	cache string
}

// fuzz makes inv a run of the fuzzer, and returns the log that will read its output.
func (inv *invocation) fuzz(f fuzzing, args ...string) *fuzzLog {
	log := &fuzzLog{test: inv.test}
	inv.log = log
	inv.args = append([]string{
		"-test.run=^$", "-test.fuzz=" + gotest.Only(inv.test),
		"-test.fuzztime=" + max(f.time, minFuzzTime).String(),
		"-test.parallel=" + strconv.Itoa(f.workers),
		"-test.fuzzcachedir=" + filepath.Join(f.cache, filepath.FromSlash(inv.bin.ImportPath)),
	}, args...)
	return log
}

// workers returns the cores for job n of the sharing jobs that divide the spare cores among them.
func workers(n, sharing, jobs, cores int) int {
	spare := max(cores-jobs, 0)
	return 1 + (spare+n)/sharing
}

// fuzzCache returns the directory for generated inputs: dir, or else the one that
// go test -fuzz uses, or else one that lasts for this run.
func (d *driver) fuzzCache(ctx context.Context, dir string) (string, error) {
	if dir != "" {
		if err := atomicfile.Probe(dir); err != nil {
			return "", fmt.Errorf("cannot keep generated inputs in %s: %w\nGive --fuzz-cache a directory that can be written", dir, err)
		}
		return filepath.Abs(dir)
	}
	goCache, err := run(ctx, "", nil, nil, "go", "env", "GOCACHE")
	dir = filepath.Join(goCache, "fuzz")
	if err == nil && filepath.IsAbs(goCache) && atomicfile.Probe(dir) == nil {
		return dir, nil
	}
	d.display.Log("Go's cache cannot be written, so generated inputs will not be kept: give --fuzz-cache a directory")
	return filepath.Join(d.scratch.Path, "fuzz"), nil
}
