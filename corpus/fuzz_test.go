package corpus_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/store/corpusfile"
)

// A file that parses reads the same however it is saved again, and if it suits a
// contract, it survives the trip through that contract's terms.
func FuzzParse(f *testing.F) {
	f.Add([]byte(saved))
	f.Add([]byte(`{"steps":[{"n":1e0,"do":"allow"}],"config":{"rate":-0.0},"contract":"c","target":"\u00e9","version":"1"}`))
	f.Add([]byte(strings.Replace(saved, `"contract"`, `"Target": "other", "contract"`, 1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		want, err := corpus.Parse(data)
		if err != nil || len(data) > corpusfile.MaxBytes/8 { // another form may be longer
			return
		}
		for name, form := range forms(t, data, want) {
			got, err := corpus.Parse(form)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
			}
		}
		if first, err := want.Decode(spec); err == nil {
			again, err := corpus.Encode(first).Decode(spec)
			if err != nil || !again.Config.Equal(first.Config) || !slices.EqualFunc(again.Steps, first.Steps, contract.Step.Equal) {
				t.Errorf("%v came back as %v, %v", first, again, err)
			}
		}
	})
}

// forms returns other texts of the file that data holds.
func forms(t *testing.T, data []byte, file *corpus.File) map[string][]byte {
	t.Helper()
	forms := map[string][]byte{"written again": must(json.Marshal(file))}
	if !utf8.Valid(data) {
		return forms // it is UTF-16 already
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	windows := "\ufeff" + strings.ReplaceAll(string(data), "\n", "\r\n")
	forms["BOM and CRLF"] = []byte(windows)
	forms["UTF-16"] = must(binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows))))

	var tree any
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if err := dec.Decode(&tree); err != nil {
		t.Fatalf("Parse took what is not JSON: %v", err)
	}
	forms["keys sorted"] = must(json.MarshalIndent(tree, "", "\t"))
	return forms
}

// A value that parses is in its field's range, and comes back to the last bit.
func FuzzValue(f *testing.F) {
	fields := []*contract.Field{
		rate.Field, burst.Field, d.Field,
		contract.Float("factor", 2, math.Inf(-1), math.Inf(1)).Field,
		contract.Rate("any", 1, math.Inf(-1), math.Inf(1)).Field,
		contract.Choice("mode", "fast", "slow").Field,
	}
	for _, text := range []string{"3", " 1.5s", "1/3s", "2.5/s", "NaN", "-Inf", "-0", "5e-324", "slow"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, field := range fields {
			arg, err := field.Parse(text)
			if err != nil {
				continue
			}
			if again, err := field.Parse(arg.String()); err != nil || again != arg || field.Clamp(arg.Raw) != arg {
				t.Errorf("%s: %q is %v, which reads as raw %d, %v, want raw %d", field.Name, text, arg, again.Raw, err, arg.Raw)
			}
		}
	})
}

func TestLimitsAreExact(t *testing.T) {
	file := func(steps string) string {
		return `{"version": 1, "target": "t", "contract": "c", "config": {}, "steps": [` + steps + `]}`
	}
	repeat := func(n int, body string) string { return `{"repeat": ` + strconv.Itoa(n) + `, "steps": [` + body + `]}` }
	const step = `{"do": "allow"}`
	full := file(step) + strings.Repeat(" ", corpusfile.MaxBytes-len(file(step)))
	for name, tt := range map[string]struct{ within, past string }{
		"size":          {full, full + " "},
		"one repeat":    {file(repeat(corpusfile.MaxLength, step)), file(repeat(corpusfile.MaxLength+1, step))},
		"one step more": {file(repeat(corpusfile.MaxLength-1, step) + "," + step), file(repeat(corpusfile.MaxLength, step) + "," + step)},
		"past 64 bits":  {file(repeat(1e3, repeat(1e3, repeat(1e3, step)))), file(repeat(1<<29, repeat(1<<29, repeat(1<<6, step))))},
	} {
		if _, err := corpus.Parse([]byte(tt.within)); err != nil {
			t.Errorf("%s: at the limit: %v", name, err)
		}
		if _, err := corpus.Parse([]byte(tt.past)); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s: past the limit: got %v, want it refused", name, err)
		}
	}
}
