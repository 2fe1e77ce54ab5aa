package backofftest

import (
	"slices"

	"github.com/shakedown/shakedown/contract"
)

var (
	withinBounds = &contract.Invariant{
		Name:      "backoff.within-bounds",
		Guarantee: "However many attempts fail, each delay is from Base to Max, give or take the jitter.",
	}
	grows = &contract.Invariant{
		Name:      "backoff.grows",
		Guarantee: "Without jitter, the first delay is Base and each is Factor times the last, up to Max.",
	}
	jitterInRange = &contract.Invariant{
		Name:      "backoff.jitter-in-range",
		Guarantee: "With jitter, each delay is in the declared range around what it would be without.",
	}
	jitterSpreads = &contract.Invariant{
		Name:      "backoff.jitter-spreads",
		Guarantee: "A hundred jittered delays cover at least a quarter of their range.",
	}
	withinBudget = &contract.Invariant{
		Name:      "backoff.within-budget",
		Guarantee: "The delays never add up to more than the budget.",
	}
	keepsTrying = &contract.Invariant{
		Name:      "backoff.keeps-trying",
		Guarantee: "It gives up only when the next delay might not fit in the budget.",
	}
	resets = &contract.Invariant{
		Name:      "backoff.resets",
		Guarantee: "After Reset the delays and the budget start afresh.",
		Needs:     []*contract.Op{opReset},
	}
	honoursContext = &contract.Invariant{
		Name:      "backoff.honours-context",
		Guarantee: "Once its context has ended, Retry waits no more.",
		Needs:     []*contract.Op{opRetry},
	}
	reportsOutcome = &contract.Invariant{
		Name:      "backoff.reports-outcome",
		Guarantee: "Retry returns nil as soon as an attempt succeeds, and an error if none did.",
		Needs:     []*contract.Op{opRetry},
	}
)

// invariants leaves out those that no pinned configuration can put to the test.
func (t *Target) invariants() []*contract.Invariant {
	all := []*contract.Invariant{withinBounds}
	add := func(applies func(Config) bool, invariants ...*contract.Invariant) {
		if len(t.Configs) == 0 || slices.ContainsFunc(t.Configs, applies) {
			all = append(all, invariants...)
		}
	}
	add(func(c Config) bool { return c.Jitter == 0 }, grows)
	add(func(c Config) bool { return c.Jitter > 0 }, jitterInRange, jitterSpreads)
	add(func(c Config) bool { return c.Budget > 0 }, withinBudget)
	return append(all, keepsTrying, resets, honoursContext, reportsOutcome)
}
