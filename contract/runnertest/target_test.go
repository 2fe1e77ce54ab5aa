package runnertest_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

func wantOnly(t *testing.T, rep *report.Report, verdicts ...contract.Verdict) {
	t.Helper()
	if len(rep.Results) == 0 {
		t.Fatalf("no results: %+v", rep.Targets)
	}
	for _, res := range rep.Results {
		if !slices.Contains(verdicts, res.Verdict) {
			t.Errorf("%s is %s %s: %+v", res.Invariant, res.Verdict, res.Reason, res.Violation)
		}
	}
}

func TestBadTargets(t *testing.T) {
	pin := func(c config) runnertest.Target {
		return runnertest.Target{Name: "r", New: waitsFirst, Configs: []config{{Max: time.Second}, c}}
	}
	fromEnd, retrying := pin(config{Max: time.Second, Burst: 2}), pin(config{})
	fromEnd.Gap, retrying.RetriesOnError = runnertest.EndToStart, true
	for want, target := range map[string]runnertest.Target{
		"needs a New":                 {Name: "r"},
		"Gap is 7":                    {Name: "r", New: waitsFirst, Gap: 7},
		"Configs[1], Max is 0s":       pin(config{}),
		"Min is -1ns, want 0 to 7d":   pin(config{Min: -1, Max: time.Second}),
		"at least Min (1m)":           pin(config{Min: time.Minute, Max: time.Second}),
		"Retry is -1ns":               pin(config{Max: time.Second, Retry: -1}),
		"Burst is 1001":               pin(config{Max: time.Second, Burst: 1001}),
		"as Gap is EndToStart":        fromEnd,
		"want none of":                {Name: "r", New: waitsFirst, Gap: runnertest.Debounced, RetriesOnError: true},
		"Resolution is -1s":           {Name: "r", New: waitsFirst, Resolution: -time.Second},
		"sets NoBurst":                {Name: "r", New: waitsFirst, NoBurst: true, Configs: []config{{Max: time.Second, Burst: 2}}},
		"sets NoMin":                  {Name: "r", New: waitsFirst, NoMin: true, Configs: []config{{Min: 1, Max: time.Second}}},
		"multiples of its Resolution": {Name: "r", New: waitsFirst, Resolution: time.Minute, Configs: []config{{Max: time.Second}}},
		"sets RetriesOnError":         retrying,
	} {
		if _, err := target.Spec(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestInvariantsOfMissingOperationsAreLeftOut(t *testing.T) {
	rep := props.Search(t, runnertest.Target{
		Name: "periodic-only",
		New: func(c config, fn func() error) (runnertest.Ops, error) {
			ops, err := waitsFirst(c, fn)
			return runnertest.Ops{Loop: ops.Loop}, err
		},
	}, props.Effort(0.02))
	wantOnly(t, rep, contract.Held)
	if res := rep.Result("runner.serves-trigger"); res != nil {
		t.Errorf("got %+v for a runner with no Trigger", res)
	}
}
