package props

import (
	mathrand "math/rand"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/leanovate/gopter"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/search"
	"github.com/shakedown/shakedown/internal/shrink"
	"github.com/shakedown/shakedown/internal/worker"
)

// Gen returns the generator that [Check] draws from, for properties of your own.
// Its values are of type [contract.Scenario], grow with gopter's size, and shrink.
// To play one, pass it through corpus.Encode to [Replay].
//
// Gen builds the target a few times, in this process, to learn what it offers.
func Gen(t *testing.T, target contract.Target) gopter.Gen {
	t.Helper()
	return scenarios(search.Probe(t, target))
}

func scenarios(plan *play.Plan, traits play.Traits) gopter.Gen {
	rules := shrink.Rules{Pinned: len(plan.Pinned) > 0, Fit: plan.Fitted}
	shrinker := func(value any) gopter.Shrink {
		candidates := slices.Collect(shrink.Candidates(value.(contract.Scenario), rules))
		return func() (any, bool) {
			if len(candidates) == 0 {
				return nil, false
			}
			next := candidates[0]
			candidates = candidates[1:]
			return next, true
		}
	}
	return func(params *gopter.GenParameters) *gopter.GenResult {
		rng := rand.New(rand.NewPCG(params.Rng.Uint64(), params.Rng.Uint64()))
		return gopter.NewGenResult(plan.Draw(rng, int64(params.MaxSize), traits), shrinker)
	}
}

// byNumber draws each scenario from gopter's generator with a seed of its own, so that any
// one can be drawn again alone.
func byNumber(plan *play.Plan, d worker.Draw, try func(contract.Scenario) bool) {
	gen, params := scenarios(plan, d.Traits), &gopter.GenParameters{Rng: mathrand.New(&source{})}
	for n := d.From; ; n++ {
		params.Rng.Seed(int64(rand.NewPCG(uint64(d.Seed), uint64(n)).Uint64()))
		params.MaxSize = int(n)
		if !try(gen(params).Result.(contract.Scenario)) {
			return
		}
	}
}

// source is a math/rand source that is cheap to seed: the standard one takes
// longer to seed than a scenario takes to play.
type source struct{ rand.PCG }

func (s *source) Seed(seed int64) { s.PCG.Seed(uint64(seed), uint64(seed)*0x9e3779b97f4a7c15) }
func (s *source) Int63() int64    { return int64(s.Uint64() >> 1) }
