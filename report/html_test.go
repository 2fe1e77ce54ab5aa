package report_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

func pageOf(t *testing.T, r *report.Report) string {
	t.Helper()
	var b strings.Builder
	if err := r.WriteHTML(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestHTMLKeepsTextAsText(t *testing.T) {
	page := pageOf(t, fullReport("\"'></title><evil>\x1b"))
	if strings.Contains(page, "<evil") || strings.Contains(page, "\x1b") || !strings.Contains(page, `&lt;evil&gt;\x1b`) {
		t.Error("the text is not escaped everywhere")
	}
}

func TestGaugesAreDrawnAgainstTheirBounds(t *testing.T) {
	const s = time.Second
	for name, tt := range map[string]struct {
		points, whole []report.Point
		want          []string
	}{
		"to scale": {
			points: []report.Point{{Value: 1, Bound: 2}, {At: s, Value: 2, Bound: 2}, {At: 4 * s, Value: 4, Bound: 2}},
			want:   []string{`"M0 75V75H23.5V50H94V0H100"`, `class="over" d="M94 0H100V50H94Z"`, "at worst 4 against a bound of 2"},
		},
		"in one instant": {
			points: []report.Point{{Value: 1, Bound: 4}, {Value: 2, Bound: 4}, {Value: 4, Bound: 4}},
			want:   []string{`"M0 75V75H47V50H94V0H100"`, `class="over" d=""`, "within its bound of 4", "not to scale"},
		},
		"a lone zero": {points: []report.Point{{}}, want: []string{`"M0 100V100H100"`, `class="bound" d=""`}},
		"going on after the violation": {
			points: []report.Point{{Value: 3}}, whole: []report.Point{{Value: 3}, {At: s, Value: 11}}, want: []string{"starts at 3, peaks at 11<"},
		},
		"from another scenario": {
			points: []report.Point{{Value: 3}}, whole: []report.Point{{Value: 2}, {At: s, Value: 11}}, want: []string{"starts at 3, peaks at 3<"},
		},
	} {
		r := reportOf(contract.Violated)
		r.Targets[0].Gauges = []report.Gauge{{Name: "pods", Points: tt.whole}}
		r.Results[0].Violation = &report.Violation{Gauges: []report.Gauge{{Name: "pods", Points: tt.points}}}
		_, card, _ := strings.Cut(pageOf(t, r), "<article")
		card, _, _ = strings.Cut(card, "</article>")
		for _, want := range tt.want {
			if !strings.Contains(card, want) {
				t.Errorf("%s: no %s in\n%s", name, want, card)
			}
		}
	}
}

func TestALargePageKeepsEveryViolationAndLink(t *testing.T) {
	page := pageOf(t, largeReport(210, 1, "x"))
	if got := strings.Count(page, "go test -run TestPods"); got != 210 {
		t.Errorf("it has %d replay commands, want 210", got)
	}
	for _, link := range regexp.MustCompile(`href="#([^"]+)"`).FindAllStringSubmatch(page, -1) {
		if !strings.Contains(page, ` id="`+link[1]+`"`) {
			t.Errorf("%s leads nowhere", link[0])
		}
	}
}
