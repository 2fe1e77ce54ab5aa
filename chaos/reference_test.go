package chaos_test

import (
	"flag"
	"runtime"
	"testing"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/reference/service"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
)

var speed = flag.Int("speed", 0, "have TestReferenceSpeed time this many replays")

func TestReference(t *testing.T) { chaos.Check(t, service.Experiment()) }

// TestReferenceSpeed is a benchmark, and a test only because synctest needs a
// *testing.T.
//
//	go test ./chaos -run ReferenceSpeed -speed 25 -v
func TestReferenceSpeed(t *testing.T) {
	if *speed <= 0 {
		t.Skip("it only reports a figure: ask for it with -speed 25")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	fifty := corpus.Scenario{Steps: []corpus.Step{{Do: "repeat", Times: 50, Steps: []corpus.Step{{Do: "work"}}}}}
	began, played := sim.CPUTime(), int64(0)
	for range *speed {
		target := chaos.Replay(t, service.Experiment(), fifty, props.InProcess()).Targets[0]
		if target.Error != "" {
			t.Fatal(target.Error)
		}
		played += target.Scenarios // a replay plays its scenario more than once
	}
	t.Logf("%d scenarios of 50 requests, %.1f a CPU-second", played, float64(played)/(sim.CPUTime()-began).Seconds())
}
