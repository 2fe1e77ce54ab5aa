package workertest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/props"
)

func TestCorrectPoolsPass(t *testing.T) {
	for _, target := range []workertest.Target{
		{Name: "locked-hand-off", New: lockedChannel(0)},
		{Name: "locked-bounded-queue", New: lockedChannel(2), WhenFull: workertest.Queue},
		{Name: "refusing", New: refusing, WhenFull: workertest.Refuse, RecoversPanic: true, SurvivesGoexit: true},
		{Name: "polling", New: polling, RecoversPanic: true, StopsOnCancel: true},
		{Name: "draining", New: stacking(workertest.Drain), WhenFull: workertest.Queue, RecoversPanic: true, SurvivesGoexit: true},
		{Name: "dropping", New: stacking(workertest.Drop), OnClose: workertest.Drop},
		{Name: "leaving", New: stacking(workertest.NoWait), OnClose: workertest.NoWait},
		{Name: "pinned", New: stacking(workertest.Drain), Configs: []workertest.Config{{Size: 50}}},
	} {
		t.Run(target.Name, func(t *testing.T) {
			t.Parallel()
			r := props.Search(t, target, props.Effort(0.1))
			for _, result := range r.Results {
				if result.Verdict != contract.Held {
					t.Error(result)
				}
			}
			t.Logf("%+v", r.Targets[0])
		})
	}
}

func TestAnUndeclaredPolicyIsNamed(t *testing.T) {
	for _, c := range []struct {
		target         workertest.Target
		breaks, saying string
	}{
		{workertest.Target{Name: "refuses", New: refusing}, "workers.when-full", "set WhenFull to Refuse"},
		{workertest.Target{Name: "does-not-queue", New: polling, WhenFull: workertest.Queue}, "workers.when-full", "set WhenFull to Block"},
		{workertest.Target{Name: "does-not-refuse", New: polling, WhenFull: workertest.Refuse}, "workers.when-full", "set WhenFull to Block"},
		{workertest.Target{Name: "polls", New: polling, Slack: time.Millisecond}, "workers.no-stranded-task", "raise Slack"},
		{workertest.Target{Name: "drops", New: stacking(workertest.Drop)}, "workers.runs-once", "set OnClose to Drop"},
		{workertest.Target{Name: "leaves", New: stacking(workertest.NoWait), OnClose: workertest.Drop}, "workers.close-waits", "set OnClose to NoWait"},
	} {
		t.Run(c.target.Name, func(t *testing.T) {
			t.Parallel()
			result := props.Search(t, c.target, props.Until(c.breaks)).Result(c.breaks)
			if result.Verdict != contract.Violated || !strings.Contains(result.Violation.Message, c.saying) {
				t.Errorf("got %v\nwant it violated, saying %q", result, c.saying)
			}
		})
	}
}

func TestBadTargets(t *testing.T) {
	for want, target := range map[string]workertest.Target{
		"needs a New":   {},
		"WhenFull is 7": {New: refusing, WhenFull: 7},
		"OnClose is -1": {New: refusing, OnClose: -1},
		"Slack is -1s":  {New: refusing, Slack: -time.Second},
		"Size is 0":     {New: refusing, Configs: []workertest.Config{{}}},
		"Size is 10001": {New: refusing, Configs: []workertest.Config{{Size: 10_001}}},
	} {
		if _, err := target.Spec(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
