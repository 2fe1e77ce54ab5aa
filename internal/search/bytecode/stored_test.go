package bytecode_test

import (
	"encoding/hex"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/search/bytecode"
)

// grown returns the plan with one more op.
func grown(p *play.Plan) *play.Plan {
	more := *p
	more.Ops = append(slices.Clone(p.Ops), &contract.Op{Name: "new"})
	return &more
}

// Each line has a specimen, an input, and what the first release decoded from that.
func TestStoredInputsKeepTheirSteps(t *testing.T) {
	text, err := os.ReadFile("testdata/headerless.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		fields := strings.SplitN(strings.TrimRight(line, "\r\n"), " ", 3)
		p := planOf(t, bugs.Named(fields[0]))
		if p.Contract != "interval" { // its ops are the target's own functions
			p = grown(p)
		}
		data, err := hex.DecodeString(fields[1])
		if got := bytecode.Decode(p, data).String(); err != nil || got != fields[2] {
			t.Errorf("%s %s (%v):\n got %s\nwant %s", p.Contract, fields[1], err, got, fields[2])
		}
	}
}

func TestAnInputKeepsItsStepsWhenOpsAreAdded(t *testing.T) {
	for _, p := range plans(t) {
		data := bytecode.Encode(p, contract.Scenario{})
		for code := range byte(60) {
			data = append(data, 0xc0|code)
		}
		if before, after := bytecode.Decode(p, data), bytecode.Decode(grown(p), data); !same(before, after) {
			t.Errorf("%v became %v", before, after)
		}
	}
}
