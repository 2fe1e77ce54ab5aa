package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/internal/text/terminal"
)

// WriteText writes c for a terminal: each change, the diffs, and a line that counts them.
func (c *Comparison) WriteText(w io.Writer, opts TextOptions) error {
	p := page{color: opts.Color}
	p.comparison(c)
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) comparison(c *Comparison) {
	styles := map[ChangeKind]terminal.Style{
		NewViolation: terminal.Red, StillFailing: terminal.Red,
		Vanished: terminal.Yellow, NoLongerExercised: terminal.Yellow, Fixed: terminal.Green,
	}
	words := func(kind ChangeKind) string { return strings.ReplaceAll(string(kind), "-", " ") }
	title := func(name, pkg, test string) string {
		return section{Target: Target{Name: name, Package: pkg, Test: test}}.title()
	}
	counts := map[ChangeKind]int64{}
	for _, change := range c.Changes {
		counts[change.Kind]++
		what := title(change.Target, change.Package, change.Test)
		if change.Invariant != "" {
			what = change.Invariant + " of " + what
		}
		fmt.Fprintf(p, "%s\n  %s\n", p.paint(styles[change.Kind], words(change.Kind)+": "+what), terminal.Line(change.Detail))
	}
	for _, d := range c.Diffs {
		fmt.Fprintln(p, p.paint(terminal.Bold, "changed "+d.Of+": "+title(d.Target, d.Package, d.Test)))
		for line := range strings.Lines(d.Text) {
			fmt.Fprintln(p, " ", terminal.Line(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
		}
	}
	var parts []string
	for _, kind := range changeKinds {
		if counts[kind] > 0 {
			parts = append(parts, human.Count(counts[kind])+" "+words(kind))
		}
	}
	if n := len(c.Diffs); n > 0 {
		parts = append(parts, human.Quantity(int64(n), "change")+" of settings or waivers")
	}
	baseline := strings.TrimSpace(fmt.Sprintf("the baseline %.12s", c.Commit))
	fmt.Fprintf(p, "Since %s: %s\n", terminal.Line(baseline), cmp.Or(strings.Join(parts, ", "), "no change"))
}
