// Package rig builds an adapter against a chosen version of its library, and runs it.
package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/sched/build"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/report"
)

// A Rig builds test binaries in a scratch directory, each one once. The working
// directory must be the root of the upstream module.
type Rig struct {
	Dir   string
	built map[string]Binary
}

// A Binary is the tests of one package, linked with one version of a library.
type Binary struct{ Path, scratch string }

// Build compiles the tests in pkg, with the scheduler and with the module held at version.
func (r *Rig) Build(pkg, module, version string, flags ...string) (Binary, error) {
	scheduled, err := build.Flag(context.Background(), "")
	if err != nil {
		return Binary{}, err
	}
	return r.compile(pkg, module, version, append([]string{scheduled}, flags...)...)
}

// BuildStress compiles only pkg's stress_test.go, on the stock runtime. So the binary holds nothing of Shakedown.
func (r *Rig) BuildStress(pkg, module, version string) (Binary, error) {
	return r.compile(pkg+"/stress_test.go", module, version, "-toolexec=")
}

// compile holds the module at version with a replacement. A plain requirement would
// not do: Shakedown's own would raise it with no warning.
func (r *Rig) compile(pkg, module, version string, flags ...string) (Binary, error) {
	key := fmt.Sprint(pkg, module, version, flags)
	if b, ok := r.built[key]; ok {
		return b, nil
	}
	dir, err := os.MkdirTemp(r.Dir, "")
	if err != nil {
		return Binary{}, err
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(name)
		if err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, 0o644)); err != nil {
			return Binary{}, err
		}
	}
	modfile, b := "-modfile="+filepath.Join(dir, "go.mod"), Binary{filepath.Join(dir, "adapter.test"), dir}
	if _, err := goTool("mod", "edit", modfile, "-replace="+module+"="+module+"@"+version); err != nil {
		return b, err
	}
	if _, err := goTool(append(append([]string{"test", "-c", "-mod=mod", "-vet=off", modfile, "-o", b.Path}, flags...), pkg)...); err != nil {
		return b, err
	}
	linked, err := goTool("list", modfile, "-deps", "-test", "-f={{with .Module}}{{with .Replace}}{{.Path}}@{{.Version}}\n{{end}}{{end}}", pkg)
	if err == nil && !strings.Contains(linked, module+"@"+version+"\n") {
		err = fmt.Errorf("%s was not linked with %s %s:\n%s", pkg, module, version, linked)
	}
	if err != nil {
		return b, err
	}
	if r.built == nil {
		r.built = map[string]Binary{}
	}
	r.built[key] = b
	return b, nil
}

func goTool(args ...string) (string, error) {
	out, err := exec.Command("go", args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return string(out), nil
}

// Search runs the test with this seed, at the default budget, until the invariant
// breaks. With no invariant it runs to the end.
func (b Binary) Search(test string, seed int, invariant string) (*Run, error) {
	return b.run([]string{"-test.run=^" + test + "$"}, fmt.Sprint(settings.Seed, "=", seed), settings.Until+"="+invariant)
}

// Fuzz runs the fuzz test, in a binary built with -fuzz, from an empty cache until
// the invariant breaks or the time is up.
func (b Binary) Fuzz(test, invariant string, limit time.Duration) (*Run, error) {
	return b.run([]string{"-test.run=^$", "-test.fuzz=^" + test + "$", "-test.fuzztime=" + limit.String(), "-test.fuzzcachedir=cache"},
		settings.Until+"="+invariant)
}

// Replay plays a saved scenario, in a fresh process.
func (b Binary) Replay(test string, file corpus.File) (*Run, error) {
	path, err := file.Save(b.scratch)
	if err != nil {
		return nil, err
	}
	return b.run([]string{"-test.run=^" + test + "$"}, settings.Replay+"="+path)
}

// Stress runs a stress test until it shows its race or has used the given CPU time.
// It returns the CPU time of the whole process.
func (b Binary) Stress(test string, limit time.Duration) (shown bool, cpu time.Duration, err error) {
	cmd := exec.Command(b.Path, "-test.run=^"+test+"$", "-test.v", "-rare", "-rare.cpu="+limit.String())
	cmd.Env = append(cmd.Environ(), cores)
	output, exit := cmd.CombinedOutput()
	shown = strings.Contains(string(output), "the race showed in round")
	if !shown && !strings.Contains(string(output), "--- PASS: "+test+" ") {
		return false, 0, errors.Join(fmt.Errorf("%s neither showed its race nor passed:\n%s", test, output), exit)
	}
	return shown, cpuTime(cmd), nil
}

// cores gives searches and stress tests the same parallelism, on any machine.
const cores = "GOMAXPROCS=2"

// cpuTime includes the processes that cmd's has waited for, such as workers.
func cpuTime(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// A Run is the report of a binary's one target, and the time that its processes took from start to exit.
type Run struct {
	*report.Report
	Real, CPU time.Duration
}

// run runs the binary in an empty directory, where there is no saved scenario to help it.
func (b Binary) run(args []string, env ...string) (*Run, error) {
	dir, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(b.Path, args...)
	cmd.Dir = dir
	cmd.Env = append(append(cmd.Environ(), settings.Out+"="+dir, settings.Budget+"=", cores), env...)
	began := time.Now()
	output, exit := cmd.CombinedOutput() // a violation fails the test, so only the report counts
	took := time.Since(began)
	files, err := filepath.Glob(filepath.Join(dir, "*.json"))
	if err != nil || len(files) != 1 {
		return nil, fmt.Errorf("%v wrote %d reports, want 1: %w\n%s", args, len(files), errors.Join(err, exit), output)
	}
	r, err := report.Load(files[0])
	if err != nil {
		return nil, err
	}
	if why := r.Targets[0].Error; why != "" || r.Partial {
		return nil, fmt.Errorf("%v did not finish: %s\n%s", args, why, output)
	}
	return &Run{r, took, cpuTime(cmd)}, nil
}
