package corpus_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
)

// savedRace is version 2 of the format.
const savedRace = `{
  "version": 2,
  "package": "",
  "test": "",
  "target": "bucket",
  "contract": "limiter",
  "invariant": "",
  "config": {},
  "steps": [],
  "schedule": {"order": {"seed": 4294967295}, "pauses": [
    {"at": "rate.go:338", "visit": 2},
    {"at": "harness", "until": "timer", "visit": 1}
  ]}
}
`

func TestAScheduleIsSavedAsVersion2(t *testing.T) {
	want := contract.Schedule{Seed: 1<<32 - 1, Pauses: []contract.Pause{
		{File: "rate.go", Line: 338, Visit: 2}, {File: "harness", Visit: 1, Sleep: true},
	}}
	file := corpus.File{Target: "bucket", Contract: "limiter", Scenario: corpus.Encode(contract.Scenario{Schedule: want})}
	path, err := file.Save(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if text, err := os.ReadFile(path); err != nil || string(text) != savedRace {
		t.Errorf("saved (%v):\n%s\nwant:\n%s", err, text, savedRace)
	}
	loaded, err := corpus.Parse([]byte(savedRace))
	if err != nil {
		t.Fatal(err)
	}
	got, err := loaded.Decode(spec)
	if diff := cmp.Diff(want, got.Schedule); err != nil || diff != "" {
		t.Errorf("loaded (%v; -want +got):\n%s", err, diff)
	}
}

func TestABadScheduleIsRefused(t *testing.T) {
	for _, c := range []struct{ old, new, saying string }{
		{`"version": 2`, `"version": 1`, `needs "version": 2`},
		{`4294967295`, `4294967296`, "the seed is"},
		{`"seed"`, `"sed"`, `unknown field "sed"`},
		{`"seed": 4294967295`, `"strategy": "best"`, `unknown strategy "best"`},
		{`"seed": 4294967295`, `"strategy": "pos"`, "only one of the two"},
		{`rate.go:338`, `rate.go`, `pause 1: "at" is "rate.go"`},
		{`rate.go:338`, `rate.go:0`, `pause 1: "at"`},
		{`"visit": 2`, `"visit": 0`, `pause 1: "visit"`},
		{`"until": "timer"`, `"until": "dawn"`, `pause 2: "until"`},
		{`"pauses"`, `"stops"`, `"stops"`},
	} {
		if _, err := corpus.Parse([]byte(strings.Replace(savedRace, c.old, c.new, 1))); err == nil || !strings.Contains(err.Error(), c.saying) {
			t.Errorf("with %s: got %v, want an error that says %s", c.new, err, c.saying)
		}
	}
}
