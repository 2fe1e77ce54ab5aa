package queuetest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/queuetest"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

var fullQueue = queuetest.Target{
	Name: "thorough", New: design{drains: queuetest.ForAll}.build,
	DrainWaits: queuetest.ForAll, SecondShutDown: queuetest.EndsDrain, Slack: time.Nanosecond,
}

func TestCorrectQueuesPass(t *testing.T) {
	for _, target := range []queuetest.Target{
		fullQueue,
		{Name: "table", New: design{}.build},
		{Name: "channel", New: channel, KeepsDuplicates: true, NoLateAdds: true},
		{Name: "endless", New: endless, KeepsDuplicates: true},
		{Name: "polling", New: design{poll: 200 * time.Millisecond}.build},
		{Name: "one-entry", New: design{oneEntry: true, drops: true}.build, AddReplacesDelay: true, DropsOnShutDown: true},
		{Name: "in-turn", New: design{keepsDuplicates: true, stubborn: true}.build, KeepsDuplicates: true, SecondShutDown: queuetest.Allowed},
		{Name: "jobs", New: design{keepsDuplicates: true, shares: true}.build, KeepsDuplicates: true, SharesItems: true},
	} {
		t.Run(target.Name, func(t *testing.T) {
			t.Parallel()
			for _, result := range props.Search(t, target, props.Effort(thorough.Effort(0.1))).Results {
				if result.Verdict != contract.Held {
					t.Error(result)
				}
			}
		})
	}
}

func FuzzQueue(f *testing.F) { fuzz.Check(f, fullQueue) }

func TestAQueueThatWasNeverPressedHoldsLittle(t *testing.T) {
	r := props.Replay(t, fullQueue, corpus.Scenario{Config: corpus.Values{"workers": "2"}, Steps: []corpus.Step{{Do: "add"}, {Do: "get"}}})
	for _, name := range []string{"one-worker-an-item", "folds-duplicates", "no-stranded-worker", "not-early", "not-late", "drain-waits"} {
		if result := r.Result("queue." + name); result.Verdict != contract.NotExercised || result.Reason == "" {
			t.Errorf("got %v, want it not exercised, with a reason", result)
		}
	}
}

func TestBadTargets(t *testing.T) {
	for want, target := range map[string]queuetest.Target{
		"needs a New":          {},
		"DrainWaits is 7":      {New: channel, DrainWaits: 7},
		"SecondShutDown is -1": {New: channel, SecondShutDown: -1},
		"Slack is -1s":         {New: channel, Slack: -time.Second},
		"Workers is 0":         {New: channel, Configs: []queuetest.Config{{}}},
		"Workers is 1001":      {New: channel, Configs: []queuetest.Config{{Workers: 1001}}},
		"Backoff is 1h":        {New: channel, Configs: []queuetest.Config{{Workers: 1, Backoff: time.Hour}}},
	} {
		if _, err := target.Spec(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
