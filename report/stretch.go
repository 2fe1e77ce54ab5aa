package report

import (
	"fmt"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/internal/text/terminal"
)

var stretchHeadings = []string{"Requests", "Sent", "Failed", "Succeeded", "Median", "99th percentile", "Slowest"}

// cells returns a table cell for each of stretchHeadings.
func (s Stretch) cells() []string {
	succeeded := "-"
	if s.Sent > 0 {
		// Rounded down, so that one failure never reads as 100%.
		succeeded = fmt.Sprintf("%g%%", math.Floor(1e4*float64(s.Sent-s.Failed)/float64(s.Sent))/100)
	}
	cells := []string{s.Name, human.Count(s.Sent), human.Count(s.Failed), succeeded}
	for _, took := range []time.Duration{s.Median, s.P99, s.Slowest} {
		text := "-"
		if s.Slowest > 0 {
			text = number(math.Round(float64(took)/1e5)/10) + "ms"
		}
		cells = append(cells, text)
	}
	return cells
}

// sentence stands in for cells on a page, where seven columns would not fit a phone.
func (s Stretch) sentence() string {
	var parts []string
	for i, cell := range s.cells() {
		if i > 0 && cell != "-" {
			parts = append(parts, strings.ToLower(stretchHeadings[i])+" "+cell)
		}
	}
	return strings.Join(parts, " · ")
}

func (p *page) stretches(all []Stretch) {
	if len(all) == 0 {
		return
	}
	columns := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "  "+strings.ToLower(strings.Join(stretchHeadings, "\t")))
	for _, s := range all {
		s.Name = terminal.Line(s.Name)
		fmt.Fprintln(columns, "  "+strings.Join(s.cells(), "\t"))
	}
	_ = columns.Flush() // a Builder takes all that it is given
	fmt.Fprintln(p)
}

func (m *markdown) stretches(searches []Target) {
	var rows [][]string
	for _, t := range searches {
		for _, s := range t.Stretches {
			rows = append(rows, append([]string{t.Name}, s.cells()...))
		}
	}
	headings := append([]string{"Target"}, stretchHeadings...)
	list(m, "## Measured\n\n"+header(headings...), stretchRoom, rows, func(cells []string) string { return row(cells...) })
}
