//go:build linux

package bench

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract/pooltest"
)

var faulty = flag.Bool("faulty", false, "have TestHarness play faulty code, and so fail")

func faultyWorks() map[string]work {
	fast := limiter(func(r float64, burst int) func(time.Time, int) bool { return xTime(r*1.5, burst) })
	slow := limiter(func(r float64, burst int) func(time.Time, int) bool { return xTime(r/4, burst) })
	resized := func(by int) pooler {
		return func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
			c.Size = max(c.Size+by, 1)
			return referencePool(c, h)
		}
	}
	return map[string]work{
		"fast-limiter": fast.ordinary(), "slow-limiter": slow.ordinary(), "slow-repeat": slow.repeats(),
		"large-pool": resized(1).work(), "small-pool": resized(-1).work(), "late-runner": runnerWork(time.Second),
	}
}

// TestHarness shows that every harness passes correct code.
func TestHarness(t *testing.T) {
	all := map[string]work{}
	for _, w := range works() {
		all[w.name] = w
	}
	if *faulty {
		all = faultyWorks()
	}
	for name, w := range all {
		for _, h := range w.harnesses {
			t.Run(name+"/"+h.name, func(t *testing.T) {
				if n := h.run(t, trial{seed: 1, length: 20}); n.steps == 0 {
					t.Error("no step was played")
				}
			})
		}
	}
}

// Each harness fails a real test, so it is given a process to fail in.
func TestEveryHarnessCatchesFaultyCode(t *testing.T) {
	for name, w := range faultyWorks() {
		for _, h := range w.harnesses {
			t.Run(name+"/"+h.name, func(t *testing.T) {
				run := fmt.Sprintf("-test.run=^TestHarness$/^%s$/^%s$", name, h.name)
				out, err := exec.CommandContext(t.Context(), os.Args[0], run, "-faulty").CombinedOutput()
				if err == nil || !bytes.Contains(out, []byte("violated: ")) {
					t.Errorf("got %v, want a violation:\n%s", err, out)
				}
			})
		}
	}
}
