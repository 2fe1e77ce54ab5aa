package search

import (
	"cmp"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/internal/text/human"
)

// maxSpinners is how many spinning goroutines the test's own process puts up with.
const maxSpinners = 2

// unjudged is what a search has seen and could not judge.
type unjudged struct {
	// doubt says why nothing can be called held.
	doubt string
	// cannotJudge says that a premise is broken, or that the contract cannot judge the target.
	cannotJudge bool
	// testEnded says what the adapter has done to the test, as in a [play.TestEnded].
	testEnded string
	// discarded counts the scenarios that stalled, and why is what stopped the first.
	discarded int64
	why       string
	timeLost  time.Duration
	// hasStalled says that skimming would mean playing many scenarios twice.
	hasStalled bool
	spinners   int
	// unconfirmed describes, by invariant, the failures that did not happen again.
	unconfirmed map[string][]string
}

// doubtFailure notes a failure that did not happen again in a fresh process.
func (s *search) doubtFailure(c *failure) {
	why := fmt.Sprintf("it was seen to break, but not again in a fresh process: %s\nwith %v", c.finding.Message, c.scenario)
	if c.needsEarlierPlay {
		why += "\nit breaks when it is played again in one process, so some state may outlive a scenario: reset that as the target is built"
	}
	s.unconfirmed[c.finding.Invariant] = append(s.unconfirmed[c.finding.Invariant], why)
}

// stallCost is the real time lost, so that a target which keeps stalling is soon given up.
func stallCost(stall *sim.Stall) time.Duration {
	if stall == nil {
		return 0
	}
	return stall.Lost
}

// count tallies an outcome. A scenario that stalled adds no checks.
func (s *search) count(out *play.Outcome) {
	if out.Finding(play.TestEnded) != nil {
		return
	}
	if out.Doubt != "" {
		s.doubt, s.cannotJudge = out.Doubt, true
	}
	for invariant, why := range out.Unconfirmed {
		if s.unconfirmed[invariant] == nil {
			s.unconfirmed[invariant] = []string{why}
		}
	}
	if out.Stall == nil {
		s.tally.Add(s.plan, out)
		return
	}
	s.tally.Work += out.Work + stallCost(out.Stall)
	s.timeLost += stallCost(out.Stall)
	s.discarded++
	s.why = cmp.Or(s.why, out.Stall.Why)
}

// doubtOf says why an invariant that was not found broken cannot be called held, if so.
func (s *search) doubtOf(inv *contract.Invariant) string {
	// A scenario that was lost may have been a hang or a crash, whatever else is known.
	hang := inv == s.plan.NoDeadlock || inv == s.plan.NoSpin || inv == s.plan.NoCrash
	switch {
	case s.doubt != "":
		return s.doubt
	case s.unconfirmed[inv.Name] != nil:
		return s.unconfirmed[inv.Name][0]
	case s.discarded > s.tally.Scenarios, s.discarded > 0 && (hang || s.tally.Work < 2*s.timeLost):
		return fmt.Sprintf("%s of %s scenarios could not be followed to their end: %s",
			human.Count(s.discarded), human.Count(s.discarded+s.tally.Scenarios), s.why)
	}
	return ""
}
