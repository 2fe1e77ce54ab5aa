package search_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/search"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

// told returns each bug as its steps, and the invariants that it breaks in order.
func told(r *report.Report) (bugs []string) {
	for _, b := range r.Bugs() {
		text := strings.Join(b.Violation.Steps, "; ") + ": " + string(b.Verdict) + " " + b.Invariant
		for _, echo := range b.Violation.Also {
			text += " " + echo.Invariant
		}
		bugs = append(bugs, text)
	}
	slices.Sort(bugs)
	return bugs
}

func wantTold(t *testing.T, r *report.Report, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, told(r)); diff != "" {
		t.Errorf("bugs (-want +got):\n%s", diff)
	}
}

func TestOneBugIsToldOnceAndByItsFirstInvariant(t *testing.T) {
	t.Parallel()
	r := props.Search(t, onThird(func(r contract.Run) {
		r.Fail(second, "this breaks first")
		r.Fail(first, "and this follows")
	}), brief)
	wantTold(t, r, "repeat 3 times (poke): violated toy.second toy.first")
	if follower := r.Result("toy.first"); follower.Verdict != contract.Violated || follower.Violation.Follows != "toy.second" {
		t.Errorf("got %v, want it violated all the same", follower)
	}
}

// twoBugs breaks one invariant at any poke, if easy is set, and after many idle steps.
func twoBugs(easy bool) *contract.Spec {
	target := toy(nil)
	target.Play = func(r contract.Run) {
		r.Offer(opRare, false)
		r.Pass(second)
		idled := 0
		for step := range r.Steps() {
			if step.Op == opIdle {
				idled++
			}
			r.Check(first, (!easy || step.Op != opPoke) && idled < 9, "it broke")
		}
	}
	return target
}

func TestAnEasyBugDoesNotHideAHarderOne(t *testing.T) {
	t.Parallel()
	wantTold(t, props.Search(t, twoBugs(true), brief), "poke: violated toy.first", "repeat 9 times (idle): violated toy.first")
}

func TestCrashesAreToldApartByTheirLines(t *testing.T) {
	t.Parallel()
	r := props.Search(t, toy(func(r contract.Run, n int) {
		if size.In(r.Config()) == 1 {
			panic("here")
		}
		if n == 4 {
			panic("there")
		}
	}), brief)
	wantTold(t, r, "poke: violated toy.no-crash", "repeat 4 times (poke): violated toy.no-crash")
}

func TestWhatBrokeBeforeACrashOrAStallIsKept(t *testing.T) {
	for name, then := range map[string]func(){
		"exit":   func() { os.Exit(3) },
		"goexit": runtime.Goexit,
		"stall": func() {
			in, out, _ := os.Pipe()
			defer func() { _ = out.Close() }()
			_, _ = in.Read(make([]byte, 1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			target := onePoke(func(r contract.Run) { r.Fail(first, "it broke"); then() })
			violationOf(t, props.Replay(t, target, corpus.Scenario{Steps: []corpus.Step{{Do: "poke"}}}), "toy.first")
			if name != "stall" { // each play of that takes seconds
				violationOf(t, props.Search(t, target, brief), "toy.first")
			}
		})
	}
}

func TestAnAcceptedBugKeepsItsInvariant(t *testing.T) {
	if os.Getenv(settings.Out) != "" {
		t.Skip("its targets are toys, and no part of a report")
	}
	accept := func(t *testing.T, target *contract.Spec, steps ...corpus.Step) *report.Report {
		corpusDir, out := t.TempDir(), t.TempDir()
		for _, step := range steps {
			file := corpus.File{Target: "toy", Contract: "toy", Invariant: "toy.first", Accepted: "not yet"}
			file.Config, file.Steps = corpus.Values{}, []corpus.Step{step}
			if _, err := file.Save(corpusDir); err != nil {
				t.Fatal(err)
			}
		}
		props.Check(t, target, brief, props.Corpus(corpusDir), func(o *search.Options) { o.Out = out })
		paths, _ := filepath.Glob(filepath.Join(out, "*.json"))
		r, err := report.Load(strings.Join(paths, ""))
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	poke, idle := corpus.Step{Do: "poke"}, corpus.Step{Do: "repeat", Times: 9, Steps: []corpus.Step{{Do: "idle"}}}
	t.Run("both", func(t *testing.T) {
		r := accept(t, twoBugs(true), poke, idle)
		wantTold(t, r, "poke: waived toy.first", "repeat 9 times (idle): waived toy.first")
		if r.ExitCode() != report.ExitHeld {
			t.Errorf("it exits %d, want 0", r.ExitCode())
		}
	})
	t.Run("one is mended", func(t *testing.T) {
		if r := accept(t, twoBugs(false), poke, idle); len(r.Targets[0].Mended) != 1 {
			t.Errorf("got %q, want the file of the poke", r.Targets[0].Mended)
		}
	})
	t.Run("another fails", func(t *testing.T) {
		if output, passed := child(t, "accepted"); passed || !strings.Contains(output, "waived: toy.first") || !strings.Contains(output, "repeat 9 times (idle)") {
			t.Errorf("it passed: %t, want one bug waived and one that fails\n%s", passed, output)
		}
	})
}
