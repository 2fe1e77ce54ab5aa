package search_test

import (
	"errors"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
)

var (
	width = contract.Int("width", 1, 1, 1000)
	wait  = contract.Duration("wait", 0, 0, time.Hour)
	ratio = contract.Float("ratio", 0, -10, 10)
)

// picky is a toy that takes some configurations only, and breaks toy.first with some.
func picky(takes, breaks func(contract.Args) bool) *contract.Spec {
	spec := toy(func(r contract.Run, _ int) { failIf(r, first, breaks(r.Config())) })
	spec.Config = []*contract.Field{width.Field, wait.Field, ratio.Field}
	spec.DrawConfig = func(g *contract.Gen) contract.Args {
		return contract.Args{width.Is(1 + g.IntN(1000)), wait.Is(contract.OneOf(g, 0, g.Interval())), ratio.Is(20*g.Float64() - 10)}
	}
	play := spec.Play
	spec.Play = func(r contract.Run) {
		if !takes(r.Config()) {
			r.Refuse(errors.New("not that"))
			return
		}
		play(r)
	}
	return spec
}

func never(contract.Args) bool { return false }

func TestASearchLearnsWhatIsRefused(t *testing.T) {
	for name, takes := range map[string]func(contract.Args) bool{
		"a field must be plain": func(c contract.Args) bool { return wait.In(c) == 0 },
		"a range of floats":     func(c contract.Args) bool { return ratio.In(c) > -1 && ratio.In(c) < 3 },
		"three fields":          func(c contract.Args) bool { return wait.In(c) == 0 && width.In(c) <= 600 && ratio.In(c) < 2 },
	} {
		t.Run(name, func(t *testing.T) {
			got := props.Search(t, picky(takes, never), props.Effort(0.3), props.InProcess()).Targets[0]
			// Unlearnt it is at least half. A few are still tried.
			if share := float64(got.Refused) / float64(got.Refused+got.Scenarios); share > 0.25 || share < 0.03 {
				t.Errorf("%d scenarios were refused and %d played, want from 3%% to 25%% refused", got.Refused, got.Scenarios)
			}
		})
	}
}

// The survey is too small to meet the one width above 100 that the target takes.
func TestWhatIsTakenAmongRefusalsIsSearchedInFull(t *testing.T) {
	thorough.Only(t)
	if sim.Slowdown > 1 {
		t.Skip("under the race detector a search draws too few scenarios to meet so rare a value")
	}
	island := func(c contract.Args) bool { return width.In(c) == 777 }
	takes := func(c contract.Args) bool { return width.In(c) <= 100 || island(c) }
	var counts [2]int64
	for i := range counts {
		spec := picky(takes, never)
		play := spec.Play
		spec.Play = func(r contract.Run) {
			play(r)
			if island(r.Config()) {
				r.Pass(second)
			}
		}
		r := props.Search(t, spec, props.Effort(0.3))
		counts[i] = r.Result("toy.second").Checks
		// Blind draws alone would make it one in 1,000. Once one has met it, it is one in 101.
		if played := r.Targets[0].Scenarios; counts[i] < played/500 {
			t.Errorf("%d of %d scenarios had the width 777, want over one in 500", counts[i], played)
		}
	}
	if counts[0] != counts[1] {
		t.Errorf("one seed drew it %d times and then %d", counts[0], counts[1])
	}
	if got := props.Search(t, picky(takes, island), props.Until("toy.first")).Result("toy.first"); got.Verdict != contract.Violated {
		t.Errorf("got %v, want the bug at that width found", got)
	}
}
