package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/results"
	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/internal/text/terminal"
)

// TextOptions says how [Report.WriteText] writes.
type TextOptions struct {
	// Color marks the verdicts with ANSI colours.
	Color bool
}

// WriteText writes r for a terminal: a table of verdicts under each target, the
// text of each violation and hint, why any target could not be run, and a last line that
// sums it up. A target that several searches checked has one table, with their
// checks added. Control characters in users' text are escaped.
func (r *Report) WriteText(w io.Writer, opts TextOptions) error {
	p := page{color: opts.Color}
	sections := r.sections()
	shown := Report{Partial: r.Partial, Seed: r.Seed}
	for _, s := range sections {
		shown.Results = append(shown.Results, s.results...)
	}
	for _, res := range shown.Results {
		p.nameWidth = max(p.nameWidth, len([]rune(res.Invariant)))
		p.countWidth = max(p.countWidth, len(human.Count(res.Checks)))
	}
	for _, s := range sections {
		p.table(s)
	}
	for _, s := range sections {
		p.violations(s)
	}
	for _, s := range sections {
		if s.Error != "" {
			p.block(terminal.Red, "could not be run: "+s.title()+"\n  "+strings.ReplaceAll(strings.TrimSpace(s.Error), "\n", "\n  "))
		}
	}
	if r.Comparison != nil {
		p.comparison(r.Comparison)
	}
	for _, warning := range r.warnings() {
		fmt.Fprintln(&p, p.paint(terminal.Yellow, "warning: "+warning))
	}
	p.summary(&shown, sections)
	_, err := io.WriteString(w, p.String())
	return err
}

type page struct {
	strings.Builder
	color                 bool
	nameWidth, countWidth int
	bugs                  int64
}

var verdictStyles = map[contract.Verdict]terminal.Style{
	contract.Held:         terminal.Green,
	contract.Violated:     terminal.Red,
	contract.Waived:       terminal.Dim,
	contract.NotExercised: terminal.Yellow,
	contract.Inconclusive: terminal.Yellow,
}

func (p *page) paint(style terminal.Style, line string) string {
	return style.Paint(terminal.Line(line), p.color)
}

func (p *page) table(s section) {
	fmt.Fprintln(p, p.paint(terminal.Bold, s.title()))
	for _, t := range append([]Target{s.Target}, s.otherSearches...) {
		if len(s.otherSearches) > 0 {
			fmt.Fprintf(p, "  %s\n", p.paint(terminal.Dim, t.Search+": "+t.effort()))
		} else if t.Scenarios+t.Refused+t.Discarded > 0 {
			fmt.Fprintf(p, "  %s\n", p.paint(terminal.Dim, t.effort()))
		}
	}
	if s.Error != "" {
		fmt.Fprintf(p, "  %s (see below)\n", p.paint(terminal.Red, "could not be run"))
	} else if len(s.results) == 0 {
		fmt.Fprintf(p, "  %s\n", p.paint(terminal.Yellow, "not searched"))
	}
	for _, res := range s.results {
		verdict := fmt.Sprintf("%-*s", len(contract.NotExercised), res.Verdict)
		fmt.Fprintf(p, "  %s  %-*s  %*s %s", p.paint(verdictStyles[res.Verdict], verdict),
			p.nameWidth, terminal.Line(res.Invariant), p.countWidth, human.Count(res.Checks), human.Plural(res.Checks, "check"))
		if why := cmp.Or(res.Reason, res.Waiver); why != "" && (res.Verdict != contract.Held || res.Reason != "") {
			fmt.Fprintf(p, "  (%s)", terminal.Line(why))
		}
		if v := res.Violation; v != nil && v.Follows != "" && v.Follows != res.Invariant {
			fmt.Fprintf(p, "  (with %s)", terminal.Line(v.Follows))
		}
		fmt.Fprintln(p)
	}
	fmt.Fprintln(p)
	p.stretches(s.Stretches)
}

// title names the target, or for one that never reported, as much as is known.
func (s section) title() string {
	place := s.Package
	if s.Test != s.Name {
		place = strings.TrimSpace(place + " " + s.Test)
	}
	for _, t := range s.otherSearches {
		place += ", "
		if t.Package != s.Package {
			place += t.Package + " "
		}
		place += t.Test
	}
	if s.Name == "" || place == "" {
		return s.Name + place
	}
	return s.Name + " (" + place + ")"
}

func (t Target) effort() string {
	text := results.Tried(t.Contract, t.Scenarios)
	if t.Elapsed > 0 {
		text += " in " + human.Duration(t.Elapsed.Round(10*time.Millisecond))
	}
	if t.Simulated > 0 {
		text += ", the longest " + human.Roughly(t.Simulated) + " of simulated time"
	}
	if t.Refused > 0 {
		text += ", " + human.Count(t.Refused) + " refused"
	}
	if t.Discarded > 0 {
		text += ", " + human.Count(t.Discarded) + " discarded"
	}
	return text
}

func (p *page) violations(s section) {
	for _, res := range s.bugs() {
		if res.Verdict == contract.Violated {
			p.block(terminal.Red, res.String())
			p.bugs++
		}
	}
	if hint := s.hint(); hint != nil {
		p.block(terminal.Yellow, hint.Text(terminal.Line(s.Name)))
	}
}

func (p *page) block(style terminal.Style, text string) {
	headline, rest, _ := strings.Cut(text, "\n")
	fmt.Fprintf(p, "%s\n%s\n\n", p.paint(style, headline), terminal.Text(rest))
}

func (p *page) summary(r *Report, sections []section) {
	counts := map[contract.Verdict]int64{}
	for _, res := range r.Results {
		counts[res.Verdict]++
	}
	var parts []string
	count := func(n int64, style terminal.Style, what string) {
		if n > 0 {
			parts = append(parts, p.paint(style, human.Count(n)+" "+what))
		}
	}
	for _, v := range verdicts {
		what := string(v)
		if v == contract.Violated && p.bugs != counts[v] {
			what += " by " + human.Quantity(p.bugs, "bug")
		}
		count(counts[v], verdictStyles[v], what)
	}
	var failed, waiting int64
	for _, s := range sections {
		if s.Error != "" {
			failed++
		} else if len(s.results) == 0 {
			waiting++
		}
	}
	count(failed, terminal.Red, human.Plural(failed, "target")+" could not be run")
	count(waiting, terminal.Yellow, human.Plural(waiting, "target")+" not searched")
	if r.Partial {
		fmt.Fprintln(p, p.paint(terminal.Yellow, "The search did not finish: these results are partial."))
	}
	fmt.Fprintf(p, "%s, seed %d: %s\n", human.Quantity(int64(len(sections)), "target"), r.Seed,
		cmp.Or(strings.Join(parts, ", "), "nothing was checked"))
}
