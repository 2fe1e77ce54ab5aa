package search

import (
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/worker"
	"github.com/shakedown/shakedown/report"
)

// A hinter looks for declarations that remove a search's violations. It alternates two stages.
// Replays choose lines with which the known failing scenarios pass. A search of the target
// with those lines then either confirms them, or finds another failing scenario.
type hinter struct {
	search    *search
	witnesses []*witness
	// stays names the invariants that no lines have been found to fix.
	stays []string
	// ruledOut holds the keys of lines with which a search can vouch for nothing.
	ruledOut map[string]bool
	// disproved holds the lines that are untrue of the target.
	disproved []string
	// spent is the work done so far. Replays stop when it reaches pause, and everything at limit.
	spent, pause, limit time.Duration
}

const (
	// All of it may take hintWork, and the work of hintSearches whole searches. Most end
	// at once, with a failure.
	hintWork, hintSearches = 8 * time.Second, 4
	// Under a time budget it may take half as much again, or else leastHintWork.
	leastHintWork = 2 * time.Second
)

// findHint sets the search's hint, if any lines are proved to remove a violation. That takes
// a search, so a replay gets none.
func (s *search) findHint() {
	if s.plan.Declarations == nil || s.mode == replaying || s.Until != "" || s.Soak != 0 || s.halted() || s.spinners > 0 || !s.anyViolation() {
		return
	}
	s.publish(true)
	began := time.Now()
	h := &hinter{search: s, ruledOut: map[string]bool{}}
	h.limit = hintWork + hintSearches*h.trial(nil).plannedWork()
	if s.Budget > 0 {
		h.limit = min(h.limit, max(s.Budget/2, leastHintWork))
	}
	for _, b := range s.bugs {
		if s.fails(b) {
			h.witnesses = append(h.witnesses, newWitness(b, nil, reported))
		}
	}
	// A scenario that breaks several invariants may show several things, so it goes last.
	slices.SortStableFunc(h.witnesses, func(a, b *witness) int { return len(a.findings) - len(b.findings) })
	h.disprove()
	s.hint = h.find()
	s.shrinking += time.Since(began)
}

func (s *search) printHint(t testing.TB) {
	t.Helper()
	s.findHint()
	if s.hint != nil {
		t.Logf("\n%s", s.hint.Text(s.plan.Name))
	}
}

// disprove finds the lines that deny a setting which the target is seen to honour.
func (h *hinter) disprove() {
	for _, d := range h.search.target.Further() {
		if len(d.Disproof.Steps) == 0 {
			continue
		}
		trial := h.trial(nil)
		out := trial.retry(d.Disproof, worker.Retries{Tries: 1}, play.Options{Allowance: worker.MaxAllowance}).Outcome
		h.spent += trial.replayed
		h.chargeStall(out)
		if out != nil && out.Stall == nil && out.Refusal == "" && !out.Cut && len(out.Findings) == 0 {
			h.disproved = append(h.disproved, d.Line)
		}
	}
}

func (h *hinter) find() *report.Hint {
	var last play.Lines
	for h.spent < h.limit {
		lines, goals := h.choose(last)
		last = lines
		if !slices.ContainsFunc(goals, func(w *witness) bool { return w.role == reported }) || len(lines) == 0 || h.spent >= h.limit {
			return nil
		}
		if !h.passThoroughly(lines, goals) {
			continue
		}
		trial := h.searchWith(lines)
		switch unexpected := trial.unexpectedBugs(); {
		case len(unexpected) > 0:
			h.addWitnesses(lines, unexpected)
		case h.proves(trial, goals):
			return h.hintOf(trial, goals)
		default:
			h.ruledOut[lines.Key()] = true
		}
	}
	return nil
}

// choose returns lines, and the witnesses that pass with them. What the other witnesses break
// is added to stays. It builds on the last choice.
func (h *hinter) choose(last play.Lines) (lines play.Lines, goals []*witness) {
	lines = last
	for _, w := range h.witnesses {
		if w.role == guard {
			goals = append(goals, w)
		}
	}
	for _, w := range h.witnesses {
		if w.role == guard || h.beyondHints(w) {
			continue
		}
		more := append([]*witness{w}, goals...)
		if fixes, ok := h.findLines(lines, more); ok {
			lines, goals = fixes, more
			continue
		}
		broken := slices.DeleteFunc(h.broken(lines, w), func(f play.Finding) bool { return slices.Contains(h.stays, f.Invariant) })
		if len(broken) == 0 { // these lines are ruledOut, or only give its failure another name
			broken = w.findings
		}
		for _, f := range broken {
			h.stays = append(h.stays, f.Invariant)
		}
		return h.choose(last) // the lines for what stays are not needed
	}
	h.pause = h.spent + linesWork
	lines = h.prune(lines, goals)
	if len(last) > 0 && len(lines) > 1 {
		// Lines that were added one at a time may be more than a fresh start needs.
		fresh, ok := h.findLines(nil, goals)
		fresh = h.prune(fresh, goals)
		if ok && len(fresh) < len(lines) {
			lines = fresh
		}
	}
	return lines, goals
}

// beyondHints reports whether the witness breaks only invariants that no lines are expected to
// fix.
func (h *hinter) beyondHints(w *witness) bool { return len(h.counted(w, w.findings)) == 0 }

// addWitnesses takes in what a search with the lines has found.
func (h *hinter) addWitnesses(lines play.Lines, bugs []*bug) {
	for _, b := range bugs {
		w := newWitness(b, lines, hidden)
		if len(h.replayWith(nil, w, thoroughRetries(1))) == 0 {
			w.role, w.stayed = guard, h.stays
		}
		h.witnesses = append(h.witnesses, w)
	}
}

func (h *hinter) hintOf(trial *search, goals []*witness) *report.Hint {
	hint := &report.Hint{}
	for _, d := range h.made(trial.hintTrial.lines) {
		hint.Lines = append(hint.Lines, report.Declaration{Line: d.Line, GivesUp: d.GivesUp})
	}
	for _, inv := range trial.plan.Invariants {
		if slices.ContainsFunc(trial.breaking(inv.Name), trial.fails) {
			hint.Stays = append(hint.Stays, inv.Name)
		}
	}
	for _, inv := range h.search.plan.Invariants {
		broken := slices.ContainsFunc(h.search.breaking(inv.Name), h.search.fails) || slices.ContainsFunc(goals, func(w *witness) bool {
			return w.role == hidden && w.finding(inv.Name) != nil
		})
		if broken && !slices.Contains(hint.Stays, inv.Name) && !slices.Contains(h.acceptedBeside(trial), inv.Name) {
			hint.Removes = append(hint.Removes, inv.Name)
		}
	}
	return hint
}

// acceptedBeside names what accepted bugs break in the trial, and no bug was shrunk for.
// It shows in the scenarios of other bugs, and does not go with them.
func (h *hinter) acceptedBeside(trial *search) []string {
	return slices.DeleteFunc(trial.acceptedInvariants(), func(name string) bool {
		return slices.ContainsFunc(h.witnesses, func(w *witness) bool { return w.shrunkFor == name })
	})
}
