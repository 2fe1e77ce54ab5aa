package backofftest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/human"
)

// A Target is a backoff to check. Name and New are required.
type Target struct {
	Name string
	// New builds a fresh backoff, and may be called several times in a scenario.
	// An error refuses the configuration, which is counted and skipped: refuse a
	// Factor, a Jitter or a Budget that the code has no setting for.
	New func(Config) (Ops, error)
	// Configs, if set, are the only configurations searched, and for long horizons.
	Configs []Config
	// Waive maps the name of an invariant to the reason why it may be broken.
	Waive map[string]string

	JitterMode JitterMode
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

// A JitterMode says where a delay d may fall, given a Jitter j above zero.
type JitterMode int

const (
	// Symmetric is from d(1-j) to d(1+j).
	Symmetric JitterMode = iota
	// Additive is from d to d(1+j).
	Additive
	// Full is from 0 to d. The only Jitters generated are 0, for none, and 1.
	Full
)

func (m JitterMode) String() string { return human.Name(int(m), "Symmetric", "Additive", "Full") }

// Ops are the backoff's operations. One that is nil is never called, but Next or
// Retry must be set. They are not called concurrently, and time is virtual.
type Ops struct {
	// Next returns the delay before the next attempt and true, or false to give up.
	Next func() (time.Duration, bool)
	// Retry calls op until it succeeds, the budget is spent or ctx ends. Every
	// error of op is worth a retry. Each call is on a backoff that is new or reset.
	// Delays that would pass [contract.Horizon] can be checked only through Next.
	Retry func(ctx context.Context, op func() error) error
	// Reset goes back to the first delay and the whole budget.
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
		Name:       t.Name,
		Contract:   "backoff",
		Invariants: t.invariants(),
		Waive:      t.Waive,
		Config:     []*contract.Field{base.Field, limit.Field, factor.Field, jitter.Field, budget.Field},
		Pinned:     pinned,
		Fit:        t.fit,
		Ops:        allOps,
		DrawConfig: t.drawConfig,
		DrawSteps:  drawSteps,
		Play:       t.play,
		StepCost:   200 * time.Nanosecond,
	}, nil
}

func (t *Target) validate() error {
	switch {
	case t.New == nil:
		return errors.New("it needs a New function")
	case t.JitterMode < Symmetric || t.JitterMode > Full:
		return fmt.Errorf("its JitterMode is %d, want Symmetric, Additive or Full", t.JitterMode)
	case t.Slack < 0 || t.Slack > 24*time.Hour:
		return fmt.Errorf("its Slack is %v, want 0 to 24h", t.Slack)
	}
	return nil
}
