package intervaltest

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A Target is some arithmetic to check. Name and at least one function are
// required. The functions must depend on their arguments alone. Rates are per second.
type Target struct {
	Name string
	// Waive maps the name of an invariant to the reason why it may be broken.
	Waive map[string]string

	// ToInterval is 1s / rate, and ToRate is its inverse.
	ToInterval func(rate float64) time.Duration
	ToRate     func(interval time.Duration) float64
	// ToDuration is the time in which rate earns tokens, and ToTokens is its inverse.
	ToDuration func(tokens, rate float64) time.Duration
	ToTokens   func(d time.Duration, rate float64) float64
	// Scale is d x factor.
	Scale func(d time.Duration, factor float64) time.Duration
	// Backoff is base x Factor^attempt, capped at limit. Attempts count from 0, and
	// 0 < base <= limit.
	Backoff func(base, limit time.Duration, attempt int) time.Duration
	// Jitter moves d by up to fraction x d, as random says. The fraction is in
	// (0, 1] and random is in [0, 1). The usual formulas (symmetric, additive,
	// subtractive, full) are recognised and held to their exact value, and any
	// other to that range.
	Jitter func(d time.Duration, fraction, random float64) time.Duration

	// Factor is what Backoff grows by, from 1 to 100. Zero means 2.
	Factor float64
	// A result may be off by Tolerance times its exact value, and a duration by
	// Slack besides. Zero means 1e-12 and 2ns.
	Tolerance float64
	Slack     time.Duration
	// Longest, if set, declares the domain: no call is made in which a duration,
	// given or due, is longer. Otherwise a result too long for a Duration must saturate.
	Longest time.Duration
	// Nonsense also tries NaN, infinite and negative arguments, zero divisors and a
	// jitter of zero, on which correct code differs. Backoff is never given any.
	Nonsense bool
}

// Spec implements [contract.Target].
func (t Target) Spec() (*contract.Spec, error) {
	t.Factor, t.Tolerance, t.Slack = cmp.Or(t.Factor, 2), cmp.Or(t.Tolerance, 1e-12), cmp.Or(t.Slack, 2*time.Nanosecond)
	if err := t.validate(); err != nil {
		return nil, fmt.Errorf("interval %q: %w", t.Name, err)
	}
	return &contract.Spec{
		Name:         t.Name,
		Contract:     "interval",
		Invariants:   t.invariants(),
		Waive:        t.Waive,
		Ops:          t.ops(),
		DrawSteps:    t.drawSteps,
		Declarations: t.declarations,
		Play:         t.play,
		StepCost:     20 * time.Microsecond,
	}, nil
}

func (t *Target) validate() error {
	switch {
	case len(t.ops()) == 0:
		return errors.New("it needs a function to check, such as Scale")
	case !(t.Factor >= 1 && t.Factor <= 100):
		return fmt.Errorf("its Factor is %v, want 1 to 100", t.Factor)
	case !(t.Tolerance > 0 && t.Tolerance < 1):
		return fmt.Errorf("its Tolerance is %v, want at least 0 and less than 1", t.Tolerance)
	case t.Slack < 0 || t.Slack > 24*time.Hour:
		return fmt.Errorf("its Slack is %v, want 0 to 24h", t.Slack)
	case t.Longest < 0:
		return fmt.Errorf("its Longest is %v, want 0 or more", t.Longest)
	}
	return nil
}
