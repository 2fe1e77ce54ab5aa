package search

import (
	"os"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/play/cause"
	"github.com/shakedown/shakedown/report"
)

const (
	// maxCauses is how many bugs are reported under one invariant, and maxExtraShrinks how many
	// of its failures are shrunk to find them, within maxExtraWork for all invariants.
	maxCauses, maxExtraShrinks, maxExtraWork = 3, 6, 4 * time.Second
	// An accepted bug must not hide another with the same ops, so some failures are
	// shrunk although it explains them.
	acceptedShrinks = 4
)

// A bug is one scenario, and the invariants that it breaks.
type bug struct {
	report.Violation
	scenario contract.Scenario
	// findings are in the order of their happening, and shrunkFor names one of them.
	findings  []play.Finding
	shrunkFor string
	// path is its file, and ours says that this search wrote the file.
	path string
	ours bool
	// accepted is the user's reason for living with it.
	accepted string
	// within, if set, is the bug of which this is another sighting.
	within  *bug
	printed bool
}

func (b *bug) lead() string { return b.findings[0].Invariant }

func (b *bug) finding(invariant string) *play.Finding {
	return (&play.Outcome{Findings: b.findings}).Finding(invariant)
}

func (b *bug) cause(invariant string) cause.Cause { return cause.Of(b.scenario, *b.finding(invariant)) }

// breaking returns the bugs that break the invariant.
func (s *search) breaking(invariant string) []*bug {
	return slices.DeleteFunc(slices.Clone(s.bugs), func(b *bug) bool { return b.finding(invariant) == nil })
}

// fails reports whether b fails the test.
func (s *search) fails(b *bug) bool { return b.accepted == "" && s.plan.Waive[b.lead()] == "" }

// reached reports whether the invariant to search until has a scenario of its own, or a
// hint's trial has found a bug that it did not expect.
func (s *search) reached() bool {
	if s.hintTrial != nil {
		return len(s.unexpectedBugs()) > 0
	}
	return slices.ContainsFunc(s.bugs, func(b *bug) bool { return b.shrunkFor == s.Until && b.accepted == "" })
}

// known returns what has been learnt of each invariant that has failed.
func (s *search) known() map[string]cause.Known {
	all := map[string]cause.Known{}
	for _, inv := range s.plan.Invariants {
		name, k, accepted, failing := inv.Name, cause.Known{}, false, 0
		for _, b := range s.breaking(name) {
			k.Causes = append(k.Causes, b.cause(name))
			accepted = accepted || b.accepted != ""
			if b.accepted == "" {
				failing++
			}
		}
		switch {
		case len(s.unconfirmed[name]) >= maxUnconfirmed:
			k.Closed = true
		case k.Causes == nil, name == s.Until && !accepted:
			continue
		case accepted && failing == 0: // here another cause would change the verdict
			k.Closed, k.Open = s.extraShrinks[name] >= 3*maxExtraShrinks || s.extraWork >= 2*maxExtraWork && s.extraShrinks[name] > 0, s.extraShrinks[name] < acceptedShrinks
		default:
			k.Closed = s.Until != "" || s.hintTrial != nil || s.plan.Waive[name] != "" || failing >= maxCauses || s.extraShrinks[name] >= maxExtraShrinks || s.extraWork >= maxExtraWork
		}
		all[name] = k
	}
	return all
}

// knownBugs returns the bugs from which a failure of the invariant must differ to be reported.
func (s *search) knownBugs(invariant string) []*bug {
	return slices.DeleteFunc(s.breaking(invariant), func(b *bug) bool { return invariant == s.Until && b.accepted == "" })
}

// differsFrom reports whether a shrunk failure has another cause than all the bugs.
func (c *failure) differsFrom(others []*bug) bool {
	name := c.finding.Invariant
	own := cause.Of(c.scenario, c.finding)
	if slices.ContainsFunc(others, func(b *bug) bool { return b.cause(name).Same(own) }) {
		return false
	}
	// One bug can often be reached by either of two ops. It is then about as small both ways, and
	// with no cause to avoid it shrinks into the known scenario.
	alike := slices.DeleteFunc(slices.Clone(others), func(b *bug) bool {
		return own.Site != "" || c.scenario.Length() > 2*b.scenario.Length()+2
	})
	if len(alike) > 0 {
		free := *c
		free.shrinkSteps()
		if slices.ContainsFunc(alike, func(b *bug) bool { return b.cause(name).Same(cause.Of(free.scenario, free.finding)) }) {
			return false
		}
	}
	// A switch that only puts the calls in another order shows no new bug.
	for first := -4; first < 4 && own.Race && len(others) > 0 && own.Site == ""; first++ {
		serial := cause.Unforced(c.scenario)
		serial.Steps = inTurn(serial.Steps, first)
		if c.search.play(serial, c.quick()).Finding(name) != nil {
			return false
		}
	}
	return true
}

// add records a bug, and groups it with the others. A bug that another's scenario shows too
// goes within that other. A bug with the same first invariant and cause as an earlier one goes
// within the earlier.
func (s *search) add(b *bug) {
	alike := func(x, y *bug) bool {
		return x.within == nil && y.within == nil && s.fails(x) == s.fails(y) && x.accepted == y.accepted
	}
	shows := func(large, small *bug) bool {
		f := large.finding(small.lead())
		return f != nil && alike(large, small) && large.lead() != small.lead() &&
			small.cause(small.lead()).Within(cause.Of(large.scenario, *f)) && f.Site == small.findings[0].Site
	}
	for _, other := range s.bugs {
		// A crash or a hang that only this scenario shows is a new bug, however it begins.
		again := alike(other, b) && other.lead() == b.lead() && other.cause(b.lead()).Same(b.cause(b.lead())) &&
			(s.plan.Owns(b.shrunkFor) || other.finding(b.shrunkFor) != nil)
		if again || shows(other, b) {
			b.within = other
		}
	}
	for _, other := range s.bugs {
		if other.printed || !shows(b, other) {
			continue
		}
		// The smaller bug's file is deleted only if the new file guards against all that it did.
		other.within = b
		if other.ours && !slices.ContainsFunc(other.findings, func(f play.Finding) bool { return b.finding(f.Invariant) == nil }) {
			_ = os.Remove(other.path) // one that stays does no harm
			other.path, other.Command = "", ""
		}
	}
	s.bugs = append(s.bugs, b)
}

// top returns the bug under which b is reported.
func (b *bug) top() *bug {
	for b.within != nil {
		b = b.within
	}
	return b
}

// alsoBroken returns what else is reported under b.
func (s *search) alsoBroken(b *bug) (alsoBroken []report.Echo) {
	seen := []string{b.lead()}
	for _, other := range append([]*bug{b}, s.bugs...) {
		for _, f := range other.findings {
			if other.top() == b && !slices.Contains(seen, f.Invariant) {
				seen, alsoBroken = append(seen, f.Invariant), append(alsoBroken, report.Echo{Invariant: f.Invariant, Message: f.Message})
			}
		}
	}
	return alsoBroken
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
