package report_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/shakedown/shakedown/contract"
)

func TestMarkdownKeepsTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"Plain prose, as it is: 3 of 4.": "Plain prose, as it is: 3 of 4.",
		"<img src=x>":                    "`<img src=x>`",
		"[a](b) *c* _d_ &amp;":           "`[a](b) *c* _d_ &amp;`",
		"@team #12 :tada:":               "`@team #12 :tada:`",
		"see www.example.com":            "`see www.example.com`",
		"http://example.com":             "`http://example.com`",
		"1. item":                        "`1. item`",
		"a|b":                            "`a\\|b`",
		`a\|<b>`:                         "`a\\ \\|<b>`",
		"`<b>``":                         "``` `<b>`` ```",
		"a\r\n\n# b\x1b":                 "`a # b\\x1b`",
	} {
		r := reportOf(contract.Held)
		r.Results[0].Guarantee = text
		if got := forms(t, r)["report.md"]; !strings.HasSuffix(got, "| 0 | "+want+" |  |\n") {
			t.Errorf("%q is not written as %s:\n%s", text, want, got)
		}
	}
}

func TestMarkdownTextCannotLeaveItsBlock(t *testing.T) {
	var fence string
	var blocks int
	for line := range strings.Lines(forms(t, fullReport("\n```\n<b>\n````\r<b>"))["report.md"]) {
		bare := strings.TrimSpace(line)
		switch {
		case fence == "" && strings.HasPrefix(bare, "```"):
			fence = bare[:strings.LastIndex(bare, "`")+1]
			blocks++
		case fence != "" && strings.HasPrefix(bare, fence):
			fence = ""
		case fence == "" && strings.Count(line, "<b>") != 2*strings.Count(line, "``` <b> ```` <b>"),
			fence == "" && strings.Contains(line, "<b>") && !strings.Contains(line, "`````"):
			t.Errorf("markup outside code: %q", line)
		}
	}
	if blocks != 4 || fence != "" {
		t.Errorf("got %d blocks with %q left open, want a diff, two violations and a hint", blocks, fence)
	}
}

func TestMarkdownIsBounded(t *testing.T) {
	for _, text := range []string{"x", strings.Repeat("界`", 400)} {
		r := largeReport(300, 1, text)
		r.Warnings, r.Modules = slices.Repeat(r.Warnings, 300), slices.Repeat(r.Modules, 300)
		r.Comparison.Changes, r.Comparison.Diffs = slices.Repeat(r.Comparison.Changes, 300), slices.Repeat(r.Comparison.Diffs, 300)
		var b strings.Builder
		if err := r.WriteMarkdown(&b); err != nil {
			t.Fatal(err)
		}
		if b.Len() > 64_000 || !utf8.ValidString(b.String()) {
			t.Errorf("got %d bytes, want at most 64,000 of UTF-8", b.Len())
		}
		for _, want := range []string{"300 invariants violated", "more left out here", "go test -run TestPods", "## Modules tested"} {
			if !strings.Contains(b.String(), want) {
				t.Errorf("it lacks %q", want)
			}
		}
	}
}
