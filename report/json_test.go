package report_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/store/corpusfile"
	"github.com/shakedown/shakedown/report"
)

func TestSaveAndLoad(t *testing.T) {
	deepest := corpus.Step{Do: "allow", Args: corpus.Values{"n": "1"}}
	for range corpusfile.MaxDepth {
		deepest = corpus.Step{Do: "repeat", Times: 2, Steps: []corpus.Step{deepest}}
	}
	want := reportOf(contract.Violated, contract.Held)
	want.Seed = 1<<63 - 1
	want.Results[0].Violation = &report.Violation{Message: "<refused>", Scenario: corpus.Scenario{Steps: []corpus.Step{deepest}}}
	path := filepath.Join(t.TempDir(), "out", "report.json")
	if err := want.Save(path); err != nil {
		t.Fatal(err)
	}
	got, err := report.Load(path)
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestSaveWritesListsNotNull(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report.json")
	if err := new(report.Report).Save(path); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if got, want := strings.Join(strings.Fields(string(data)), ""), `{"schema":1,"seed":0,"targets":[],"results":[]}`; err != nil || got != want {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}

func TestLoadNamesTheFileAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff{\"schema\": 1,\r\n\"later\": true}": "",

		``:                               "empty",
		`{"schema": 1, "results": [`:     "ends too soon",
		`{"version": 1}`:                 "not a report",
		`{"schema": 2, "results": 5}`:    "newer",
		`{"schema": 0}`:                  "no schema 0",
		`{"schema": 1, "results": 5}`:    `"results" cannot be a JSON number`,
		`{"schema": 1, "results": [{}]}`: "result 1 is incomplete",
		`{"schema": 1, "results": [{"target": "a", "invariant": "b", "verdict": "fine"}]}`: `the verdict "fine"`,
	} {
		path := filepath.Join(t.TempDir(), "report.json")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		_, err := report.Load(path)
		if (err == nil) != (want == "") || err != nil && (!strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), want)) {
			t.Errorf("Load(%q) = %v, want %q", text, err, want)
		}
	}
}

// The file was written by the first release.
func TestAReportOfSchema1OpensWhole(t *testing.T) {
	const path = "testdata/schema1.json"
	stored, readErr := os.ReadFile(path)
	r, loadErr := report.Load(path)
	again, writeErr := json.MarshalIndent(r, "", " ")
	if err := errors.Join(readErr, loadErr, writeErr); err != nil || string(again) != string(stored) {
		t.Errorf("it was read (%v) as\n%s", err, again)
	}
}
