package corpus_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/store/corpusfile"
)

var (
	rate  = contract.Rate("rate", 1, 0, 1e9)
	burst = contract.Int("burst", 1, 0, 1<<62)
	n     = contract.Int("n", 1, 0, 10)
	d     = contract.Duration("for", 0, 0, contract.Horizon)
	allow = &contract.Op{Name: "allow", Fields: []*contract.Field{n.Field}, Races: true}
	sleep = &contract.Op{Name: "sleep", Fields: []*contract.Field{d.Field}}
	spec  = &contract.Spec{Config: []*contract.Field{rate.Field, burst.Field}, Ops: []*contract.Op{allow, sleep}}

	scenario = contract.Scenario{
		Config: contract.Args{rate.Is(1.0 / 3), burst.Is(1<<53 + 1)},
		Steps: []contract.Step{
			contract.Repeat(100080, allow.With(n.Is(1)), sleep.With(d.Is(10*time.Second))),
			contract.Together(allow.With(n.Is(2)), allow.With(n.Is(0))),
		},
	}
)

// saved is version 1 of the format. Files like it are in users' repositories.
const saved = `{
  "version": 1,
  "package": "example.com/limit",
  "test": "TestBucket",
  "target": "bucket",
  "contract": "limiter",
  "invariant": "limiter.no-drift",
  "config": {"burst": "9007199254740993", "rate": "1/3s"},
  "steps": [
    {"repeat": 100080, "steps": [
      {"do": "allow", "n": 1},
      {"do": "sleep", "for": "10s"}
    ]},
    {"together": [
      {"do": "allow", "n": 2},
      {"do": "allow", "n": 0}
    ]}
  ]
}
`

func file() *corpus.File {
	return &corpus.File{
		Version: corpus.Version, Package: "example.com/limit", Test: "TestBucket",
		Target: "bucket", Contract: "limiter", Invariant: "limiter.no-drift", Scenario: corpus.Encode(scenario),
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestSaveAndLoad(t *testing.T) {
	root := t.TempDir()
	path := must(file().Save(root))
	if diff := cmp.Diff(saved, string(must(os.ReadFile(path)))); diff != "" {
		t.Errorf("the saved text (-want +got):\n%s", diff)
	}
	got := must(must(corpus.Load(path)).Decode(spec))
	if !got.Config.Equal(scenario.Config) || !slices.EqualFunc(got.Steps, scenario.Steps, contract.Step.Equal) {
		t.Errorf("loaded %v, want %v", got, scenario)
	}

	must(file().Save(root))
	for _, stray := range []string{"README.md", "._finder.json"} {
		if err := os.WriteFile(filepath.Join(filepath.Dir(path), stray), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if paths := must(corpusfile.Paths(corpusfile.Dir(root, "bucket"))); !slices.Equal(paths, []string{path}) {
		t.Errorf("after saving twice, Paths = %v, want only %s", paths, path)
	}
	if paths := must(corpusfile.Paths(corpusfile.Dir(root, "other"))); paths != nil {
		t.Errorf("with nothing saved, Paths = %v", paths)
	}
}

func TestParseReadsWhatEditorsSave(t *testing.T) {
	want := must(corpus.Parse([]byte(saved)))
	for name, text := range map[string]string{
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(saved, "\n", "\r\n"),
		"one line":        strings.Join(strings.Fields(saved), ""),
		"other key order": strings.ReplaceAll(saved, `"do": "allow", "n": 1`, `"n": 1, "do": "allow"`),
		"quoted numbers":  strings.NewReplacer(`"n": 2`, `"n": "2"`, "100080", `"100080"`, `"version": 1`, `"version": "1"`).Replace(saved),
		"floats":          strings.NewReplacer(`"n": 2`, `"n": 2.0`, "100080", "1.0008e5", `"version": 1`, `"version": 1.0`).Replace(saved),
		"a bare big one":  strings.Replace(saved, `"9007199254740993"`, "9007199254740993", 1),
	} {
		got, err := corpus.Parse([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestLoadNamesTheFileAndTheCause(t *testing.T) {
	const step = `{"do": "allow", "n": 1}`
	nested := func(depth int) string {
		return strings.Repeat(`{"repeat": 1, "steps": [`, depth) + step + strings.Repeat("]}", depth)
	}
	must(corpus.Parse([]byte(strings.Replace(saved, step, nested(corpusfile.MaxDepth-1), 1))))
	for _, tt := range []struct{ old, new, want string }{
		{saved, "", "empty"},
		{saved, saved[:200], "ends too soon"},
		{saved, saved + strings.Repeat(" ", corpusfile.MaxBytes), "larger than the limit"},
		{`"version": 1,`, "", `no "version"`},
		{`"version": 1,`, `"version": 3, "novelty": [],`, "newer"},
		{`"version": 1,`, `"version": 0,`, "no format version 0"},
		{`"target"`, `"traget"`, `unknown field "traget"`},
		{`"bucket"`, `""`, "incomplete"},
		{`"bucket"`, "7", `"target" cannot be a JSON number`},
		{`{"burst": "9007199254740993", "rate": "1/3s"}`, "null", "incomplete"},
		{`"1/3s"`, "[]", `"rate" is []`},
		{"100080", "0", "repeat is 0"},
		{"100080", "1.5", "repeat is 1.5"},
		{"100080", "1e30", "limit"},
		{"100080", "600000000", "unroll to more than the limit"},
		{step, nested(corpusfile.MaxDepth), "nested deeper"},
		{step, `{"together": []}`, "has no steps"},
		{step, `{"do": "repeat"}`, "a step is"},
		{step, "null", "a step is null"},
	} {
		path := filepath.Join(t.TempDir(), "bad.json")
		if err := os.WriteFile(path, []byte(strings.Replace(saved, tt.old, tt.new, 1)), 0o644); err != nil {
			t.Fatal(err)
		}
		_, err := corpus.Load(path)
		if err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("with %.40q: got %v, want the path and %q", tt.new, err, tt.want)
		}
	}
}

func TestDecodeRefusesWhatTheContractLacks(t *testing.T) {
	for _, tt := range []struct{ old, new, want string }{
		{`"do": "sleep"`, `"do": "nap"`, `step 1: step 2: unknown step "nap", want one of allow, sleep`},
		{`"rate"`, `"speed"`, `config: unknown field "speed", want one of rate, burst`},
		{`"n": 2`, `"n": 11`, "11"},
		{`"10s"`, `"soon"`, "soon"},
		{`"do": "allow", "n": 2`, `"do": "sleep"`, `"sleep" cannot be part of a together`},
	} {
		_, err := must(corpus.Parse([]byte(strings.Replace(saved, tt.old, tt.new, 1)))).Decode(spec)
		if err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("with %s: got %v, want %q", tt.new, err, tt.want)
		}
	}
}

func TestSavingAgainKeepsTheFirstFinder(t *testing.T) {
	root := t.TempDir()
	path := must(file().Save(root))
	again := file()
	again.Test = "FuzzBucket"
	if got := must(again.Save(root)); got != path {
		t.Errorf("saved as %s, want %s", got, path)
	}
	if diff := cmp.Diff(saved, string(must(os.ReadFile(path)))); diff != "" {
		t.Errorf("the file was rewritten:\n%s", diff)
	}

	for name, text := range map[string]string{"damaged": saved[:40], "edited": strings.Replace(saved, "100080", "3", 1)} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := must(corpus.Load(must(again.Save(root)))); got.Test != again.Test {
			t.Errorf("a file that is %s was taken for the scenario", name)
		}
	}
}
