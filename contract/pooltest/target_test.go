package pooltest_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

func TestASemaphoreHasNoInvariantsAboutResources(t *testing.T) {
	r := props.Search(t, pooltest.Target{Name: "semaphore", New: channelSemaphore}, props.Effort(0.05))
	if others := r.With(contract.NotExercised); len(others) > 0 || r.Result("pool.reuses-idle") != nil {
		t.Errorf("got %v, want only what a semaphore can be held to", r.Results)
	}
}

func TestWhatIsMeantGetsItsLines(t *testing.T) {
	thorough.Only(t)
	strict := httpClient(exactly, 0)
	strict.FreesBeforeClose = false
	for want, target := range map[string]pooltest.Target{
		"RefusesWhenFull: true,Takes: pooltest.SizeOnly,": {Name: "refusing", New: coarse(0)},
		"FreesBeforeClose: true,":                         strict,
	} {
		t.Run(target.Name, func(t *testing.T) {
			t.Parallel()
			var lines []string
			if hint := props.Search(t, target, props.Effort(0.2)).Targets[0].Hint; hint != nil {
				for _, d := range hint.Lines {
					lines = append(lines, d.Line)
				}
			}
			slices.Sort(lines)
			if got := strings.Join(lines, ""); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestBadTargets(t *testing.T) {
	for want, target := range map[string]pooltest.Target{
		"needs a New":        {},
		"not both":           {New: channelSemaphore, Connect: httpClient(exactly, 0).Connect},
		"has a Serve":        {New: channelSemaphore, Serve: pooltest.Reply("")},
		"are for New":        {Connect: httpClient(exactly, 0).Connect, Keyed: true},
		"Takes is 64":        {New: channelSemaphore, Takes: 64},
		"MinIdle is 2":       {New: channelSemaphore, Configs: []pooltest.Config{{Size: 1, MinIdle: 2}}},
		"MaxLifetime is -1s": {New: channelSemaphore, Configs: []pooltest.Config{{Size: 1, MaxLifetime: -time.Second}}},
		"Size is 0":          {New: channelSemaphore, Configs: []pooltest.Config{{}}},
		"10000 leases":       {New: channelSemaphore, Configs: []pooltest.Config{{Size: 100, PerResource: 101}}},
		"IdleTimeout is -1s": {New: channelSemaphore, Configs: []pooltest.Config{{Size: 1, IdleTimeout: -time.Second}}},
		"does not share":     {New: channelSemaphore, Weighted: true, Configs: []pooltest.Config{{Size: 1, PerResource: 2}}},
		"Slack is -1s":       {New: channelSemaphore, Slack: -time.Second},
		"Retain is -1":       {New: channelSemaphore, Retain: -1},
		"Queue is -2":        {New: channelSemaphore, Queue: -2},
		"LeaseTTL is 1s":     {New: channelSemaphore, LeaseTTL: time.Second},
	} {
		if _, err := target.Spec(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
