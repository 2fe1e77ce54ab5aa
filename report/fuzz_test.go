package report

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// A report that parses can be shown safely, and reads the same once it has been
// written again, or saved by an editor.
func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"schema": 1}`))
	f.Add([]byte(`{"schema": 1, "partial": true, "seed": -7, "budgetNs": 5,
"targets": [{"name": "a", "test": "TestA", "search": "props", "scenarios": 3, "simulatedNs": 9},
{"name": "a", "test": "FuzzA", "search": "fuzz", "error": "no\n\u001b[2J"}],
"results": [{"target": "a", "test": "TestA", "invariant": "b", "verdict": "violated", "checks": 1, "violation": {
"scenario": {"config": {"rate": "1/3s"}, "steps": [{"repeat": 2, "steps": [{"do": "allow", "n": 1}]}]},
"steps": ["allow"], "timeline": [{"atNs": 1, "lane": "c", "text": "d", "omitted": 2}], "replays": 20}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		want, err := parse(data)
		if err != nil {
			return
		}
		var text strings.Builder
		if err := want.WriteText(&text, TextOptions{}); err != nil || strings.Contains(text.String(), "\x1b") {
			t.Errorf("WriteText: %v: %q", err, &text)
		}
		written, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		forms := [][]byte{written}
		if utf8.Valid(data) {
			crlf := bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\n"), []byte("\r\n"))
			forms = append(forms, append([]byte("\ufeff"), crlf...))
		}
		for _, form := range forms {
			got, err := parse(form)
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
				t.Errorf("%q: %v (-want +got):\n%s", form, err, diff)
			}
		}
	})
}

func TestParseRefusesPastTheLimits(t *testing.T) {
	for want, data := range map[string][]byte{
		"larger than the limit": make([]byte, maxBytes+1),
		"nested deeper":         bytes.Repeat([]byte("["), 1<<20),
	} {
		if _, err := parse(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
