package shrink

import (
	"iter"
	"slices"

	"github.com/shakedown/shakedown/contract"
)

type steps = []contract.Step

// An edit yields simpler versions of one list of steps.
type edit func(list steps, yield func(steps) bool) bool

// everywhere applies an edit to the top list of s and to each nested one.
func everywhere(s contract.Scenario, e edit) iter.Seq[contract.Scenario] {
	return func(yield func(contract.Scenario) bool) {
		descend(s.Steps, e, func(list steps) bool {
			return !wellFormed(list) || yield(contract.Scenario{Config: s.Config, Steps: list})
		})
	}
}

func descend(list steps, e edit, yield func(steps) bool) bool {
	if !e(list, yield) {
		return false
	}
	for i, group := range list {
		if len(group.Steps) > 0 && !descend(group.Steps, e, func(body steps) bool {
			group.Steps = body
			return yield(splice(list, i, i+1, group))
		}) {
			return false
		}
	}
	return true
}

// wellFormed reports whether no group is empty and every race is of plain steps.
func wellFormed(list steps) bool {
	return !slices.ContainsFunc(list, func(s contract.Step) bool {
		return (s.IsRepeat() || s.IsTogether()) && (len(s.Steps) == 0 || !wellFormed(s.Steps)) ||
			s.IsTogether() && slices.ContainsFunc(s.Steps, func(part contract.Step) bool { return !part.Op.Races })
	})
}

// splice returns a copy of list with the steps from i to j replaced.
func splice(list steps, i, j int, with ...contract.Step) steps {
	return slices.Concat(list[:i], with, list[j:])
}

func equal(a, b steps) bool { return slices.EqualFunc(a, b, contract.Step.Equal) }

// deletions drops runs of steps, the longest first.
func deletions(s contract.Scenario) iter.Seq[contract.Scenario] {
	return everywhere(s, func(list steps, yield func(steps) bool) bool {
		for n := len(list); n > 0; n = min(n-1, (n+1)/2) {
			for end := len(list); end > 0; end -= n {
				if !yield(splice(list, max(0, end-n), end)) {
					return false
				}
			}
		}
		return true
	})
}

// regroupings rewrites repeats and races into fewer steps that do the same, or nearly.
func regroupings(s contract.Scenario) iter.Seq[contract.Scenario] {
	return everywhere(s, func(list steps, yield func(steps) bool) bool {
		for i := range list {
			for _, c := range regroup(list, i) {
				if !yield(c) {
					return false
				}
			}
		}
		return true
	})
}

// regroup returns the rewrites that begin at list[i].
func regroup(list steps, i int) []steps {
	var out []steps
	s := list[i]
	replace := func(n int, with ...contract.Step) { out = append(out, splice(list, i, i+n, with...)) }
	if len(s.Steps) > 0 {
		replace(1, s.Steps...) // play a repeat once, or a race in order
	}
	for j := 1; s.IsTogether() && j < len(s.Steps); j++ { // or a race in another order
		rotated := slices.Concat(s.Steps[j:], s.Steps[:j])
		replace(1, rotated...)
		slices.Reverse(rotated)
		replace(1, rotated...)
	}
	if s.IsRepeat() {
		body, n := s.Steps, len(s.Steps)
		if n == 1 && s.Times == 2 && len(body[0].Steps) == 0 {
			replace(1, body[0], body[0]) // no longer, and easier to read
		}
		if n == 1 && body[0].IsRepeat() {
			replace(1, contract.Repeat(s.Times*body[0].Times, body[0].Steps...))
		}
		// 50 x (a, b, a', b') may be 100 x (a, b), whether or not the halves match.
		for size := 1; size <= n/2; size++ {
			for at := 0; at+size <= n; at++ {
				replace(1, contract.Repeat(s.Times*int64((n+size-1)/size), body[at:at+size]...))
			}
		}
		if rest := list[i+1:]; len(rest) > 0 && rest[0].IsRepeat() {
			replace(2, contract.Repeat(s.Times+rest[0].Times, body...))
			replace(2, contract.Repeat(s.Times+rest[0].Times, rest[0].Steps...))
		}
		// Neighbours may be one more round.
		for size := 1; size <= n; size++ {
			if i+1+size <= len(list) {
				replace(1+size, contract.Repeat(s.Times+1, body...))
			}
			if i >= size {
				out = append(out, splice(list, i-size, i+1, contract.Repeat(s.Times+1, body...)))
			}
		}
	}
	for size := 1; size <= 4 && i+2*size <= len(list); size++ {
		body, times := list[i:i+size], 1
		for i+(times+1)*size <= len(list) && equal(body, list[i+times*size:i+(times+1)*size]) {
			times++
		}
		if size*times > size+1 {
			replace(size*times, contract.Repeat(int64(times), body...))
		}
	}
	if len(s.Op.Fields) > 0 && isAmount(s.Op.Fields[0]) {
		// Two sleeps make one, as do two requests for some tokens.
		if f := s.Op.Fields[0]; i+1 < len(list) && list[i+1].Op == s.Op {
			replace(2, s.Op.With(s.Args.With(f.Clamp(s.Args.Raw(f)+list[i+1].Args.Raw(f)))...))
		}
	}
	if s.IsRepeat() && len(s.Steps) == 1 && len(s.Steps[0].Op.Fields) > 0 && s.Times < 1000 {
		if only, f := s.Steps[0], s.Steps[0].Op.Fields[0]; f.Kind == contract.KindInt {
			replace(1, only.Op.With(only.Args.With(f.Clamp(only.Args.Raw(f)*s.Times))...))
		}
	}
	return out
}

func isAmount(f *contract.Field) bool {
	return f.Kind == contract.KindInt || f.Kind == contract.KindDuration
}

// pairDeletions drops two steps that make sense only together.
func pairDeletions(s contract.Scenario) iter.Seq[contract.Scenario] {
	return everywhere(s, func(list steps, yield func(steps) bool) bool {
		for j := range list {
			for i := range j {
				if !yield(splice(splice(list, j, j+1), i, i+1)) {
					return false
				}
			}
		}
		return true
	})
}

// withRepeat returns s with the count of its nth repeat changed, and the old
// count, which is 0 if there is no such repeat.
func withRepeat(s contract.Scenario, nth int, times int64) (_ contract.Scenario, old int64) {
	s.Steps = mapSteps(s.Steps, func(step contract.Step) contract.Step {
		if step.IsRepeat() {
			nth--
			if nth == -1 {
				old, step.Times = step.Times, times
			}
		}
		return step
	})
	return s, old
}

// mapSteps returns a copy of list with f applied to every step, outermost first.
func mapSteps(list steps, f func(contract.Step) contract.Step) steps {
	out := slices.Clone(list)
	for i := range out {
		out[i] = f(out[i])
		out[i].Steps = mapSteps(out[i].Steps, f)
	}
	return out
}

// fewerRepeats halves each repeat, or takes one off.
func fewerRepeats(s contract.Scenario) iter.Seq[contract.Scenario] {
	return func(yield func(contract.Scenario) bool) {
		for nth := 0; ; nth++ {
			_, times := withRepeat(s, nth, 1)
			if times == 0 {
				return
			}
			for less := times / 2; less > 0; less /= 2 {
				if c, _ := withRepeat(s, nth, times-less); !yield(c) {
					return
				}
			}
		}
	}
}

// shortenRepeats bisects the count of each repeat.
func (k *shrinker) shortenRepeats() {
	for nth := 0; ; nth++ {
		_, times := withRepeat(k.best, nth, 1)
		if times == 0 {
			return
		}
		if k.exact && len(k.best.Steps) == 1 && nth == 0 {
			continue
		}
		bisect(0, times, func(n int64) bool {
			c, old := withRepeat(k.best, nth, n)
			return old > n && k.accept(c)
		})
	}
}

// bisect searches between passes and fails for the least value that still fails.
// It tries fails-1 first, as fails is often the least already.
func bisect(passes, fails int64, stillFails func(int64) bool) {
	for mid := fails - 1; mid > passes; mid = passes + (fails-passes)/2 {
		if stillFails(mid) {
			fails = mid
		} else {
			passes = mid
		}
	}
}
