package backofftest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A Target is a backoff to check. Name and New are required.
type Target struct {
	Name string
	// New builds a fresh backoff, and may be called several times in a scenario.
	// An error refuses the configuration, which is counted and skipped.
	New func(Config) (Ops, error)
	// Configs, if set, are the only configurations searched, and for long horizons.
	Configs []Config
	// Waive maps the name of an invariant to the reason why it may be broken.
	Waive map[string]string

	// MaxAttempts, if set, is the attempt after which it gives up, neither sooner nor
	// later, unless the budget ends first. It counts the first, so there is one delay fewer.
	MaxAttempts int
	// NoContext says that Retry takes no notice of its context, which then never ends.
	NoContext bool
	// OwnTimer says that the delays pass whatever the attempts do, as a ticker's would.
	// After slow attempts Retry may then catch up, with no delay at all.
	OwnTimer bool

	// NoJitter, NoBudget and NoMax say that the code has no such setting. New is then
	// given no Jitter, no Budget, or the longest Duration as Max.
	NoJitter, NoBudget, NoMax bool
	// FixedFactor and FixedJitter, if set, are the only Factor and Jitter that New is
	// given, for code that has them built in.
	FixedFactor, FixedJitter float64

	JitterMode JitterMode
	// JitterDuration, if set, says that jitter is always on, and moves a delay by up to
	// this long in place of a share of it. JitterMode gives the direction. New is given
	// a Jitter of 1.
	JitterDuration time.Duration
	// JitterCompounds says that each delay grows from the last one as it was jittered.
	JitterCompounds bool
	// CapBeforeJitter says that jitter is applied to the capped delay, and so may
	// take it past Max. Otherwise nothing passes Max, and delays at the cap need
	// not be spread.
	CapBeforeJitter bool
	// Slack is how far each delay may be rounded. Zero means 2ns.
	Slack time.Duration
	// Extremes also tries a Base that is not in whole microseconds, and a Base and
	// a Max of over a year, up to the longest Duration, which is how people write
	// "no cap".
	Extremes bool
	// ChecksConfig says that New takes every configuration that makes sense, and no
	// other. It is then also given some that break the rules of [Config].
	ChecksConfig bool
}

// Ops are the backoff's operations. One that is nil is never called, but Next or
// Retry must be set. They are not called concurrently, and time is virtual.
type Ops struct {
	// Next returns the delay before the next attempt and true, or false to give up.
	Next func() (time.Duration, bool)
	// Retry calls op until it succeeds, the budget or the attempts are spent, or ctx
	// ends. Every error of op is worth a retry. Each call is on a backoff that is new or reset.
	// Delays that would pass [contract.Horizon] can be checked only through Next.
	Retry func(ctx context.Context, op func() error) error
	// Reset goes back to the first delay, the whole budget and all the attempts.
	Reset func()
}

// Spec implements [contract.Target].
func (t Target) Spec() (*contract.Spec, error) {
	t.Slack = cmp.Or(t.Slack, 2*time.Nanosecond)
	pinned, err := t.pinned()
	if err = errors.Join(t.validate(), err); err != nil {
		return nil, fmt.Errorf("backoff %q: %w", t.Name, err)
	}
	return &contract.Spec{
		Name:         t.Name,
		Contract:     "backoff",
		Invariants:   t.invariants(),
		Waive:        t.Waive,
		Config:       []*contract.Field{base.Field, limit.Field, factor.Field, jitter.Field, budget.Field},
		Pinned:       pinned,
		Fit:          t.fit,
		Ops:          allOps,
		DrawConfig:   t.drawConfig,
		DrawSteps:    t.drawSteps,
		Declarations: t.declarations,
		Play:         t.play,
		StepCost:     200 * time.Nanosecond,
	}, nil
}

func (t *Target) validate() error {
	switch {
	case t.New == nil:
		return errors.New("it needs a New function")
	case t.MaxAttempts < 0 || t.MaxAttempts > mostAttempts:
		return fmt.Errorf("its MaxAttempts is %d, want 0 to %d", t.MaxAttempts, mostAttempts)
	case t.FixedFactor != 0 && !(t.FixedFactor >= 1 && t.FixedFactor <= maxFactor):
		return fmt.Errorf("its FixedFactor is %v, want 1 to %d", t.FixedFactor, maxFactor)
	case t.Slack < 0 || t.Slack > 24*time.Hour:
		return fmt.Errorf("its Slack is %v, want 0 to 24h", t.Slack)
	}
	return t.validateJitter()
}

func (t *Target) validateJitter() error {
	switch {
	case t.JitterMode < Symmetric || t.JitterMode > Decorrelated:
		return fmt.Errorf("its JitterMode is %d, want one of the constants from Symmetric to Decorrelated", t.JitterMode)
	case !(t.FixedJitter >= 0 && t.FixedJitter <= 1):
		return fmt.Errorf("its FixedJitter is %v, want 0 to 1", t.FixedJitter)
	case t.JitterDuration < 0 || t.JitterDuration > 24*time.Hour:
		return fmt.Errorf("its JitterDuration is %v, want 0 to 24h", t.JitterDuration)
	case t.NoJitter && (t.FixedJitter > 0 || t.JitterDuration > 0), t.FixedJitter > 0 && t.JitterDuration > 0:
		return errors.New("it sets more than one of NoJitter, FixedJitter and JitterDuration")
	case !t.JitterMode.hasAmount() && t.JitterDuration > 0:
		return fmt.Errorf("its JitterMode is %v, want Symmetric, Additive or Subtractive with a JitterDuration", t.JitterMode)
	case !t.JitterMode.hasAmount() && t.FixedJitter > 0 && t.FixedJitter < 1:
		return fmt.Errorf("its FixedJitter is %v, want 1, as %v jitter is on or off", t.FixedJitter, t.JitterMode)
	}
	return nil
}
