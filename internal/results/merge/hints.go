package merge

import (
	"cmp"
	"slices"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

// A partView is what one part says of one target's violations.
type partView struct {
	violated []string
	hint     *report.Hint
	// partial says that the part may have ended before it looked for a hint.
	partial bool
}

// mergeHints gives each target a hint that no part contradicts.
func (m *merger) mergeHints(parts []Part) {
	views := map[targetKey][]partView{}
	for _, p := range parts {
		violated := map[targetKey][]string{}
		for _, res := range p.With(contract.Violated) {
			violated[ownerOf(res)] = append(violated[ownerOf(res)], res.Invariant)
		}
		for _, t := range p.Targets {
			views[keyOf(t)] = append(views[keyOf(t)], partView{violated[keyOf(t)], t.Hint, p.Partial})
		}
	}
	for i, t := range m.Targets {
		m.Targets[i].Hint = joinHints(views[keyOf(t)])
	}
}

// joinHints takes the lines of one part, since the lines of two have never been tried together.
// The hint does not claim to remove an invariant that stayed violated in any part.
func joinHints(views []partView) *report.Hint {
	var best *report.Hint
	for _, f := range views {
		// Of two that remove as much, the one with more lines has met more of the target.
		if h := f.hint; h != nil && (best == nil || cmp.Or(len(h.Removes)-len(best.Removes), len(h.Lines)-len(best.Lines)) > 0) {
			best = h
		}
	}
	if best == nil {
		return nil
	}
	var removes, stays, doubted, violated []string
	for _, f := range views {
		own := cmp.Or(f.hint, &report.Hint{})
		if slices.Equal(own.Lines, best.Lines) {
			removes, stays = append(removes, own.Removes...), append(stays, own.Stays...)
		}
		if f.hint != nil || !f.partial {
			doubted = append(doubted, without(f.violated, own.Removes)...)
		}
		violated = append(violated, f.violated...)
	}
	removes = without(removes, slices.Concat(stays, doubted))
	if len(removes) == 0 {
		return nil
	}
	return &report.Hint{Lines: best.Lines, Removes: removes, Stays: distinct(stays), Unproven: without(violated, slices.Concat(removes, stays))}
}

// without returns each of the names, once, that is not among the others.
func without(names, others []string) (rest []string) {
	for _, name := range names {
		if !slices.Contains(others, name) && !slices.Contains(rest, name) {
			rest = append(rest, name)
		}
	}
	return rest
}
