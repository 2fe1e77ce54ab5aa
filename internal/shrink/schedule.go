package shrink

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/shakedown/shakedown/contract"
)

// Pauses removes from s every run of pauses that the failure does not need. Given
// a candidate, try returns the pauses that it really made, which may be fewer still.
func Pauses(s contract.Schedule, try func(contract.Schedule) (contract.Schedule, Verdict)) contract.Schedule {
	for size := len(s.Pauses); size > 0; size = min(size, len(s.Pauses)+1) / 2 {
		// From the end, since a pause changes what later visits are numbered.
		for end := len(s.Pauses); end > 0; end = min(end-size, len(s.Pauses)) {
			candidate := contract.Schedule{Seed: s.Seed, Pauses: slices.Concat(s.Pauses[:max(0, end-size)], s.Pauses[end:])}
			made, v := try(candidate)
			if v.Fails && made.Strategy == "" && len(made.Pauses) < len(s.Pauses) {
				s = made
			}
			if v.Spent {
				return s
			}
		}
	}
	return s
}

// Reorderings yields s with one step of a race moved to another place in it. They start
// in the order written, so another order may need fewer pauses.
func Reorderings(s contract.Scenario) iter.Seq[contract.Scenario] {
	return everywhere(s, func(list steps, yield func(steps) bool) bool {
		for i, race := range list {
			for from := 0; race.IsTogether() && from < len(race.Steps); from++ {
				for to := range race.Steps {
					moved := splice(splice(race.Steps, from, from+1), to, to, race.Steps[from])
					if to != from-1 && !equal(moved, race.Steps) && !yield(splice(list, i, i+1, contract.Together(moved...))) {
						return false
					}
				}
			}
		}
		return true
	})
}

// Nearby returns a schedule with up to most of the pauses of s, which must have some.
// The pauses are on the same lines, and often at other visits, as the numbers of visits
// change when steps or other pauses are removed.
func Nearby(rng *rand.Rand, s contract.Schedule, most int) contract.Schedule {
	near := contract.Schedule{Seed: s.Seed}
	if rng.IntN(4) == 0 {
		near.Seed = rng.Uint32()
	}
	order := rng.Perm(len(s.Pauses))
	for _, i := range order[:min(len(order), max(1, most-rng.IntN(2)*rng.IntN(most)))] {
		p := s.Pauses[i]
		switch rng.IntN(4) {
		case 0:
			p.Visit = 1 + rng.IntN(p.Visit+1)
		case 1:
			p.Visit = max(1, p.Visit+1-rng.IntN(4))
		}
		near.Pauses = append(near.Pauses, p)
	}
	return near
}
