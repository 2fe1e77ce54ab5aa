package search

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/worker"
)

// A witness is a failing scenario, against which lines are tried.
type witness struct {
	bug
	role role
	// stayed holds the hinter's stays as they were when the witness was found.
	stayed []string
	// seen holds what it broke with each set of lines, by their key.
	seen map[string][]play.Finding
	// refused holds the keys of the lines with which its configuration was refused or changed.
	// proved holds the keys of the lines with which it has passed under many schedules.
	refused, proved map[string]bool
}

type role int

const (
	// reported is a bug of the search itself.
	reported role = iota
	// hidden was found with some lines, and fails without them too.
	hidden
	// guard fails only once some lines are added, which would trade one alarm for another.
	guard
)

func newWitness(b *bug, lines play.Lines, r role) *witness {
	seen := map[string][]play.Finding{lines.Key(): b.findings}
	return &witness{bug: *b, role: r, seen: seen, refused: map[string]bool{}, proved: map[string]bool{}}
}

// declareCost is the estimated CPU time of making a declared target, here and in the worker.
const declareCost = 300 * time.Microsecond

// quickRetries are enough to rule lines out. A race that passes them is then tried thoroughly.
var quickRetries = worker.Retries{Tries: 50, Work: 5 * time.Millisecond}

// thoroughRetries give so many witnesses, between them, what a saved race gets.
func thoroughRetries(witnesses int) worker.Retries {
	return worker.Retries{Tries: savedRaceTries, Work: max(savedRaceWork/time.Duration(witnesses), 2*savedWork), Seed: 1}
}

// counted leaves out the findings that lines are not asked to remove. A finding in stays still
// counts if it comes at the same moment as the witness's own, as that is one bug by two names.
func (h *hinter) counted(w *witness, findings []play.Finding) []play.Finding {
	ignored := h.ignored(w)
	renames := func(f play.Finding) bool {
		return slices.Contains(h.stays, f.Invariant) && slices.ContainsFunc(w.findings, func(own play.Finding) bool {
			return own.Step == f.Step && own.At == f.At && !slices.Contains(ignored, own.Invariant)
		})
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f play.Finding) bool { return slices.Contains(ignored, f.Invariant) && !renames(f) })
}

func (h *hinter) ignored(w *witness) []string {
	names := slices.DeleteFunc(h.search.acceptedInvariants(), func(name string) bool { return name == w.shrunkFor })
	for name := range h.search.plan.Waive {
		names = append(names, name)
	}
	if w.role == guard { // what it held with no lines, it must hold with them
		return append(names, w.stayed...)
	}
	return append(names, h.stays...)
}

// broken returns what the witness breaks with the lines.
func (h *hinter) broken(lines play.Lines, w *witness) []play.Finding {
	if findings, ok := w.seen[lines.Key()]; ok {
		return h.counted(w, findings)
	}
	if h.spent >= min(h.pause, h.limit) {
		return h.counted(w, w.findings)
	}
	return h.replayWith(lines, w, quickRetries)
}

// passes reports whether the witness is known, or can still be shown, to pass with the lines.
func (h *hinter) passes(lines play.Lines, w *witness) bool { return len(h.broken(lines, w)) == 0 }

// passesUnrefused is like passes, but a refusal does not count.
func (h *hinter) passesUnrefused(lines play.Lines, w *witness) bool {
	return h.passes(lines, w) && !w.refused[lines.Key()]
}

// replayWith plays the witness with the lines, and returns what it breaks. If the lines make
// no valid target, or the play stalls, it returns the original findings. A refusal passes, and
// leaves the proof to the search.
func (h *hinter) replayWith(lines play.Lines, w *witness, again worker.Retries) []play.Finding {
	findings := w.findings
	if trial := h.trial(lines); trial != nil {
		if !h.search.plan.Races(w.scenario.Steps) && w.scenario.Schedule.IsZero() {
			again.Tries = min(again.Tries, savedTries)
		}
		again.Known = h.ignored(w)
		opts := play.Options{Hasty: w.finding(h.search.plan.NoSpin.Name) != nil, Allowance: 4 * worker.MaxAllowance}
		scenario, err := nearest(trial.plan, corpus.Encode(w.scenario))
		trial.fail(err)
		out := trial.retry(scenario, again, opts).Outcome
		h.spent += trial.replayed + declareCost
		if out != nil && out.Stall == nil && out.Finding(play.TestEnded) == nil {
			findings, w.refused[lines.Key()] = out.Findings, out.Refusal != "" || !scenario.Config.Equal(w.scenario.Config)
		}
		h.chargeStall(out)
	}
	w.seen[lines.Key()] = findings
	return h.counted(w, findings)
}

// chargeStall counts the real time that a play has lost, which its work leaves out.
func (h *hinter) chargeStall(out *play.Outcome) {
	switch {
	case out == nil:
	case out.Spinning && h.search.InProcess: // it cannot be stopped, so there must be no more
		h.spent = h.limit
	case out.Spinning:
		h.spent += linesWork
	default:
		h.spent += stallCost(out.Stall)
	}
}

// passThoroughly reports whether the goals pass with the lines under many schedules.
func (h *hinter) passThoroughly(lines play.Lines, goals []*witness) bool {
	for _, w := range goals {
		if !w.proved[lines.Key()] && len(h.replayWith(lines, w, thoroughRetries(len(goals)))) > 0 {
			return false
		}
		w.proved[lines.Key()] = true
	}
	return true
}

// further returns the lines that could be added to these, or could replace one.
func (h *hinter) further(lines play.Lines) (more []string) {
	d, err := h.search.target.With(lines)
	if err != nil {
		return nil
	}
	for _, f := range d.Further() {
		// Going back to a line that has been replaced is no progress.
		if old := lines.For(f.Line); old.Text != f.Line && !slices.Contains(old.Replaced, f.Line) && !slices.Contains(h.disproved, f.Line) {
			more = append(more, f.Line)
		}
	}
	return more
}

// made returns the declarations of valid lines, in the contract's order.
func (h *hinter) made(lines play.Lines) []contract.Declaration {
	d, _ := h.search.target.With(lines)
	offered := h.search.target.Further()
	place := func(d contract.Declaration) int {
		if i := slices.IndexFunc(offered, func(o contract.Declaration) bool { return o.Line == d.Line }); i >= 0 {
			return i
		}
		return len(offered)
	}
	return slices.SortedStableFunc(slices.Values(d.Made), func(a, b contract.Declaration) int { return place(a) - place(b) })
}
