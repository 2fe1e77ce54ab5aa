package report

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/internal/text/terminal"
)

// The bytes that each part may take, so that a long one cannot crowd out the rest.
// With the heading and the notes of what was cut, they fit a GitHub comment (65,536).
const (
	warningRoom, concernRoom = 3000, 7000
	changeRoom, diffRoom     = 5000, 3000
	findingRoom, hintRoom    = 18000, 3000
	targetRoom, resultRoom   = 6000, 8000
	moduleRoom, stretchRoom  = 2000, 2000
)

// WriteMarkdown writes r as GitHub-flavoured Markdown, for a CI summary or release
// notes. It is at most 64,000 bytes long, and says what it had to leave out.
func (r *Report) WriteMarkdown(w io.Writer) error {
	d := r.digest()
	var m markdown
	m.heading(d)
	list(&m, "## Warnings\n\n", warningRoom, d.Warnings, func(text string) string { return "- " + inline(text) + "\n" })
	list(&m, "## Needs attention\n\n"+header("Verdict", "Target", "Invariant", "Why"), concernRoom, d.Concerns,
		func(c concern) string { return row(c.State, c.Target, c.Invariant, c.Why) })
	if d.Comparison != nil {
		m.comparison(d.Comparison)
	}
	list(&m, "## Violations\n\n", findingRoom, d.Findings, func(f finding) string {
		v := *f.Violation
		v.Stacks, v.Message = clip(v.Stacks, 600), clip(v.Message, 600)
		f.Violation = &v
		// The last line says how to replay it, and must outlive any cut.
		text := f.String()
		last := strings.LastIndex(text, "\n")
		return fmt.Sprintf("### %s in %s\n\n%s", inline(f.Invariant), inline(f.Target),
			fence("text", clip(terminal.Text(text[:last]), 3000)+clip(terminal.Text(text[last:]), 600)))
	})
	list(&m, "## Hints\n\n", hintRoom, d.Hinted, func(g group) string {
		text := fmt.Sprintf("### %s\n\n%s\n\n%s", inline(g.Name), g.Hint.advice(), fence("go", terminal.Text(g.Hint.source())))
		for _, f := range g.Hint.effects() {
			text += fmt.Sprintf("- **%s:** %s\n", f.Name, inline(f.Value))
		}
		return text + "\n"
	})
	m.targets(d.Groups)
	list(&m, "## Modules tested\n\n"+header("Module", "Version", "Note"), moduleRoom, r.driftedFirst(),
		func(mod Module) string { return row(mod.Path, mod.Version, mod.drift()) })
	_, err := io.WriteString(w, strings.TrimRight(m.String(), "\n")+"\n")
	return err
}

type markdown struct{ strings.Builder }

func (m *markdown) heading(d *digest) {
	fmt.Fprintf(m, "# Shakedown: %s\n\n", d.Headline)
	if d.Partial {
		fmt.Fprintf(m, "> **%s**\n\n", partialNotice)
	}
	parts := []string{human.Quantity(int64(len(d.Groups)), "target")}
	for _, t := range d.Tally {
		parts = append(parts, human.Count(t.Count)+" "+t.State)
	}
	fmt.Fprintf(m, "%s\n\n", strings.Join(parts, " · "))
	for _, f := range d.Facts {
		fmt.Fprintf(m, "- **%s:** %s\n", f.Name, inline(clip(f.Value, 100)))
	}
	m.WriteString("\n")
}

func (m *markdown) comparison(c *Comparison) {
	fmt.Fprintf(m, "## Since the baseline\n\nCompared with %s.\n\n", inline(c.baseline()))
	if len(c.Changes)+len(c.Diffs) == 0 {
		m.WriteString("Nothing changed.\n\n")
	}
	list(m, header("Change", "Target", "Invariant", "Detail"), changeRoom, c.Changes,
		func(ch Change) string { return row(string(ch.Kind), ch.Target, ch.Invariant, ch.Detail) })
	list(m, "", diffRoom, c.Diffs, func(d Diff) string {
		return fmt.Sprintf("The %s of %s changed:\n\n%s", inline(d.Of), inline(d.Target), fence("diff", clip(terminal.Text(d.Text), 1000)))
	})
}

func (m *markdown) targets(groups []group) {
	var searches []Target
	var results []Result
	for _, g := range groups {
		searches, results = append(searches, g.Searches...), append(results, g.Results...)
	}
	list(m, "## Targets\n\n"+header("Target", "Search", "Effort", "Faults", "Settings"), targetRoom, searches, func(t Target) string {
		effort := t.effort()
		if t.Error != "" {
			effort = couldNotRun + ": " + t.Error
		}
		return row(cmp.Or(t.Name, t.Test, t.Package), t.Search, effort, t.faultCounts(), t.settingList())
	})
	m.stretches(searches)
	results = byUrgency(results, func(res Result) string { return string(res.Verdict) })
	list(m, "## Invariants\n\n"+header("Verdict", "Target", "Invariant", "Checks", "Guarantee", "Note"), resultRoom, results, func(res Result) string {
		return row(string(res.Verdict), res.Target, res.Invariant, human.Count(res.Checks), res.Guarantee, res.remark())
	})
}

// list writes as many items as fit in room, and counts the rest.
func list[T any](m *markdown, title string, room int, items []T, format func(T) string) {
	if len(items) == 0 {
		return
	}
	m.WriteString(title)
	for i, item := range items {
		text := format(item)
		room -= len(text)
		if room < 0 {
			fmt.Fprintf(m, "\n*%s more left out here: see report.html.*\n", human.Count(int64(len(items)-i)))
			break
		}
		m.WriteString(text)
	}
	if !strings.HasSuffix(m.String(), "\n\n") {
		m.WriteString("\n")
	}
}

func header(names ...string) string {
	return row(names...) + strings.Repeat("|---", len(names)) + "|\n"
}

// A pipe ends a cell even in a code span. Parsers disagree on one that follows two
// backslashes, so a space keeps the user's own backslash apart from ours.
var pipes = strings.NewReplacer(`\|`, `\ \|`, `|`, `\|`)

func row(cells ...string) string {
	var b strings.Builder
	for _, cell := range cells {
		b.WriteString("| " + pipes.Replace(inline(cell)) + " ")
	}
	return b.String() + "|\n"
}

var (
	prose = regexp.MustCompile(`^[\pL\pN]([\pL\pN ,.;'()/%=-]|: )*$`)
	// lookalike is prose that would still become a link or a numbered list.
	lookalike = regexp.MustCompile(`(?i)www\.|^\d+[.)]( |$)`)
)

// inline returns s on one line, as text. All but plain prose goes in a code span,
// because no backslash keeps GitHub from making links, mentions and emoji.
func inline(s string) string {
	s = clip(terminal.Line(strings.Join(strings.Fields(s), " ")), 300)
	if s == "" || prose.MatchString(s) && !lookalike.MatchString(s) {
		return s
	}
	quote := backticks(s, 1)
	if len(quote) > 1 {
		s = " " + s + " "
	}
	return quote + s + quote
}

func fence(language, text string) string {
	quote := backticks(text, 3)
	return quote + language + "\n" + strings.TrimRight(text, "\n") + "\n" + quote + "\n\n"
}

// backticks returns a run of them that is longer than any in s.
func backticks(s string, least int) string {
	run := 0
	for _, r := range s {
		run++
		if r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
