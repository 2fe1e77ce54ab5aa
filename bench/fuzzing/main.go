// Command fuzzing compares the scenarios that runner check plays in a CPU-second by
// fuzzing with those of the property search, on the reference pool. It needs Linux. In
// the folder bench, with runner on the PATH:
//
//	go run ./fuzzing -budget 10s
//
// The time is that of the tests and all their workers, with their start-up. It leaves out
// the build. Each run of the fuzzer starts with an empty cache. The figures are in docs/figures.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/shakedown/shakedown/report"
)

// goal is the least ratio of the fuzzer's speed to the property search's.
const goal = 0.3

const pool = "github.com/shakedown/shakedown/bench/fuzzing/testdata/pool"

type options struct {
	runner string
	budget time.Duration
	rounds int
}

func main() {
	var o options
	flag.StringVar(&o.runner, "runner", "runner", "the command to measure")
	flag.DurationVar(&o.budget, "budget", 10*time.Second, "the budget of each search")
	flag.IntVar(&o.rounds, "rounds", 5, "how often each search is run, with seeds from 1")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	rounds, err := measure(ctx, o)
	stop()
	if err == nil {
		err = write(os.Stdout, rounds)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "fuzzing:", err)
		os.Exit(1)
	}
}

// A sample is what one search did, and what that cost.
type sample struct {
	scenarios, steps int64
	cpu              time.Duration
}

func (s sample) speed() float64 { return float64(s.scenarios) / s.cpu.Seconds() }

type round struct{ props, fuzz sample }

func (r round) ratio() float64 { return r.fuzz.speed() / r.props.speed() }

// measure has the searches take turns, so that a busy spell slows them alike.
func measure(ctx context.Context, o options) ([]round, error) {
	if o.rounds < 1 || o.budget <= 0 {
		return nil, errors.New("it takes at least one round, and a positive budget")
	}
	rounds := make([]round, o.rounds)
	for i := range rounds {
		var err error
		if rounds[i].props, err = check(ctx, o, "props", i+1); err != nil {
			return nil, err
		}
		if rounds[i].fuzz, err = check(ctx, o, "fuzz", i+1); err != nil {
			return nil, err
		}
	}
	return rounds, nil
}

// check runs runner check with one kind of search.
func check(ctx context.Context, o options, search string, seed int) (sample, error) {
	dir, err := os.MkdirTemp("", "fuzzing-")
	if err != nil {
		return sample{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	cmd := exec.CommandContext(ctx, o.runner, "check", "--only", search, "--seed", strconv.Itoa(seed),
		"--budget", o.budget.String(), "--out", dir, "--fuzz-cache", filepath.Join(dir, "cache"), pool)
	cmd.Env = append(cmd.Environ(), "CPU_LOGS="+dir)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	out, err := cmd.CombinedOutput()
	// A short search may leave an invariant unexercised.
	if err != nil && cmd.ProcessState.ExitCode() != report.ExitUnproven {
		return sample{}, fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return read(dir, cmd.Process.Pid)
}

// read adds up the report in dir, and the CPU logs of the tests that the process runner started.
func read(dir string, runner int) (sample, error) {
	r, err := report.Load(filepath.Join(dir, "report.json"))
	if err != nil {
		return sample{}, err
	}
	var s sample
	for _, t := range r.Targets {
		s.scenarios, s.steps = s.scenarios+t.Scenarios, s.steps+t.Steps
	}
	logs, err := filepath.Glob(filepath.Join(dir, strconv.Itoa(runner)+"-*"))
	if err != nil {
		return sample{}, err
	}
	for _, path := range logs {
		text, err := os.ReadFile(path)
		if err != nil {
			return sample{}, err
		}
		used, err := strconv.ParseInt(string(text), 10, 64)
		if err != nil {
			return sample{}, err
		}
		s.cpu += time.Duration(used)
	}
	if r.Partial || s.scenarios == 0 || s.cpu == 0 {
		return sample{}, errors.New("the search did not finish, played no scenario or logged no CPU time")
	}
	return s, nil
}

// write prints each round, and the median of their ratios. A missed goal is no error.
func write(w io.Writer, rounds []round) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "seed\tsearch\tCPU-seconds\tsteps a scenario\tscenarios a CPU-second\tratio")
	var ratios []float64
	for i, r := range rounds {
		row := func(search string, s sample) string {
			return fmt.Sprintf("%d\t%s\t%.1f\t%d\t%.0f\t", i+1, search, s.cpu.Seconds(), s.steps/s.scenarios, s.speed())
		}
		fmt.Fprintf(table, "%s\n%s%.2f\n", row("props", r.props), row("fuzz", r.fuzz), r.ratio())
		ratios = append(ratios, r.ratio())
	}
	slices.Sort(ratios)
	median, outcome := ratios[len(ratios)/2], "missed"
	if median >= goal {
		outcome = "met"
	}
	fmt.Fprintf(table, "median ratio %.2f, goal %g: %s\n", median, goal, outcome)
	return table.Flush()
}
