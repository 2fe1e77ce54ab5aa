package search

import (
	"slices"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
)

// A cause tells one bug from another that breaks the same invariant.
type cause struct {
	// Ops are those of the shrunk scenario, each with the choices and sites that it names.
	Ops []string
	// Race says that it has steps that are played together.
	Race bool
	// Site is the line of a crash, those that started what leaked, or the flaw that was blamed.
	Site string
	// Pauses are the forced switches.
	Pauses []contract.Pause
}

func causeOf(s contract.Scenario, f play.Finding) cause {
	ops := opsOf(nil, s.Steps)
	slices.Sort(ops)
	return cause{slices.Compact(ops), play.Together(s.Steps), f.Site, s.Schedule.Pauses}
}

func opsOf(ops []string, steps []contract.Step) []string {
	for _, step := range steps {
		if step.IsRepeat() || step.IsTogether() {
			ops = opsOf(ops, step.Steps)
			continue
		}
		ops = append(ops, step.Op.Name)
		for _, a := range step.Args {
			if kind := a.Field.Kind; (kind == contract.KindChoice || kind == contract.KindSite) && a.Raw != a.Field.Plain {
				ops = append(ops, step.Op.Name+" "+a.Field.Name+"="+a.String())
			}
		}
	}
	return ops
}

// within reports whether other has all the ops that c needs.
func (c cause) within(other cause) bool {
	return !slices.ContainsFunc(c.Ops, func(op string) bool { return !slices.Contains(other.Ops, op) })
}

// same reports whether a shrunk scenario is likely to show the known bug c.
func (c cause) same(other cause) bool {
	if c.Site != "" || other.Site != "" {
		return c.Site == other.Site
	}
	return (c.Race || !other.Race) && (c.within(other) || other.within(c)) || c.pausesBeside(other)
}

// pausesBeside reports whether both stop a goroutine at one place, give or take the
// lines of a statement or two. Many kinds of step can run into one such window.
func (c cause) pausesBeside(other cause) bool {
	const near = 5
	return slices.ContainsFunc(c.Pauses, func(p contract.Pause) bool {
		return p.Line > 0 && slices.ContainsFunc(other.Pauses, func(q contract.Pause) bool {
			return q.File == p.File && max(p.Line-q.Line, q.Line-p.Line) <= near
		})
	})
}

// known is what a search has learnt of one invariant.
type known struct {
	Causes []cause
	// Closed says that no further failure is looked into, and Open that every one is.
	Closed, Open bool
}

// A novelty is how much a failure, not yet shrunk, may add to what is known.
type novelty int

const (
	explained novelty = iota
	// ifRace is new if it passes with no forced switch, as the causes that it contains are no races.
	ifRace
	unexplained
)

func (k known) novelty(s contract.Scenario, f play.Finding) novelty {
	switch {
	case k.Closed:
		return explained
	case k.Open || len(k.Causes) == 0:
		return unexplained
	}
	seen, n := causeOf(s, f), unexplained
	forced := s.Schedule.Strategy != "" || len(s.Schedule.Pauses) > 0
	for _, c := range k.Causes {
		switch {
		case c.Site != seen.Site:
		case c.Site != "", c.within(seen) && (c.Race || !seen.Race || !forced):
			return explained
		case c.within(seen):
			n = ifRace
		}
	}
	return n
}

// unforced returns s with no forced switch.
func unforced(s contract.Scenario) contract.Scenario {
	s.Schedule = contract.Schedule{Seed: s.Schedule.Seed}
	return s
}

// inTurn returns steps with the parts of each together played one after another. They
// begin with the given one, and go backwards if that is negative.
func inTurn(steps []contract.Step, first int) (out []contract.Step) {
	for _, step := range steps {
		if !step.IsTogether() {
			step.Steps = inTurn(step.Steps, first)
			out = append(out, step)
			continue
		}
		parts := slices.Clone(step.Steps)
		if first < 0 {
			slices.Reverse(parts)
		}
		n := max(first, -first-1) % len(parts)
		out = append(append(out, parts[n:]...), parts[:n]...)
	}
	return out
}
