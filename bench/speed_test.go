//go:build linux

package bench

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"text/tabwriter"
	"time"
)

var speed = flag.Duration("speed", 0, "measure each harness for this long in each round")

const rounds = 9

// A work is one job done in several ways, Shakedown's first.
type work struct {
	name      string
	harnesses []harness
}

// A harness plays some scenarios, and fails its test if a check does.
type harness struct {
	name string
	goal float64 // the least ratio of Shakedown's speed to this one's, or 0
	run  func(*testing.T, trial) tally
}

type trial struct {
	seed   int64
	length int           // of a peer's scenarios
	budget time.Duration // of a search, or 0 for a little work
}

type tally struct{ steps, scenarios int64 }

func works() []work {
	return []work{limiter(xTime).ordinary(), limiter(xTime).repeats(), pooler(referencePool).work(), runnerWork(0)}
}

// cpuTime covers the whole process, so garbage collection counts.
func cpuTime(t *testing.T) time.Duration {
	var usage syscall.Rusage
	must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// measure returns steps a CPU-second, and the mean length of a scenario.
func (h harness) measure(t *testing.T, in trial) (perSecond float64, length int) {
	runtime.GC()
	var sum tally
	start := cpuTime(t)
	for cpuTime(t)-start < in.budget {
		in.seed++
		n := h.run(t, in)
		sum.steps, sum.scenarios = sum.steps+n.steps, sum.scenarios+n.scenarios
	}
	return float64(sum.steps) / (cpuTime(t) - start).Seconds(), int(sum.steps / sum.scenarios)
}

// compare has the harnesses take turns, so that a busy spell slows them alike.
// The peers play scenarios as long as Shakedown's were.
func (w work) compare(t *testing.T, table *tabwriter.Writer) {
	speeds, lengths := make([][]float64, len(w.harnesses)), make([]int, len(w.harnesses))
	lengths[0] = 30 // if -run leaves Shakedown out
	for round := range int64(rounds) {
		for i, h := range w.harnesses {
			t.Run(h.name, func(t *testing.T) {
				perSecond, length := h.measure(t, trial{seed: round << 16, length: lengths[0], budget: *speed})
				speeds[i], lengths[i] = append(speeds[i], perSecond), length
			})
		}
	}
	for i, h := range w.harnesses {
		if len(speeds[i]) < rounds {
			continue
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%.0f\t%.0f to %.0f\t", w.name, h.name, lengths[i], median(speeds[i])/1e3, slices.Min(speeds[i])/1e3, slices.Max(speeds[i])/1e3)
		if i > 0 && len(speeds[0]) == rounds {
			var ratios []float64
			for round, speed := range speeds[i] {
				ratios = append(ratios, speeds[0][round]/speed)
			}
			ratio := median(ratios)
			fmt.Fprintf(table, "%.2f\t", ratio)
			if h.goal > 0 {
				fmt.Fprintf(table, "%g: %s", h.goal, outcome(ratio >= h.goal))
			}
		} else {
			fmt.Fprint(table, "\t")
		}
		fmt.Fprintln(table)
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func outcome(met bool) string {
	if met {
		return "met"
	}
	return "missed"
}

// TestSpeed prints the figures. A missed goal does not fail it.
func TestSpeed(t *testing.T) {
	if *speed <= 0 {
		t.Skip("set -speed to measure")
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "work\tharness\tsteps a scenario\t1000 steps a CPU-second\trange\tShakedown's ratio\tgoal")
	for _, w := range works() {
		t.Run(w.name, func(t *testing.T) { w.compare(t, table) })
	}
	must(t, table.Flush())
	t.Run("memory", printMemory)
	t.Run("point", printPoint)
}
