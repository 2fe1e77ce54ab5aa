package report

import (
	"bufio"
	_ "embed" // for the page and its style sheet
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/internal/text/terminal"
)

// Past these counts, violations are given as text and concerns only under their
// targets, so that a browser can still open the page.
const mostDrawn, mostConcerns = 100, 200

var (
	//go:embed html.tmpl
	pageSource string
	//go:embed html.css
	pageStyle string
)

// Every test binary links this package, and few of them write a page.
var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"text":     terminal.Text,
		"count":    human.Count,
		"duration": human.Duration,
		"tone":     tone[string],
		"verdict":  tone[contract.Verdict],
		"change":   tone[ChangeKind],
		"effort":   Target.effort,
		"settings": Target.settingList,
		"remark":   Result.remark,
		"advice":   (*Hint).advice,
		"source":   (*Hint).source,
		"effects":  (*Hint).effects,
		"drift":    Module.drift,
		"baseline": (*Comparison).baseline,
		"lines":    func(s string) []string { return strings.Split(strings.TrimRight(s, "\n"), "\n") },
		"diffTone": diffTone,
		"replay":   func(t Target) drawing { return draw(t.Timeline, t.Gauges, nil) },
		"draw":     finding.draw,
		"measured": Stretch.sentence,
	}).Parse(pageSource))
})

type htmlPage struct {
	*digest
	Style        template.CSS
	Tone, Notice string
	Listed       []concern
	Unlisted     int64
	Drawn, Plain []finding
	Tested       []Module
}

// WriteHTML writes r as one page that has no scripts and loads nothing else. It
// leads with the verdict and what needs attention, and draws the violations.
func (r *Report) WriteHTML(w io.Writer) error {
	d := r.digest()
	listed, drawn := min(len(d.Concerns), mostConcerns), min(len(d.Findings), mostDrawn)
	p := htmlPage{
		digest: d, Style: template.CSS(pageStyle), Notice: partialNotice, Tested: r.driftedFirst(),
		Tone:   map[int]string{ExitHeld: "good", ExitViolated: "bad", ExitError: "bad", ExitUnproven: "open"}[r.ExitCode()],
		Listed: d.Concerns[:listed], Unlisted: int64(len(d.Concerns) - listed),
		Drawn: d.Findings[:drawn], Plain: d.Findings[drawn:],
	}
	out := bufio.NewWriter(w)
	if err := pageTemplate().Execute(out, p); err != nil {
		return err
	}
	return out.Flush()
}

// tone returns the class that colours a verdict, a state or a kind of change.
func tone[S ~string](state S) string {
	switch string(state) {
	case string(contract.Held), string(Fixed):
		return "good"
	case string(contract.Violated), couldNotRun, string(NewViolation), string(StillFailing):
		return "bad"
	case string(contract.Waived):
		return "quiet"
	}
	return "open"
}

func diffTone(line string) string {
	switch {
	case strings.HasPrefix(line, "+"):
		return "good"
	case strings.HasPrefix(line, "-"):
		return "bad"
	}
	return "quiet"
}
