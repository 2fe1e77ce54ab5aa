package breakertest

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
)

func (t *Target) declarations() (all []contract.Declaration) {
	offer := func(undeclared bool, line, givesUp string, set func(*Target)) {
		if undeclared {
			all = append(all, contract.Declare(*t, line, givesUp, set))
		}
	}
	offer(!t.OneSuccess, "OneSuccess: true,",
		"It is never asked to wait for more than one trial to succeed.",
		func(t *Target) { t.OneSuccess = true })
	offer(t.TrialLimit == OwnSetting || t.TrialLimit == OneTrial, "TrialLimit: breakertest.AsSuccesses,",
		"Its limit on trials is never other than the successes that close it.",
		func(t *Target) { t.TrialLimit = AsSuccesses })
	offer(t.TrialLimit != OneTrial, "TrialLimit: breakertest.OneTrial,",
		"It is never asked to let several trials run at once.",
		func(t *Target) { t.TrialLimit = OneTrial })
	offer(t.LateResults == Ignored, "LateResults: breakertest.MayCount,",
		"A call that ends after a change of state may count in the new one.",
		func(t *Target) { t.LateResults = MayCount })
	offer(!t.ForgetsFailures, "ForgetsFailures: true,",
		"Only failures that come at one instant must open it.",
		func(t *Target) { t.ForgetsFailures = true })
	offer(!t.KeepsFailures, "KeepsFailures: true,",
		"Failures with successes between them may open it.",
		func(t *Target) { t.KeepsFailures = true })
	for _, slack := range []struct {
		text  string
		value time.Duration
	}{{"time.Millisecond", time.Millisecond}, {"100 * time.Millisecond", 100 * time.Millisecond}, {"time.Second", time.Second}} {
		offer(t.Slack < slack.value, "Slack: "+slack.text+",",
			fmt.Sprintf("The cooldown may end %v early or late.", slack.value),
			func(t *Target) { t.Slack = slack.value })
	}
	offer(!t.PacesTrials, "PacesTrials: true,",
		"A cooldown after a trial began, another may begin, and until then none need.",
		func(t *Target) { t.PacesTrials = true })
	offer(t.LateResults != MayClose, "LateResults: breakertest.MayClose,",
		"A slow call that succeeds while it is open may close it before the cooldown is over.",
		func(t *Target) { t.LateResults = MayClose })
	offer(!t.ByRate, "ByRate: true,",
		"It may open at any time after Threshold failures, and must only if it has seen nothing else.",
		func(t *Target) { t.ByRate = true })
	offer(t.TrialLimit != NoLimit, "TrialLimit: breakertest.NoLimit,",
		"Any number of calls may reach the service while it is half-open.",
		func(t *Target) { t.TrialLimit = NoLimit })
	offer(!t.NoPanics, "NoPanics: true,",
		"The service never panics, so a panic may leave the breaker turning calls away for good.",
		func(t *Target) { t.NoPanics = true })
	return all
}
