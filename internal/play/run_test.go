package play_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
)

func TestEverySiteThatIsSeenIsKeptOnce(t *testing.T) {
	sites := make([]string, 2000)
	for i := range sites {
		sites[i] = fmt.Sprintf("site %04d", i)
	}
	plan := toy(t)
	plan.Play = func(r contract.Run) {
		for i := range sites {
			r.Saw(sites[len(sites)-1-i])
			r.Saw(sites[i])
		}
	}
	oneStep := contract.Scenario{Steps: []contract.Step{opSkip.With()}}
	for _, c := range []struct {
		name     string
		scenario contract.Scenario
		sweeping bool
		want     []string
	}{
		{"no steps", contract.Scenario{}, false, sites},
		{"in the sweep", oneStep, true, sites},
		{"in the search", oneStep, false, nil},
	} {
		out := plan.Run(t, c.scenario, play.Options{Sweeping: c.sweeping})
		if diff := cmp.Diff(c.want, out.Seen); diff != "" {
			t.Errorf("%s: sites (-want +got):\n%s", c.name, diff)
		}
	}
}
