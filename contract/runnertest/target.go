package runnertest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

// A Target is a runner to check. Name and New are required.
type Target struct {
	Name string
	// New builds a runner that calls fn. An error refuses the configuration,
	// which is then counted and skipped.
	New func(c Config, fn func() error) (Ops, error)
	// Configs, if set, holds the only configurations to search. Each is also
	// left idle for a month (at least 10,000 periods, at most 300,000), which
	// takes about a second of the search's budget.
	Configs []Config
	// Waive maps the name of an invariant to the reason why it may be broken.
	Waive map[string]string

	// Gap says how Config.Min is measured.
	Gap Gap
	// RetriesOnError says that a run that fails is followed by another after
	// Config.Retry. Otherwise an error changes nothing.
	RetriesOnError bool
	// Punctual says that a trigger which finds no token, under StartToStart, is
	// served as soon as one is earned. Otherwise it may wait for all of Min.
	Punctual bool
	// RecoversPanic says that a run may panic, and that the runner then goes on. It may
	// take the panic for a failure, and retry.
	RecoversPanic bool
	// Overlaps says that a run may start while another is going on.
	Overlaps bool
	// RunsAtStart says that one run may come at start-up, with nothing asked for.
	RunsAtStart bool

	// NoBurst and NoMin say that the code has no such setting. New is then given a
	// Burst of 1, or a Min of 0.
	NoBurst, NoMin bool
	// NoMax says that it ignores Config.Max: it has no periodic run, or as a debouncer
	// no longest wait. Max is then only how long it is watched for a needless run, and
	// may be left out of Configs.
	NoMax bool
	// Resolution, if set, is the unit of the code's settings, up to an hour. New is
	// given only multiples of it.
	Resolution time.Duration

	// ChecksConfig says that New takes every configuration that makes sense, and no
	// other. It is then also given some with a negative setting, a Max of zero or
	// under Min, or a burst with EndToStart; and a nil function.
	ChecksConfig bool
}

// Ops are the operations of one runner. Leave nil those that it does not offer.
type Ops struct {
	// Loop serves until its context is cancelled. It is called once, on a
	// goroutine of its own. If it is nil, New starts a runner that never stops.
	Loop func(context.Context)
	// Trigger asks for a run as soon as the rate limit allows, or a debouncer's wait is over.
	Trigger func()
	// RetryAfter asks for a run this long after the call. The soonest request
	// wins, the rate limit still applies, and any run cancels it.
	RetryAfter func(time.Duration)
}

// A Gap is a way to measure the least time between runs.
type Gap int

const (
	// StartToStart is a token bucket: a run takes a token as it starts, a token
	// is earned every Min, and up to Burst are kept.
	StartToStart Gap = iota
	// EndToStart rests for Min after every run, and has no burst.
	EndToStart
	// Debounced runs once Min has passed since the last trigger, or once a trigger has
	// waited for Max. It needs Trigger, and has no burst, retry or periodic run.
	Debounced
)

func (g Gap) String() string { return human.Name(int(g), "StartToStart", "EndToStart", "Debounced") }

// Spec implements [contract.Target].
func (t Target) Spec() (*contract.Spec, error) {
	pinned, err := t.pinned()
	if err = errors.Join(t.validate(), err); err != nil {
		return nil, fmt.Errorf("runner %q: %w", t.Name, err)
	}
	return &contract.Spec{
		Name:         t.Name,
		Contract:     "runner",
		Invariants:   t.invariants(),
		Waive:        t.Waive,
		Config:       []*contract.Field{minimum.Field, maximum.Field, burst.Field, retry.Field},
		Pinned:       pinned,
		Fit:          t.fit,
		Ops:          allOps,
		Shutdown:     opStop,
		DrawConfig:   t.drawConfig,
		DrawSteps:    t.drawSteps,
		Declarations: t.declarations,
		Play:         t.play,
	}, nil
}

func (t *Target) validate() error {
	switch {
	case t.New == nil:
		return errors.New("it needs a New function")
	case t.Gap < StartToStart || t.Gap > Debounced:
		return fmt.Errorf("its Gap is %d, want StartToStart, EndToStart or Debounced", t.Gap)
	case t.Gap == Debounced && (t.RetriesOnError || t.RunsAtStart || t.NoMin):
		return errors.New("its Gap is Debounced, want none of RetriesOnError, RunsAtStart and NoMin")
	case t.Resolution < 0 || t.Resolution > time.Hour:
		return fmt.Errorf("its Resolution is %v, want 0 to 1h", t.Resolution)
	}
	return nil
}

// hasPeriod reports whether a run comes of Max having passed without one.
func (t *Target) hasPeriod() bool { return !t.NoMax && t.Gap != Debounced }

// validateOps says what is wrong with the operations that New has returned.
func (t *Target) validateOps(ops Ops) error {
	if t.Gap == Debounced && (ops.Trigger == nil || ops.RetryAfter != nil) {
		return errors.New("its Gap is Debounced, want Ops with a Trigger and no RetryAfter")
	}
	return nil
}
