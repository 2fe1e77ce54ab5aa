package search

import (
	"cmp"
	"slices"
	"time"

	"github.com/shakedown/shakedown/internal/play"
)

const (
	// linesWork is what the replays get to find lines for one more witness.
	linesWork = time.Second
	// maxLeads is how many lines that change a failure are tried with every other line.
	maxLeads = 6
)

// findLines returns lines with which all the goals pass. It builds on the given ones if it can.
func (h *hinter) findLines(lines play.Lines, goals []*witness) (play.Lines, bool) {
	visited := map[string]bool{}
	for _, from := range []play.Lines{lines, nil} {
		h.pause = h.spent + linesWork
		if found, ok := h.extend(from, goals, visited); ok {
			return found, true
		}
	}
	return nil, false
}

// extend takes the first goal that fails with the lines, and recurses into each way to fix it.
func (h *hinter) extend(lines play.Lines, goals []*witness, visited map[string]bool) (play.Lines, bool) {
	if visited[lines.Key()] {
		return nil, false
	}
	visited[lines.Key()] = true
	i := slices.IndexFunc(goals, func(w *witness) bool { return !h.passes(lines, w) })
	if i < 0 {
		return lines, !h.ruledOut[lines.Key()]
	}
	// A fix that makes another goal fail again is tried last.
	var undoing []play.Lines
	// Having the target refuse a setting gives up all that is checked with it, so that comes last.
	for _, fix := range []func(play.Lines, *witness) []play.Lines{h.byOneLine, h.byLoosening, h.byTwoLines, h.byRefusal} {
		// Each way must leave work over for following it up.
		pause := h.pause
		h.pause = h.spent + (pause-h.spent)*2/3
		choices := h.bestFirst(fix(lines, goals[i]))
		h.pause = pause
		for _, fixes := range choices {
			if slices.ContainsFunc(goals, func(w *witness) bool { return h.passes(lines, w) && !h.passes(fixes, w) }) {
				undoing = append(undoing, fixes)
			} else if found, ok := h.extend(fixes, goals, visited); ok {
				return found, true
			}
		}
	}
	for _, fixes := range undoing {
		if found, ok := h.extend(fixes, goals, visited); ok {
			return found, true
		}
	}
	return nil, false
}

// bestFirst puts first the lines with which most witnesses play well, and then the fewest.
// Otherwise the contract's order stands, in which the first give up least.
func (h *hinter) bestFirst(choices []play.Lines) []play.Lines {
	if len(choices) < 2 {
		return choices
	}
	failing := map[string]int{}
	for _, lines := range choices {
		for _, w := range h.witnesses {
			if !h.beyondHints(w) && !h.passesUnrefused(lines, w) {
				failing[lines.Key()]++
			}
		}
	}
	slices.SortStableFunc(choices, func(a, b play.Lines) int {
		return cmp.Or(failing[a.Key()]-failing[b.Key()], len(a)-len(b))
	})
	return choices
}

func (h *hinter) byOneLine(lines play.Lines, w *witness) (fixes []play.Lines) {
	for _, line := range h.further(lines) {
		if h.passesUnrefused(lines.With(line), w) {
			fixes = append(fixes, lines.With(line))
		}
	}
	return fixes
}

func (h *hinter) byRefusal(lines play.Lines, w *witness) (fixes []play.Lines) {
	for _, line := range h.further(lines) {
		if next := lines.With(line); h.passes(next, w) && w.refused[next.Key()] {
			fixes = append(fixes, next)
		}
	}
	return fixes
}

// byLoosening finds any number of lines that do nothing until all are there. It adds
// every line that makes matters no worse, and then drops those that are not needed.
func (h *hinter) byLoosening(lines play.Lines, w *witness) (fixes []play.Lines) {
	loose, tried := lines, map[string]bool{}
	for more := h.further(loose); len(more) > 0 && !h.passes(loose, w) && h.spent < h.pause; {
		line := more[0]
		tried[line], more = true, more[1:]
		if lines.For(line).Text != "" {
			continue // that field is set for another witness
		}
		next := loose.With(line)
		if h.trial(next) != nil && gain(h.broken(next, w), h.broken(loose, w)) >= 0 && !w.refused[next.Key()] {
			loose = next
			more = slices.DeleteFunc(h.further(loose), func(line string) bool { return tried[line] })
		}
	}
	choices := []play.Lines{loose}
	if !h.passes(loose, w) {
		// A field such as a policy needs the one right value, and not the last.
		choices = h.byOneLine(loose, w)
	}
	for _, choice := range choices[:min(len(choices), maxLeads)] {
		for _, line := range choice {
			if fewer := choice.Without(line.Text); lines.For(line.Text).Text == "" && h.passesUnrefused(fewer, w) {
				choice = fewer
			}
		}
		fixes = append(fixes, choice)
	}
	return fixes
}

// byTwoLines follows up the lines that change how the witness fails.
func (h *hinter) byTwoLines(lines play.Lines, w *witness) (fixes []play.Lines) {
	var leads []play.Lines
	shown := [][]play.Finding{h.broken(lines, w)}
	for _, line := range h.further(lines) {
		broken := h.broken(lines.With(line), w)
		alike := func(other []play.Finding) bool {
			return slices.EqualFunc(broken, other, func(a, b play.Finding) bool { return a.Invariant == b.Invariant && a.Message == b.Message })
		}
		if len(broken) > 0 && !slices.ContainsFunc(shown, alike) {
			leads, shown = append(leads, lines.With(line)), append(shown, broken)
		}
	}
	slices.SortStableFunc(leads, func(a, b play.Lines) int { return gain(h.broken(b, w), h.broken(a, w)) })
	for _, lead := range leads[:min(len(leads), maxLeads)] {
		fixes = append(fixes, h.byOneLine(lead, w)...)
	}
	return fixes
}

// gain is positive if a scenario breaks less than before, or as much and later.
func gain(now, before []play.Finding) int {
	if len(now) != len(before) || len(now) == 0 {
		return len(before) - len(now)
	}
	return cmp.Or(cmp.Compare(now[0].Step, before[0].Step), cmp.Compare(now[0].At, before[0].At))
}

// prune drops each line that the goals can do without, and gives each other field the
// first value that will do.
func (h *hinter) prune(lines play.Lines, goals []*witness) play.Lines {
	will := func(fewer play.Lines) bool {
		return !h.ruledOut[fewer.Key()] && !slices.ContainsFunc(goals, func(w *witness) bool { return !h.passes(fewer, w) })
	}
	for _, line := range lines {
		if fewer := lines.Without(line.Text); will(fewer) {
			return h.prune(fewer, goals)
		}
	}
	for _, line := range lines {
		rest := lines.Without(line.Text)
		for _, other := range h.further(rest) {
			if other == line.Text {
				break
			}
			if play.FieldOf(other) == play.FieldOf(line.Text) && will(rest.With(other)) {
				lines = rest.With(other)
				break
			}
		}
	}
	return lines
}
