package backofftest

import (
	"time"

	"github.com/shakedown/shakedown/contract"
)

var (
	withinBounds = &contract.Invariant{
		Name:      "backoff.within-bounds",
		Guarantee: "However many attempts fail, each delay is from Base to Max, give or take the jitter.",
		Unmet:     "no outage was long enough for the delays to reach Max",
	}
	grows = &contract.Invariant{
		Name:      "backoff.grows",
		Guarantee: "Without jitter, the first delay is Base and each is Factor times the last, up to Max.",
		Needs:     []*contract.Op{noJitter},
	}
	jitterInRange = &contract.Invariant{
		Name:      "backoff.jitter-in-range",
		Guarantee: "With jitter, each delay is in the declared range around what it would be without.",
		Needs:     []*contract.Op{hasJitter},
	}
	jitterSpreads = &contract.Invariant{
		Name:      "backoff.jitter-spreads",
		Guarantee: "A hundred jittered delays cover at least a quarter of their range.",
		Unmet:     "fewer than a hundred delays in one scenario had a range that Max, Budget and Slack left whole, or they came from too few attempts to rule out a fixed seed",
		Needs:     []*contract.Op{hasJitter},
	}
	withinBudget = &contract.Invariant{
		Name:      "backoff.within-budget",
		Guarantee: "The delays never add up to more than the budget.",
		Unmet:     "no outage was long enough for the delays to use up the budget",
		Needs:     []*contract.Op{hasBudget},
	}
	keepsTrying = &contract.Invariant{
		Name:      "backoff.keeps-trying",
		Guarantee: "It gives up only when the next delay might not fit in the budget, or after MaxAttempts.",
		Unmet:     "no outage went on through a delay to the end of the budget, or to MaxAttempts",
	}
	withinAttempts = &contract.Invariant{
		Name:      "backoff.within-attempts",
		Guarantee: "It makes no more than MaxAttempts attempts.",
		Unmet:     "no outage came to MaxAttempts with some of the budget left",
	}
	resets = &contract.Invariant{
		Name:      "backoff.resets",
		Guarantee: "After Reset the delays, the budget and the count of attempts start afresh.",
		Needs:     []*contract.Op{hasProgress},
		Unmet:     "no Reset came after the delays had grown, or the budget or the attempts had been spent",
	}
	honoursContext = &contract.Invariant{
		Name:      "backoff.honours-context",
		Guarantee: "Once its context has ended, Retry waits no more.",
		Unmet:     "no context ended while Retry had a delay ahead of it",
		Needs:     []*contract.Op{opRetry},
	}
	reportsOutcome = &contract.Invariant{
		Name:      "backoff.reports-outcome",
		Guarantee: "Retry returns nil as soon as an attempt succeeds, and an error if none did.",
		Needs:     []*contract.Op{opRetry},
	}
	checksConfig = &contract.Invariant{
		Name:      "backoff.checks-config",
		Guarantee: "A configuration is refused if it makes no sense, and only then.",
	}
)

func (t *Target) invariants() []*contract.Invariant {
	all := []*contract.Invariant{
		withinBounds, grows, jitterInRange, jitterSpreads, withinBudget, keepsTrying, resets,
	}
	if !t.NoContext {
		all = append(all, honoursContext)
	}
	all = append(all, reportsOutcome)
	if t.MaxAttempts > 0 {
		all = append(all, withinAttempts)
	}
	if t.ChecksConfig {
		all = append(all, checksConfig)
	}
	return all
}

func (t *Target) checkRefusesInvalid(run contract.Run, c Config) {
	for _, bad := range t.invalidConfigs(c) {
		run.Spend(time.Microsecond)
		_, err := t.New(bad)
		run.Check(checksConfig, err != nil, "it took %+v, want it refused", bad)
	}
}
