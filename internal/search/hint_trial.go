package search

import (
	"math/rand/v2"
	"slices"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/worker"
)

// A hintTrial says what a search is to try. It ends at the first bug that breaks more than
// the expected invariants.
type hintTrial struct {
	// lines are added to the target.
	lines    play.Lines
	expected []string
}

// trial returns a search of the target with the lines, which plays where this one does and
// neither saves nor prints. It is nil if they make no valid target.
func (h *hinter) trial(lines play.Lines) *search {
	d, err := h.search.target.With(lines)
	if err != nil {
		return nil
	}
	o := h.search.Options
	if o.Budget > 0 {
		o.Effort, o.Budget = min(1, max(o.Budget/4, leastHintWork/4).Seconds()/defaultWork.Seconds()), 0
	}
	trial := newSearch(h.search.t, d, o)
	trial.player, trial.hintTrial = h.search.player, &hintTrial{lines, h.stays}
	return trial
}

// searchWith does what the user's next run will, once the lines are pasted: it replays
// what is known to fail, and searches from the same seed. It ends at the first unexpected bug.
func (h *hinter) searchWith(lines play.Lines) *search {
	trial := h.trial(lines)
	known := slices.DeleteFunc(slices.Clone(h.search.bugs), func(b *bug) bool { return b.accepted == "" })
	for _, w := range h.witnesses {
		if slices.ContainsFunc(w.findings, func(f play.Finding) bool { return slices.Contains(h.stays, f.Invariant) }) {
			known = append(known, &w.bug)
		}
	}
	for _, b := range known {
		// The trial's contract may have ops of its own by the same names.
		scenario, err := nearest(trial.plan, b.Scenario)
		if err != nil {
			trial.fail(err)
			break
		}
		for _, again := range trial.replay(b.shrunkFor, scenario) {
			if again.finding(b.lead()) != nil {
				again.accepted = b.accepted
			}
			trial.add(again)
		}
	}
	trial.run(trial.t, nil, trial.draws)
	h.spent += trial.tally.Work + trial.replayed + roundTrip
	if trial.spinners > 0 {
		h.spent = h.limit
	}
	return trial
}

// unexpectedBugs returns the bugs of a trial that break more than was expected.
func (s *search) unexpectedBugs() []*bug {
	accepted := s.acceptedInvariants()
	return slices.DeleteFunc(slices.Clone(s.bugs), func(b *bug) bool {
		return !s.fails(b) || !slices.ContainsFunc(b.findings, func(f play.Finding) bool {
			return !slices.Contains(s.hintTrial.expected, f.Invariant) && (f.Invariant == b.shrunkFor || !slices.Contains(accepted, f.Invariant))
		})
	})
}

// proves reports whether a trial with no unexpected bug shows that the goals' violations are gone,
// and is in no more doubt than the search was.
func (h *hinter) proves(trial *search, goals []*witness) bool {
	if trial.halted() {
		return false
	}
	for _, w := range goals {
		for _, f := range h.counted(w, w.findings) {
			if inv := trial.plan.Invariant(f.Invariant); inv != nil && trial.doubtOf(inv) != "" {
				return false
			}
		}
	}
	return trial.cannotVouch(trial.report().Results) == "" || h.search.cannotVouch(h.search.report().Results) != ""
}

// drawPlainly is the strategy of the trials of a fuzz test, which has none of its own.
func drawPlainly(p *play.Plan, d worker.Draw, try func(contract.Scenario) bool) error {
	for n := d.From; try(p.Draw(rand.New(rand.NewPCG(uint64(d.Seed), uint64(n))), n, d.Traits)); {
		n++
	}
	return nil
}
