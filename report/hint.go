package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/contract"
)

// A Hint is lines to add to a target, if what it was blamed for is meant. The target
// has been searched with them.
type Hint struct {
	Lines []Declaration `json:"lines"`
	// Removes names the invariants that were violated, and are not with all the lines.
	Removes []string `json:"removes"`
	// Stays names those that are violated with the lines too.
	Stays []string `json:"stays,omitempty"`
	// Unproven names those that another search of a merged report found violated, and
	// did not see go.
	Unproven []string `json:"unproven,omitempty"`
}

// A Declaration is one line of a [Hint].
type Declaration struct {
	// Line sets one field, as in the target's literal.
	Line string `json:"line"`
	// GivesUp says what is then no longer checked.
	GivesUp string `json:"givesUp"`
}

// Text returns the hint for the named target as a test prints it.
func (h *Hint) Text(target string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "hint: declare what is meant (%s)\n  %s\n\n", target, h.advice())
	for line := range strings.Lines(h.source()) {
		b.WriteString("      " + line)
	}
	b.WriteString("\n")
	for _, f := range h.effects() {
		fmt.Fprintf(&b, "\n  %-9s%s", f.Name, f.Value)
	}
	return b.String()
}

func (h *Hint) advice() string {
	if len(h.Lines) == 1 {
		return "If it is meant to behave so, paste this line into the target, in place of any for the same field."
	}
	return "If it is meant to behave so, paste all these lines into the target, in place of any for the same fields."
}

// source returns the lines as Go, each with what it gives up as a comment.
func (h *Hint) source() string {
	var lines []string
	for _, d := range h.Lines {
		lines = append(lines, d.Line+" // "+strings.Join(strings.Fields(d.GivesUp), " "))
	}
	return strings.Join(lines, "\n")
}

func (h *Hint) effects() []fact {
	all := []fact{{"removes", strings.Join(h.Removes, ", ")}}
	if len(h.Stays) > 0 {
		all = append(all, fact{"leaves", strings.Join(h.Stays, ", ") + " (still violated, so the test will still fail)"})
	}
	if len(h.Unproven) > 0 {
		all = append(all, fact{"unproven", strings.Join(h.Unproven, ", ") + " (violated in another search, and not seen to go there)"})
	}
	if len(all) == 1 {
		all = append(all, fact{"leaves", "no violation, in a search with the same seed"})
	}
	return all
}

// hint returns the hint that removes the most violations, of all the target's searches.
// A violated invariant that the hint does not name is listed as unproven.
func (s section) hint() *Hint {
	var best *Hint
	for _, t := range s.searches() {
		if t.Hint != nil && (best == nil || len(t.Hint.Removes) > len(best.Removes)) {
			best = t.Hint
		}
	}
	if best == nil {
		return nil
	}
	hint := *best
	for _, res := range s.results {
		if res.Verdict == contract.Violated && !slices.Contains(slices.Concat(hint.Removes, hint.Stays, hint.Unproven), res.Invariant) {
			hint.Unproven = append(slices.Clip(hint.Unproven), res.Invariant)
		}
	}
	return &hint
}
