package workertest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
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
		{Name: "group", New: group, NoLateSubmit: true, RecoversPanic: true, SurvivesGoexit: true},
		{Name: "pinned", New: stacking(workertest.Drain), Configs: []workertest.Config{{Size: 50}}},
	} {
		t.Run(target.Name, func(t *testing.T) {
			t.Parallel()
			r := props.Search(t, target, props.Effort(thorough.Effort(0.1)))
			for _, result := range r.Results {
				if result.Verdict != contract.Held {
					t.Error(result)
				}
			}
			t.Logf("%+v", r.Targets[0])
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
