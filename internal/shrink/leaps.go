package shrink

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// The passes here get a scenario out of a local minimum. They have many
// candidates, so they are for scenarios that are small already.

func small(s contract.Scenario) bool { return s.Size() <= 24 && s.Length() <= 2000 }

// substitutions moves a setting from a step into the configuration, or does a
// step with a plainer kind of step.
func (k *shrinker) substitutions(s contract.Scenario) iter.Seq[contract.Scenario] {
	return func(yield func(contract.Scenario) bool) {
		if !small(s) {
			return
		}
		var setting contract.Args
		for c := range everywhere(s, func(list steps, yield func(steps) bool) bool {
			for i, step := range list {
				setting = step.Args
				if !k.Pinned && !yield(splice(list, i, i+1)) {
					return false
				}
			}
			return true
		}) {
			for _, a := range setting {
				c.Config = s.Config.With(a)
				if len(c.Config) == len(s.Config) && k.Fit(c.Config).Equal(c.Config) && !yield(c) {
					return
				}
			}
		}
		everywhere(s, func(list steps, yield func(steps) bool) bool {
			for i, step := range list {
				for _, op := range k.Ops[:max(0, slices.Index(k.Ops, step.Op))] {
					args := slices.DeleteFunc(slices.Clone(step.Args), func(a contract.Arg) bool { return !slices.Contains(op.Fields, a.Field) })
					if !yield(splice(list, i, i+1, op.With(args...))) {
						return false
					}
				}
			}
			return true
		})(yield)
	}
}

// jointChanges makes two changes at once, where neither fails alone: a smaller
// pool needs one acquire less.
func (k *shrinker) jointChanges(s contract.Scenario) iter.Seq[contract.Scenario] {
	return func(yield func(contract.Scenario) bool) {
		if !small(s) {
			return
		}
		for c := range pairDeletions(s) {
			if !yield(c) {
				return
			}
		}
		for _, old := range k.args(s) {
			if old.Field.Kind != contract.KindInt || old.Raw <= old.Field.Plain {
				continue
			}
			for _, keep := range []int64{old.Field.Plain, old.Field.Plain + 1, old.Raw / 2, old.Raw - 1} {
				// Counts that are about as large as old are lowered by the same amount.
				lowered, ok := k.change(s, func(_ int, a contract.Arg) int64 {
					if a.Field.Kind == contract.KindInt && a.Raw >= old.Raw-1 && a.Raw > a.Field.Plain {
						return max(a.Raw-(old.Raw-keep), a.Field.Plain)
					}
					return a.Raw
				})
				alone, aloneOK := k.change(s, func(_ int, a contract.Arg) int64 {
					if a == old {
						return keep
					}
					return a.Raw
				})
				if keep >= old.Raw || !aloneOK {
					continue
				}
				if ok && !yield(lowered) {
					return
				}
				for _, also := range []pass{deletions, fewerRepeats} {
					for c := range also(alone) {
						if !yield(c) {
							return
						}
					}
				}
			}
		}
	}
}

// shorterTimes shortens a configured duration together with the durations that were
// drawn near it. They shrink by the same amount, or else by the same factor.
func (k *shrinker) shorterTimes(s contract.Scenario) iter.Seq[contract.Scenario] {
	return func(yield func(contract.Scenario) bool) {
		if !small(s) || k.Pinned {
			return
		}
		for _, old := range s.Config {
			if !isDuration(old) {
				continue
			}
			for _, raw := range append(plainer(old), int64(2*time.Second)) {
				shift := func(d int64) int64 { return d - (old.Raw - raw) }
				scale := func(d int64) int64 { return int64(math.Round(float64(d) / float64(old.Raw) * float64(raw))) }
				for _, move := range []func(int64) int64{shift, scale} {
					c, ok := k.change(s, func(_ int, a contract.Arg) int64 {
						if isDuration(a) && a.Raw > old.Raw/100 && move(a.Raw) > 0 {
							return move(a.Raw)
						}
						return a.Raw
					})
					if ok && !c.Config.Equal(s.Config) && !yield(c) {
						return
					}
				}
			}
		}
	}
}

// redraw tries other floats from the generator: first any float that still fails with
// all the whole numbers plain, and then any plainer float. Floats that round badly are
// scattered, so small changes do not lead from an odd one to one that people use.
func (k *shrinker) redraw() {
	const draws, most, maxLength = 2000, 300, 20
	if k.Pinned || k.Draw == nil || k.redrawn || k.best.Length() > maxLength {
		return
	}
	k.redrawn = true
	for _, old := range k.best.Config {
		if !old.Field.IsFloat() || old.Raw == old.Field.Plain {
			continue
		}
		others := make([]contract.Arg, draws)
		for i := range others {
			others[i] = contract.Arg{Field: old.Field, Raw: k.Draw().Raw(old.Field)}
		}
		slices.SortFunc(others, compare)
		others = slices.Compact(others)
		others = others[:min(len(others), most)]
		try := func(s contract.Scenario, a contract.Arg) bool {
			s.Config = s.Config.With(a)
			return k.Fit(s.Config).Equal(s.Config) && k.accept(s)
		}
		plain, ok := k.change(k.best, func(_ int, a contract.Arg) int64 {
			if a.Field.Kind == contract.KindInt {
				return a.Field.Plain
			}
			return a.Raw
		})
		if ok && !plain.Config.Equal(k.best.Config) && slices.ContainsFunc(others, func(a contract.Arg) bool { return try(plain, a) }) {
			return
		}
		if slices.ContainsFunc(others, func(a contract.Arg) bool { return compare(a, old) < 0 && try(k.best, a) }) {
			return
		}
	}
}
