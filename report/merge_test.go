package report_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/report"
)

// bug returns a violated result whose scenario has the steps, such as "submit=panic close".
func bug(steps string, edits ...func(*report.Result)) report.Result {
	r := report.Result{Verdict: contract.Violated, Checks: 1, Violation: &report.Violation{Message: steps}}
	for word := range strings.FieldsSeq(steps) {
		do, arg, _ := strings.Cut(word, "=")
		step := corpus.Step{Do: do}
		if arg != "" {
			step.Args = corpus.Values{"arg": arg}
		}
		r.Violation.Scenario.Steps = append(r.Violation.Scenario.Steps, step)
	}
	for _, edit := range edits {
		edit(&r)
	}
	return r
}

// describe gives the verdict of r, with its scenario or reason, and then those of its others.
func describe(r report.Result) string {
	text := strings.TrimSpace(string(r.Verdict) + " " + r.Reason)
	if r.Violation != nil {
		text += " " + r.Violation.Message
	}
	if r.Waiver != "" {
		text += " (" + r.Waiver + ")"
	}
	for _, other := range r.Others {
		text += ", " + describe(other)
	}
	return text
}

func TestMerge(t *testing.T) {
	unbroken := func(v contract.Verdict, reason string) report.Result {
		return report.Result{Verdict: v, Reason: reason}
	}
	held, doubted := unbroken(contract.Held, ""), unbroken(contract.Inconclusive, "it stalled")
	excused := doubted
	excused.Waiver = "slow"
	waived := func(r *report.Result) { r.Verdict, r.Waiver = contract.Waived, "known" }
	follows := func(r *report.Result) { r.Violation.Follows = "pool.other" }
	with := func(other report.Result) func(*report.Result) {
		return func(r *report.Result) { r.Others = append(r.Others, other) }
	}
	crash := func(at string) func(*report.Result) {
		return func(r *report.Result) { r.Violation.Stacks = "main.f()\n\t/src/" + at }
	}
	paused := func(r *report.Result) {
		r.Violation.Scenario.Schedule = &corpus.Schedule{Pauses: []corpus.Values{{"at": "pool.go:41"}}}
	}
	repeated := func(times int64) func(*report.Result) {
		return func(r *report.Result) {
			r.Violation.Scenario.Steps = []corpus.Step{{Do: "repeat", Times: times, Steps: r.Violation.Scenario.Steps}}
		}
	}
	for name, tt := range map[string]struct {
		a, b report.Result
		want string
	}{
		"held beats not exercised":    {held, unbroken(contract.NotExercised, "no hook"), "held"},
		"a doubt beats held":          {held, doubted, "inconclusive it stalled"},
		"a violation beats a doubt":   {doubted, bug("get"), "violated get"},
		"a waived bug beats held":     {held, bug("get", waived), "waived get (known)"},
		"a doubt keeps a waived bug":  {doubted, bug("get", waived), "inconclusive it stalled, waived get (known)"},
		"a waiver does not spread":    {doubted, excused, "inconclusive it stalled"},
		"how long it held":            {held, unbroken(contract.Held, "for a day"), "held for a day"},
		"fewer steps":                 {bug("get get put"), bug("get"), "violated get"},
		"fewer repeats":               {bug("sleep=1s", repeated(9)), bug("sleep=2s", repeated(2)), "violated sleep=2s"},
		"other calls":                 {bug("get"), bug("put close"), "violated get, violated put close"},
		"other choices":               {bug("run=panic"), bug("run=block get"), "violated run=panic, violated run=block get"},
		"a race and a plain bug":      {bug("get"), bug("together get"), "violated get, violated together get"},
		"one window":                  {bug("get", paused), bug("put close", paused), "violated get"},
		"crashes at one line":         {bug("get", crash("a.go:1")), bug("put close", crash("a.go:1")), "violated get"},
		"crashes at two lines":        {bug("get", crash("a.go:1")), bug("get get", crash("a.go:2")), "violated get, violated get get"},
		"the loser's others":          {bug("get"), bug("get get", with(bug("put close"))), "violated get, violated put close"},
		"others of one cause":         {bug("get", with(bug("put put put"))), bug("put put"), "violated get, violated put put"},
		"an accepted bug stays apart": {bug("get get"), bug("get", waived), "violated get get, waived get (known)"},
		"a cause beats an effect":     {bug("get put"), bug("close", follows), "violated get put"},
		"an effect beats a waiver":    {bug("get", waived), bug("close", follows), "violated close, waived get (known)"},
	} {
		tt.a.Checks, tt.a.Passed = 10, []string{"x", "y"}
		tt.b.Checks, tt.b.Passed = 5, []string{"z", "y"}
		before := describe(tt.a) + describe(tt.b)
		for _, got := range []report.Result{tt.a.Merge(tt.b), tt.b.Merge(tt.a), tt.a.Merge(tt.b).Merge(report.Result{Verdict: contract.NotExercised})} {
			if describe(got) != tt.want || got.Checks != 15 || !cmp.Equal(got.Passed, []string{"x", "y", "z"}) {
				t.Errorf("%s: got %q with %d checks and the passes %v, want %q with 15 and [x y z]", name, describe(got), got.Checks, got.Passed, tt.want)
			}
		}
		if got := describe(tt.a.Merge(tt.b).Merge(tt.b)); got != tt.want {
			t.Errorf("%s: given twice, got %q, want %q", name, got, tt.want)
		}
		if after := describe(tt.a) + describe(tt.b); after != before {
			t.Errorf("%s: the arguments changed from %q to %q", name, before, after)
		}
	}

	t.Run("reasons", func(t *testing.T) {
		sum := doubted
		for _, reason := range []string{"3 of 90 waited at a.go:7", "1,200 of 5,000 waited at a.go:7", "2 of 9 waited at a.go:12", ""} {
			sum = sum.Merge(unbroken(contract.Inconclusive, reason))
		}
		if want := "it stalled; 3 of 90 waited at a.go:7; 2 of 9 waited at a.go:12"; sum.Reason != want {
			t.Errorf("got %q, want %q", sum.Reason, want)
		}
	})
}
