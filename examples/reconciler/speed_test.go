package reconciler

import (
	"flag"
	"runtime"
	"testing"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
)

var speed = flag.Bool("speed", false, "have TestSpeed time a search")

// TestSpeed is a benchmark, and a test only because a search needs a *testing.T. It counts the
// CPU time of the runs with no faults, and not those runs as scenarios.
//
//	GOFLAGS="$(go run ./cmd/runner flags)" go test ./examples/reconciler -run Speed -speed -v
func TestSpeed(t *testing.T) {
	if !*speed {
		t.Skip("it only reports a figure: ask for it with -speed")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	began := sim.CPUTime()
	r := chaos.Search(t, experiment, props.InProcess())
	played := r.Targets[0].Scenarios
	t.Logf("%d scenarios, %d of them in the sweep, %.0f a CPU-second", played, r.Result("service.swept").Checks, float64(played)/(sim.CPUTime()-began).Seconds())
}
