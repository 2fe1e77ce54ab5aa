// Package shrink makes a failing scenario small: fewer steps, shorter repeats,
// plainer values and a plainer configuration.
package shrink

import (
	"iter"

	"github.com/shakedown/shakedown/contract"
)

// A Verdict is what came of trying a candidate.
type Verdict struct {
	Fails bool
	// Step is how many steps had begun at the failure, or -1 if that is not known
	// or may differ next time.
	Step int64
	// Spent says that there is no budget for further candidates.
	Spent bool
}

// Rules says what may be done to a configuration.
type Rules struct {
	// Pinned says that the configuration must stay as it is.
	Pinned bool
	// Fit returns the valid configuration nearest to the one given.
	Fit func(contract.Args) contract.Args
	// Draw, if set, generates another configuration.
	Draw func() contract.Args
	// Ops lists the kinds of step, the plainest first.
	Ops []*contract.Op
}

type shrinker struct {
	Rules
	best           contract.Scenario
	try            func(contract.Scenario) Verdict
	tried          map[string]bool
	spent, redrawn bool
	// exact says that best was cut at its failure, so its last repeat is minimal.
	exact bool
}

// Scenario returns the smallest scenario it can find that still fails, starting
// from s, which failed once step steps had begun.
func Scenario(s contract.Scenario, step int64, rules Rules, try func(contract.Scenario) Verdict) contract.Scenario {
	k := &shrinker{Rules: rules, best: s, try: try, tried: map[string]bool{s.String(): true}}
	k.cut(step)
	const maxRounds = 20 // the passes do not undo each other, so this is a backstop
	for range maxRounds {
		before := k.best.String()
		k.applyAll(deletions)
		k.applyAll(regroupings)
		k.shortenRepeats()
		k.simplifyValues()
		if k.best.String() == before {
			k.applyAll(k.substitutions)
			k.applyAll(k.jointChanges)
			k.applyAll(k.shorterTimes)
		}
		if k.best.String() == before {
			k.redraw()
		}
		if k.spent || k.best.String() == before {
			break
		}
	}
	if !k.Pinned {
		k.best.Config = k.Fit(k.best.Config) // the same values, in the contract's own form
	}
	return k.best
}

// Candidates yields scenarios that are one change simpler than s.
func Candidates(s contract.Scenario, rules Rules) iter.Seq[contract.Scenario] {
	k := &shrinker{Rules: rules}
	return func(yield func(contract.Scenario) bool) {
		for _, pass := range []pass{deletions, regroupings, fewerRepeats, k.plainerValues} {
			for c := range pass(s) {
				if !yield(c) {
					return
				}
			}
		}
	}
}

// A pass yields candidates that are each simpler than s in some way.
type pass func(s contract.Scenario) iter.Seq[contract.Scenario]

// applyAll applies a pass until none of its candidates fails.
func (k *shrinker) applyAll(candidates pass) {
	for accepted := true; accepted; {
		accepted = false
		for c := range candidates(k.best) {
			accepted = k.accept(c)
			if accepted || k.spent {
				break
			}
		}
	}
}

// accept tries c, and keeps it if it fails.
func (k *shrinker) accept(c contract.Scenario) bool {
	v := k.attempt(c)
	if v.Fails {
		k.best = c
		k.cut(v.Step)
	}
	return v.Fails
}

func (k *shrinker) attempt(c contract.Scenario) Verdict {
	key := c.String()
	if k.spent || k.tried[key] {
		return Verdict{}
	}
	k.tried[key] = true
	v := k.try(c)
	k.spent = v.Spent
	return v
}

// cut drops what comes after the failure. That takes a slow drift straight to the
// period at which it bites, where bisecting would replay it twenty times.
func (k *shrinker) cut(step int64) {
	k.exact = step >= 0 && step <= k.best.Length()
	if k.exact {
		c := contract.Scenario{Config: k.best.Config, Steps: Prefix(k.best.Steps, step)}
		if c.Length() < k.best.Length() {
			k.exact = k.attempt(c).Fails
			if k.exact {
				k.best = c
			}
		}
	}
}

// Prefix returns the steps up to the nth played, and the rest of its round.
func Prefix(steps []contract.Step, n int64) []contract.Step {
	var out []contract.Step
	for _, s := range steps {
		if n <= 0 {
			break
		}
		length := contract.Scenario{Steps: []contract.Step{s}}.Length()
		if s.IsRepeat() && n < length {
			each := length / s.Times
			s.Times = (n + each - 1) / each
			if s.Times == 1 {
				s.Steps = Prefix(s.Steps, n)
			}
		}
		out = append(out, s)
		n -= length
	}
	return out
}
