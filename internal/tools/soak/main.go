// Command soak looks for false alarms: it searches every correct target with many
// seeds, and fails if one is blamed. Run it from the root of the repository.
//
// Each search does a small, fixed amount of work, and each seed begins further into the
// scenarios of a long search, so that every kind is drawn. So the verdicts of two soaks can
// be compared line by line, say on an idle machine and on a busy one; see -verdicts.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"sync"

	"github.com/shakedown/shakedown/internal/sched/build"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/report"
)

// A suite is the tests of one package that search correct code.
type suite struct{ dir, tests string }

// The libraries in corpus/upstream that have a finding are left out, or the tests
// that reach it are.
var suites = []suite{
	{"props", "Limiter|Runner|Pool|Backoff|Retry|Interval"},
	{"contract/limitertest", "^TestCorrect"},
	{"contract/runnertest", "^TestCorrect(RunnersHold|Debouncers)"},
	{"contract/backofftest", "^TestCorrect"},
	{"contract/intervaltest", "^TestCorrect"},
	{"contract/pooltest", "^TestCorrect"},
	{"contract/workertest", "^TestCorrect"},
	{"contract/queuetest", "^TestCorrect"},
	{"contract/breakertest", "^TestCorrect"},
	{"contract/racetest", "^TestCorrect"},
	{"chaos", "^TestReference$"},
	{"examples/reconciler", "^TestReconciler$"},
	{"corpus/upstream/cenkalti", "^TestBackoff$"},
	{"corpus/upstream/cenkalti4", "^Test(Next|Retry)$"},
	{"corpus/upstream/clientgo", "^Test(Workqueue|WaitBackoff)$"},
	{"corpus/upstream/cron", "^TestJob$"},
	{"corpus/upstream/debounce", "^TestDebounce$"},
	{"corpus/upstream/errgroup", "^TestGroup$"},
	{"corpus/upstream/failsaferetry", "^TestRetry$"},
	{"corpus/upstream/fasthttp", "^Test(HostClient|AcquireConn)$"},
	{"corpus/upstream/gobreaker", "^TestBreaker$"},
	{"corpus/upstream/goredis", "^TestClient$"},
	{"corpus/upstream/goretry", "^Test"},
	{"corpus/upstream/httprate", "^TestLimiter$"},
	{"corpus/upstream/juju", "^TestLimiter$"},
	{"corpus/upstream/nethttp", "^TestTransport$"},
	{"corpus/upstream/pondv2", "^Test(Queueing|StopAndWait)$"},
	{"corpus/upstream/puddlev2", "^TestPool$"},
	{"corpus/upstream/resiliency", "^TestRetrier$"},
	{"corpus/upstream/retryablehttp", "^TestClient$"},
	{"corpus/upstream/semaphore", "^TestSemaphore$"},
	{"corpus/upstream/sql", "^TestPool$"},
	{"corpus/upstream/uber", "^TestPacer$"},
	{"corpus/upstream/workqueue", "^Test(Plain|Delaying|RateLimiting)$"},
	{"corpus/upstream/xtime", "^Test(Limiter|Float32|Pinned)$"},
	{"contract/runnertest", "^TestCorrectRunnersThatStopVirtualTime"},
}

var (
	first    = flag.Int("first", 1, "the first seed")
	seeds    = flag.Int("seeds", 100, "how many seeds")
	effort   = flag.Float64("effort", 0.01, "the work of a search, as a share of the default")
	race     = flag.Bool("race", false, "build with the race detector")
	jobs     = flag.Int("jobs", 2*runtime.NumCPU(), "how many seeds to search at once")
	only     = flag.String("only", "", "a `regexp` for the suites to run, each written as its folder, a space and its tests")
	skip     = flag.String("skip", "", "a `pattern` for tests to leave out, as in go test")
	verdicts = flag.String("verdicts", "", "write every search's verdicts to this `file`")
)

func main() {
	flag.Parse()
	if err := soak(); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func soak() error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "soak")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	var all ledger
	for _, s := range suites {
		if wanted.MatchString(s.dir + " " + s.tests) {
			fmt.Fprintln(os.Stderr, s.dir, s.tests)
			err = errors.Join(err, s.run(scratch, &all))
		}
	}
	if *verdicts != "" {
		err = errors.Join(err, os.WriteFile(*verdicts, []byte(all.verdicts()), 0o644))
	}
	return errors.Join(err, all.summarize(os.Stdout))
}

func (s suite) run(scratch string, into *ledger) error {
	binary := filepath.Join(scratch, "suite.test")
	scheduled, err := build.Flag(context.Background(), s.dir)
	if err != nil {
		return err
	}
	compile := exec.Command("go", "test", "-c", scheduled, fmt.Sprint("-race=", *race), "-o", binary)
	compile.Dir = s.dir
	if out, err := compile.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", s.dir, err, out)
	}
	var running sync.WaitGroup
	slots, errs := make(chan struct{}, max(*jobs, 1)), make([]error, max(*seeds, 0))
	for i := range errs {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			errs[i] = s.search(binary, *first+i, into)
		})
	}
	running.Wait()
	return errors.Join(errs...)
}

// search runs the suite's tests once. They may fail for an invariant that so small
// a search leaves unexercised, so only their reports count.
func (s suite) search(binary string, seed int, into *ledger) error {
	dir, err := os.MkdirTemp(filepath.Dir(binary), "")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	cmd := exec.Command(binary, "-test.run="+s.tests, "-test.skip="+*skip)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GORACE=atexit_sleep_ms=0 halt_on_error=1", settings.Out+"="+dir,
		fmt.Sprint(settings.Seed, "=", seed), fmt.Sprint(settings.Soak, "=", *effort))
	output, _ := cmd.CombinedOutput()
	files, err := filepath.Glob(filepath.Join(dir, "*.json"))
	if code := cmd.ProcessState.ExitCode(); err != nil || len(files) == 0 || code != 0 && code != 1 {
		return fmt.Errorf("%s, seed %d: exit code %d and %d reports:\n%s", s.dir, seed, code, len(files), output)
	}
	for _, file := range files {
		r, err := report.Load(file)
		if err != nil {
			return err
		}
		into.add(s.dir, r)
	}
	return nil
}
