package report_test

import (
	"strings"
	"testing"

	"github.com/shakedown/shakedown/report"
)

func TestMeasuredValuesAreShown(t *testing.T) {
	r := fullReport("kills")
	r.Targets[0].Gauges = []report.Gauge{{Name: "failed requests", Points: []report.Point{{At: 1, Value: 100}, {At: 2}}}}
	var text, markdown, page strings.Builder
	for _, err := range []error{r.WriteText(&text, report.TextOptions{}), r.WriteMarkdown(&markdown), r.WriteHTML(&page)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if _, drawn, _ := strings.Cut(page.String(), "<details open><summary>The run over time"); !strings.Contains(drawn, "failed requests over time") {
		t.Error("the page does not open on the chart")
	}
	for name, form := range map[string]string{"text": text.String(), "Markdown": markdown.String(), "HTML": page.String()} {
		for _, want := range []string{"during kills", "30,000", "99.99%", "1.5ms", "2,000ms"} {
			if !strings.Contains(form, want) {
				t.Errorf("the %s lacks %q", name, want)
			}
		}
	}
}
