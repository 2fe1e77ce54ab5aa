// Package cause tells one bug from another that breaks the same invariant, and says whether
// a new failure is worth shrinking.
package cause

import (
	"slices"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
)

// A Cause is what a failing scenario needs in order to fail.
type Cause struct {
	// Ops are those of the shrunk scenario, each with the choices and sites that it names.
	Ops []string
	// Race says that it has steps that are played together.
	Race bool
	// Site is the line of a crash, those that started what leaked, or the flaw that was blamed.
	Site string
	// Pauses are the forced switches.
	Pauses []contract.Pause
}

// Of returns the cause of a finding in the scenario.
func Of(s contract.Scenario, f play.Finding) Cause {
	ops := opsOf(nil, s.Steps)
	slices.Sort(ops)
	return Cause{slices.Compact(ops), play.Together(s.Steps), f.Site, s.Schedule.Pauses}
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

// Within reports whether other has all the ops that c needs.
func (c Cause) Within(other Cause) bool {
	return !slices.ContainsFunc(c.Ops, func(op string) bool { return !slices.Contains(other.Ops, op) })
}

// Same reports whether a shrunk scenario is likely to show the known bug c.
func (c Cause) Same(other Cause) bool {
	if c.Site != "" || other.Site != "" {
		return c.Site == other.Site
	}
	return (c.Race || !other.Race) && (c.Within(other) || other.Within(c)) || c.pausesBeside(other)
}

// pausesBeside reports whether both stop a goroutine at one place, give or take the
// lines of a statement or two. Many kinds of step can run into one such window.
func (c Cause) pausesBeside(other Cause) bool {
	const near = 5
	return slices.ContainsFunc(c.Pauses, func(p contract.Pause) bool {
		return p.Line > 0 && slices.ContainsFunc(other.Pauses, func(q contract.Pause) bool {
			return q.File == p.File && max(p.Line-q.Line, q.Line-p.Line) <= near
		})
	})
}

// Known is what a search has learnt of one invariant.
type Known struct {
	Causes []Cause
	// Closed says that no further failure is looked into, and Open that every one is.
	Closed, Open bool
}

// A Novelty is how much a failure, not yet shrunk, may add to what is known.
type Novelty int

// The novelties, the least first.
const (
	Explained Novelty = iota
	// IfRace is new if it passes with no forced switch, as the causes that it contains are no races.
	IfRace
	Unexplained
)

// Novelty judges a finding in a scenario that has not been shrunk.
func (k Known) Novelty(s contract.Scenario, f play.Finding) Novelty {
	switch {
	case k.Closed:
		return Explained
	case k.Open || len(k.Causes) == 0:
		return Unexplained
	}
	seen, n := Of(s, f), Unexplained
	forced := s.Schedule.Strategy != "" || len(s.Schedule.Pauses) > 0
	for _, c := range k.Causes {
		switch {
		case c.Site != seen.Site:
		case c.Site != "", c.Within(seen) && (c.Race || !seen.Race || !forced):
			return Explained
		case c.Within(seen):
			n = IfRace
		}
	}
	return n
}

// Unforced returns s with no forced switch.
func Unforced(s contract.Scenario) contract.Scenario {
	s.Schedule = contract.Schedule{Seed: s.Schedule.Seed}
	return s
}
