package engine

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/shrink"
	"github.com/shakedown/shakedown/internal/sim"
)

// How much CPU time without progress is taken for a spin.
const (
	usualPatience = 120 * time.Millisecond
	// longPatience tells a spin from a call that is merely slow.
	longPatience = time.Second
	// shortPatience is for when that is settled, and a mistake costs one scenario.
	shortPatience = 12 * time.Millisecond
)

// Estimates of the CPU time lost to trouble.
const (
	freezeCost  = 10 * time.Millisecond
	jamCost     = 2 * time.Millisecond
	confirmCost = 100 * time.Millisecond
)

const (
	// maxSpinners is how many spinning goroutines the test's own process puts up with.
	maxSpinners = 2
	// maxConfirmations bounds the replays on the real clock, which are slow.
	maxConfirmations = 8
	// One of those sleeps for realSpan. If it waits longer than usualLag for a core
	// and shows nothing, it is made up to slowReplays times more, at a tenth of the speed.
	realSpan, usualLag, slowReplays = 700 * time.Millisecond, 10 * time.Millisecond, 2
)

// stalls is what a search has learnt about the ways its target stops virtual time.
type stalls struct {
	clock    sim.Clock
	patience time.Duration
	// wary says that a scenario has stalled, so that skimming would mean playing many twice.
	wary bool
	// count counts stalls by where they happen. endless holds the places that spin
	// for good in virtual time, and fatal those confirmed on the real clock.
	count          map[string]int
	endless, fatal map[string]bool

	freezes, confirmations, spinners int
	discarded                        int64
	// jam is where a discarded scenario waited for a mutex, and excused says that
	// such a wait has been seen to happen on the real clock and do no harm.
	jam       string
	excused   bool
	lastWhere string
}

func stallCost(stall *sim.Stall, opts play.Options) time.Duration {
	switch {
	case stall == nil:
		return 0
	case stall.Spin:
		return opts.Patience
	case opts.Clock == sim.Fast:
		return freezeCost
	}
	return jamCost
}

// thaw gives a stalled scenario a second chance on the careful clock, and adapts
// the search to what that shows. It updates opts to those of the outcome.
func (s *search) thaw(scenario contract.Scenario, out *play.Outcome, opts *play.Options) *play.Outcome {
	stall := out.Stall
	s.tally.Work += stallCost(stall, *opts)
	switch {
	case stall == nil:
		return out
	case out.Skimmed:
		s.wary, opts.Skim = true, false
		return s.thaw(scenario, s.play(scenario, *opts), opts)
	case stall.Spin && s.endless[stall.Where], !stall.Spin && (opts.Clock == sim.Careful || s.fatal[stall.Where]):
		return out
	case stall.Spin:
		opts.Patience = longPatience
	default:
		// Once freezing takes a good part of the search, the slower clock is cheaper.
		if s.freezes++; s.freezes >= 3 && time.Duration(s.freezes)*freezeCost > s.tally.Work/4 {
			s.clock = sim.Careful
		}
	}
	opts.Clock, opts.Skim = sim.Careful, false
	out = s.play(scenario, *opts)
	if stall.Spin && out.Stall == nil {
		s.clock, s.patience = sim.Careful, longPatience
	} else if stall.Spin && out.Stall.Spin {
		s.endless[stall.Where], s.endless[out.Stall.Where] = true, true
		s.patience = shortPatience
	}
	return out
}

// convictable returns the stall, shrunk, if it is confirmed as a new violation.
// Otherwise it discards the scenario.
func (s *search) convictable(scenario contract.Scenario, out *play.Outcome) *suspect {
	s.tally.Work += out.Work
	where := out.Stall.Where
	s.count[where]++
	// The same place may be harmless in one scenario and fatal in another, so it
	// is tried again at its 4th, 16th and 64th time.
	due := s.count[where] == 1 || s.count[where] == 4 || s.count[where] == 16 || s.count[where] == 64
	if due && s.confirmations < maxConfirmations && s.found[s.plan.Stalled(out.Stall).Name] == nil {
		s.confirmations++
		s.tally.Work += confirmCost
		c := s.stalled(scenario, out)
		if c.shrink(); c.confirm() {
			s.fatal[where] = true
			s.tally.Add(s.plan, &play.Outcome{Findings: []play.Finding{c.finding}})
			return c
		}
	}
	s.discard(out.Stall)
	return nil
}

func (s *search) discard(stall *sim.Stall) {
	s.discarded++
	if s.lastWhere = stall.Where; !stall.Spin && stall.Where != "" {
		s.jam = stall.Where
	}
}

// unexplainedJam says why a deadlock can be neither shown nor ruled out.
func (s *search) unexplainedJam() string {
	if s.jam == "" || s.excused {
		return ""
	}
	return "a wait in " + s.jam + " stopped virtual time, and the short replay on the real clock did not get that far; it may be a deadlock"
}

func (s *search) stalled(scenario contract.Scenario, out *play.Outcome) *suspect {
	return &suspect{
		search: s, scenario: scenario, stall: out.Stall, clock: sim.Careful, cost: out.Work,
		finding: play.Finding{Invariant: s.plan.Stalled(out.Stall).Name, Step: out.Steps},
	}
}

// confirm reports whether the stall happens, and lasts, on the real clock.
func (c *suspect) confirm() bool {
	scenario := contract.Scenario{Config: c.scenario.Config, Steps: shrink.Prefix(c.scenario.Steps, c.finding.Step)}
	within := func(span time.Duration) *play.Outcome {
		quick := shrink.Hasten(shrink.Explicit(scenario, c.plan.Config), span*6/7)
		quick.Config = c.plan.Fitted(quick.Config)
		return c.play(quick, play.Options{Clock: sim.Real, Span: span})
	}
	out := within(realSpan)
	// On a busy machine the calls may not have met, so they get more time to.
	for n := 0; n < slowReplays && out.Stall == nil && !c.stall.Spin && !out.Contended && out.Lag > usualLag; n++ {
		out = within(10 * realSpan)
	}
	// A spin may hang on the very values, and proves itself with no waiting.
	if out.Refusal != "" || out.Stall == nil && c.stall.Spin {
		out = c.play(scenario, play.Options{Clock: sim.Real, Span: realSpan})
	}
	if out.Stall == nil {
		c.excused = c.excused || out.Contended
		return false
	}
	c.finding.Invariant, c.finding.Stacks = c.plan.Stalled(out.Stall).Name, out.Stall.Stacks
	c.finding.Message = "it is blocked for good, on the real clock too"
	if out.Stall.Spin {
		c.finding.Message = "it burns CPU and gets nowhere, on the real clock too"
	}
	return true
}

// tooManyLost says why so few scenarios could be judged that nothing is known.
func (s *search) tooManyLost() string {
	if s.discarded <= s.tally.Scenarios {
		return ""
	}
	where := "waiting for something outside virtual time"
	if s.lastWhere != "" {
		where = "in " + s.lastWhere
	}
	return fmt.Sprintf("%d of %d scenarios stopped virtual time (%s) and were discarded; "+
		"a mutex held across a sleep does that, as does a busy wait or real I/O",
		s.discarded, s.discarded+s.tally.Scenarios, where)
}
