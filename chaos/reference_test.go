package chaos_test

import (
	"flag"
	"fmt"
	"net/http"
	"runtime"
	"testing"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/reference/service"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
)

var speed = flag.Int("speed", 0, "have TestReferenceSpeed time this many replays")

func TestReference(t *testing.T) {
	t.Parallel()
	chaos.Check(t, service.Experiment(), props.Effort(thorough.Share(0.15)))
}

func TestTheReferencesOwnInvariantsPassOnlyAZero(t *testing.T) {
	for metrics, holds := range map[string]bool{
		"fission_executor_active_requests 0\nfission_executor_pool_panics_total 0\n":     true,
		"fission_executor_active_requests 1\nfission_executor_pool_panics_total 1\n":     false,
		"fission_executor_active_requests_2 0\nfission_executor_pool_panics_total_2 0\n": false,
	} {
		network := kube.NewNetwork()
		stop := network.Serve("service", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, metrics) }))
		env := &chaos.Env{HTTP: &http.Client{Transport: network}, URL: "http://service"}
		for _, inv := range service.Experiment().Invariants {
			if err := inv.Check(t.Context(), env); (err == nil) != holds {
				t.Errorf("%s, given %q: got %v, want it to hold: %v", inv.Name, metrics, err, holds)
			}
		}
		stop()
	}
}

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
