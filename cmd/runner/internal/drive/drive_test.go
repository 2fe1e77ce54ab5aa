package drive

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

// The schedule is simulated: each target takes its share, on the first free core.
func TestSharesFillTheBudget(t *testing.T) {
	const budget = time.Hour
	for cores := 1; cores <= 8; cores++ {
		for targets := 1; targets <= 40; targets++ {
			free := make([]time.Duration, cores)
			fair := budget / time.Duration((targets+cores-1)/cores)
			for waiting := targets; waiting > 0; waiting-- {
				slices.Sort(free)
				got := share(budget, free[0], waiting, cores)
				free[0] += got
				if got < fair-time.Microsecond {
					t.Fatalf("%d targets on %d cores: one got %v, want at least %v", targets, cores, got, fair)
				}
			}
			if end := slices.Max(free); end != budget {
				t.Fatalf("%d targets on %d cores ended at %v, want %v", targets, cores, end, budget)
			}
		}
	}
	if late, none := share(time.Second, time.Minute, 1, 2), share(0, time.Minute, 1, 2); late != minShare || none != 0 {
		t.Errorf("got %v past the budget and %v with none, want %v and 0", late, none, minShare)
	}
}

func TestConclude(t *testing.T) {
	target := report.Target{Name: "bucket", Test: "TestA"}
	died := errors.New("it died")
	for name, tt := range map[string]struct {
		test    string
		verdict contract.Verdict
		partial bool
		runErr  error
		code    int
		says    string
	}{
		"held":                    {"TestA", contract.Held, false, nil, report.ExitHeld, ""},
		"violated":                {"TestA", contract.Violated, false, died, report.ExitViolated, ""},
		"failed for another case": {"TestA", contract.Held, false, died, report.ExitError, "it died"},
		"died midway":             {"TestA", contract.Held, true, died, report.ExitError, "it died"},
		"died after a finding":    {"TestA", contract.Violated, true, died, report.ExitViolated, "it died"},
		"left midway":             {"TestA", contract.Held, true, nil, report.ExitError, "before its search"},
		"only a subtest reported": {"TestA/sub", contract.Held, false, nil, report.ExitError, "without reaching"},
		"died before reporting":   {"TestA/sub", contract.Held, false, died, report.ExitError, "it died"},
	} {
		inv := &invocation{bin: &binary{}, out: t.TempDir()}
		written := report.Report{
			Partial: tt.partial,
			Targets: []report.Target{{Name: "bucket", Test: tt.test}},
			Results: []report.Result{{Target: "bucket", Test: tt.test, Invariant: "limiter.no-drift", Verdict: tt.verdict}},
		}
		if err := written.Save(filepath.Join(inv.out, "1.json")); err != nil {
			t.Fatal(err)
		}
		r := inv.conclude(target, tt.runErr)
		why := r.Targets[0].Error
		if r.ExitCode() != tt.code || !strings.Contains(why, tt.says) || (why == "") != (tt.says == "") {
			t.Errorf("%s: got exit %d and %q, want %d and %q", name, r.ExitCode(), why, tt.code, tt.says)
		}
		if why != "" && len(r.With(contract.Held)) > 0 {
			t.Errorf("%s: a target that could not be run is shown to hold", name)
		}
	}
}

func TestExcerptKeepsBothEnds(t *testing.T) {
	var e excerpt
	for _, text := range []string{"first", strings.Repeat("x", 1<<20), "last"} {
		if n, err := e.Write([]byte(text)); n != len(text) || err != nil {
			t.Fatalf("Write = %d, %v", n, err)
		}
	}
	got := e.String()
	if len(got) > 3*excerptBytes || !strings.HasPrefix(got, "first") || !strings.HasSuffix(got, "last") || !strings.Contains(got, "left out") {
		t.Errorf("got %d bytes: %.20s ... %s", len(got), got, got[len(got)-20:])
	}
}
