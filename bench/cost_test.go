//go:build linux

package bench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/shakedown/shakedown/chaos/fault"
	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/props"
)

var peakOf = flag.String("peak", "", `print the peak memory of a repeat of this many steps, or of a search of the "limiter" or "pool"`)

// TestPeak is run by printMemory in a process of its own, as a peak never falls.
func TestPeak(t *testing.T) {
	switch *peakOf {
	case "":
		t.Skip("set -peak to measure")
	case "limiter":
		judged(t, props.Search(t, limiter(xTime).target(), props.InProcess()))
	case "pool":
		judged(t, props.Search(t, pooltest.Target{Name: "pool", New: referencePool}, props.InProcess()))
	default:
		steps, err := strconv.ParseInt(*peakOf, 10, 64)
		must(t, err)
		if n := judged(t, props.Replay(t, limiter(xTime).target(), repeatOf(steps), props.InProcess())); n.steps < steps {
			t.Fatalf("played %d steps, want %d", n.steps, steps)
		}
	}
	// Getrusage would count the parent's memory too.
	status, err := os.ReadFile("/proc/self/status")
	must(t, err)
	fmt.Printf("%s\n", regexp.MustCompile(`VmHWM:.*`).Find(status))
}

func printMemory(t *testing.T) {
	peak := func(of string) float64 {
		out, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestPeak$", "-peak="+of).CombinedOutput()
		var kB float64
		if _, scanErr := fmt.Sscanf(string(out), "VmHWM: %f", &kB); err != nil || scanErr != nil {
			t.Fatalf("peak of %s: %v, %v\n%s", of, err, scanErr, out)
		}
		return kB * 1024 / 1e6
	}
	short, long := peak("100000"), peak("100000000")
	fmt.Printf("\npeak memory, repeat: %.1f MB for 10^5 steps, %.1f MB for 10^8; within a quarter: %s\n", short, long, outcome(long < 1.25*short))
	for _, target := range []string{"limiter", "pool"} {
		mb := peak(target)
		fmt.Printf("peak memory, search of the %s: %.1f MB; under 100: %s\n", target, mb, outcome(mb < 100))
	}
}

func printPoint(t *testing.T) {
	const calls = 100_000_000
	ctx := t.Context()
	allocs := testing.AllocsPerRun(1000, func() { fault.Point(ctx, "validate") })
	start := cpuTime(t)
	for range calls {
		fault.Point(ctx, "validate")
	}
	ns := float64(cpuTime(t)-start) / calls
	fmt.Printf("fault.Point: %.1f ns, %g allocations; under 5 ns and none: %s\n", ns, allocs, outcome(ns < 5 && allocs == 0))
}
