package report

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/shakedown/shakedown/internal/text/human"
)

// String returns the result as a test prints it: the verdict and the invariant
// on the first line, and for a violation all that is needed to understand it.
func (r Result) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s (%s)", r.Verdict, r.Invariant, r.Target)
	field := func(name, text string) {
		if text != "" {
			fmt.Fprintf(&b, "\n  %-9s%s", name, strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n           "))
		}
	}
	v := r.Violation
	if v == nil {
		fmt.Fprintf(&b, ", %s checks", human.Count(r.Checks))
		field("reason", r.Reason)
		return b.String()
	}
	b.WriteString("\n  " + r.Guarantee)
	field("waiver", r.Waiver)
	field("config", v.Config)
	field("steps", strings.Join(v.Steps, "\n"))
	field("input", v.Input)
	field("timeline", Timeline(v.Timeline))
	field("schedule", story(v.Schedule))
	if v.At > 0 {
		field("broken", "at "+human.Duration(v.At)+": "+v.Message)
	} else {
		field("broken", v.Message)
	}
	for _, echo := range v.Also {
		field("also", echo.Invariant+": "+firstLine(echo.Message))
	}
	field("stacks", v.Stacks)
	field("saved", r.Scenario)
	if v.Replays == 0 {
		field("replay", v.Command)
		return b.String()
	}
	fmt.Fprintf(&b, "\n  replays %d of %d", v.Reproduced, v.Replays)
	if v.Reproduced < v.Replays {
		b.WriteString(" (it depends on something that the scenario does not decide)")
	}
	if v.Command != "" {
		b.WriteString(":  " + v.Command)
	}
	return b.String()
}

// Timeline returns the events one to a line, in columns.
func Timeline(events []Event) string {
	var timeWidth, laneWidth int
	for _, e := range events {
		timeWidth = max(timeWidth, len([]rune(human.Duration(e.At))))
		laneWidth = max(laneWidth, len([]rune(e.Lane)))
	}
	var b strings.Builder
	for _, e := range events {
		if e.Omitted > 0 {
			fmt.Fprintf(&b, "... %s more events ...\n", human.Count(e.Omitted))
		}
		fmt.Fprintf(&b, "%-*s  ", timeWidth, human.Duration(e.At))
		if laneWidth > 0 {
			fmt.Fprintf(&b, "%-*s  ", laneWidth, e.Lane)
		}
		b.WriteString(e.Text + "\n")
	}
	return b.String()
}

// story returns the events of a schedule in columns, with a mark at each forced switch.
func story(events []Event) string {
	var b strings.Builder
	columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, e := range events {
		mark := " "
		if e.Forced {
			mark = ">"
		}
		_, _ = fmt.Fprintf(columns, "%s\t%s\t%s %s\n", e.Lane, e.Place, mark, e.Text)
	}
	_ = columns.Flush() // a Builder takes all that it is given
	return b.String()
}
