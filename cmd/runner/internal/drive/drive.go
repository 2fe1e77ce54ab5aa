// Package drive builds a user's test binaries, runs the targets in them, and
// gathers their reports. Package settings describes how it talks to them.
package drive

import (
	"context"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/shakedown/shakedown/cmd/runner/internal/progress"
	"github.com/shakedown/shakedown/internal/results"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/internal/store/scratch"
	"github.com/shakedown/shakedown/report"
)

// A driver holds what one command's builds and runs have in common.
type driver struct {
	scratch    *scratch.Dir // holds test binaries and their reports
	buildFlags []string
	display    *progress.Display
	// dirs says where the go command is run for a package, if not here.
	dirs map[string]string
}

func newDriver(display *progress.Display, race bool) (*driver, error) {
	scratch.Sweep("")
	dir, err := scratch.New("")
	if err != nil {
		return nil, fmt.Errorf("no place for the test binaries: %w\nSet TMPDIR to a directory that can be written", err)
	}
	d := &driver{scratch: dir, display: display, dirs: map[string]string{}}
	if race {
		d.buildFlags = []string{"-race"}
	}
	return d, nil
}

func (d *driver) close() {
	d.display.Status()
	if err := d.scratch.Remove(); err != nil {
		d.display.Log("could not clean up: %v", err)
	}
}

// parallel calls f for 0 to n-1 in order, on all cores, until ctx ends.
func parallel(ctx context.Context, n int, f func(i int)) {
	slots := make(chan struct{}, cores())
	var wg sync.WaitGroup
	for i := range n {
		slots <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		wg.Go(func() {
			defer func() { <-slots }()
			f(i)
		})
	}
	wg.Wait()
}

func cores() int { return runtime.GOMAXPROCS(0) }

// outcome puts a target's report into a few words.
func outcome(r *report.Report) string {
	switch r.ExitCode() {
	case report.ExitViolated:
		return "violated " + strings.Join(violated(r), ", ")
	case report.ExitError:
		return "could not be run"
	case report.ExitUnproven:
		return "not everything was judged in " + results.Tried(r.Targets[0].Contract, r.Targets[0].Scenarios)
	}
	return "ok after " + results.Tried(r.Targets[0].Contract, r.Targets[0].Scenarios)
}

func seedSetting(seed int64) string { return settings.Seed + "=" + strconv.FormatInt(seed, 10) }
