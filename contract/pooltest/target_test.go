package pooltest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/props"
)

func TestASemaphoreHasNoInvariantsAboutResources(t *testing.T) {
	r := props.Search(t, pooltest.Target{Name: "semaphore", New: channelSemaphore}, props.Effort(0.05))
	if others := r.With(contract.NotExercised); len(others) > 0 || r.Result("pool.reuses-idle") != nil {
		t.Errorf("got %v, want only what a semaphore can be held to", r.Results)
	}
}

func TestAnUndeclaredPolicyIsNamed(t *testing.T) {
	const name = "pool.refuses-only-when-full"
	result := props.Search(t, pooltest.Target{Name: "refusing", New: coarse(0)}, props.Until(name)).Result(name)
	if !strings.Contains(result.String(), "set RefusesWhenFull") {
		t.Error(result)
	}
}

func TestBadTargets(t *testing.T) {
	for want, target := range map[string]pooltest.Target{
		"needs a New":        {},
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
