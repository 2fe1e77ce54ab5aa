package limitertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

// A Target is a rate limiter to check. Name and New are required.
type Target struct {
	Name string
	// New builds a fresh limiter. An error refuses the configuration, which is
	// counted and skipped. Rates of zero and near it are among those tried, unless
	// it TakesInterval.
	New func(Config) (Ops, error)
	// Configs, if set, are the only configurations searched, and for long horizons.
	Configs []Config
	// Waive maps the name of an invariant to the reason why it may be broken.
	Waive map[string]string

	Policy Policy
	// TakesInterval says that New uses Config.Every or Config.Window, so it is given
	// only rates that have those. SteppedBucket and SlidingWindow imply it.
	TakesInterval bool
	// NoBurst says that the limiter has no such setting, so Config.Burst is always 1.
	NoBurst bool
	// ReadsClock says that AllowN goes by time.Now or by timers, and not by its argument.
	ReadsClock bool
	// Tolerance is how far the real rate may be from the configured one, as a
	// fraction. Zero means 1e-6, which covers a rate kept in a float32. Rounding
	// the interval between tokens to a whole nanosecond is always allowed.
	Tolerance float64
	// Slack is how early or late an answer may come, for a limiter that polls or
	// reads a coarse clock. Zero means 2ns.
	Slack time.Duration
	// StartsEmpty says that a new limiter has no tokens yet.
	StartsEmpty bool
	// AdmitsOversize says that AllowN may admit a request for more than Burst, as a
	// bucket does that goes into debt for it. No such request is then made.
	AdmitsOversize bool
	// IgnoresContext says that Wait cannot be cancelled.
	IgnoresContext bool
	// PacerCancels says that a Pacer's Wait honours its context. Under the other
	// policies it must, unless it IgnoresContext.
	PacerCancels bool
	// StaleClock also gives AllowN timestamps out of order, as callers do that
	// read the clock before they get the lock.
	StaleClock bool
	// SingleCaller says that AllowN, Allow and AllowKey are not safe for concurrent
	// use, so that no two are called at once.
	SingleCaller bool
	// MaxKeys, if set, is how many keys AllowKey remembers. One may be forgotten, and so
	// get a new burst, once that many others have asked since it was last admitted.
	MaxKeys int
	// Extremes also tries rates that are NaN, infinite, negative, over 1e9 a
	// second, or whose interval is just past what a time.Duration holds. And it
	// asks AllowN for numbers of tokens that overflow, as a cost from a client may.
	Extremes bool
}

// A Policy is the way in which a limiter spreads its rate over time.
type Policy int

const (
	// TokenBucket holds up to Burst tokens, which come back continuously.
	TokenBucket Policy = iota
	// FixedWindow admits Burst in each Config.Window, wherever the windows begin.
	// A sliding log of that length keeps this contract too.
	FixedWindow
	// Pacer spaces calls by 1/Rate. After idling it may, but need not, let Burst
	// more through at once than the one that is due.
	Pacer
	// SteppedBucket holds up to Burst tokens, and gains a whole one on each tick of
	// Config.Every, wherever the ticks begin. So two admissions can be closer than
	// that. One that gains several on a longer tick is a TokenBucket with Slack.
	SteppedBucket
	// SlidingWindow admits Burst in the last Config.Window. It may keep an exact log,
	// or count in fixed windows and add the part of the one before that is still in
	// view, rounded either way. It never admits two bursts around a window's end.
	SlidingWindow
)

func (p Policy) String() string {
	return human.Name(int(p), "TokenBucket", "FixedWindow", "Pacer", "SteppedBucket", "SlidingWindow")
}

// Ops are the limiter's operations. One that is nil is never called, but one of
// the first four must be set. time.Now is virtual. In AllowN it may lag behind
// now, unless the target ReadsClock.
type Ops struct {
	// AllowN takes n tokens if they are there at now, and otherwise none.
	AllowN func(now time.Time, n int) bool
	// Allow is AllowN for one token at time.Now.
	Allow func() bool
	// Wait blocks until it has taken one token. It is called concurrently.
	Wait func(context.Context) error
	// AllowKey is Allow for a limiter that gives each key, such as a client's address, a
	// limit of its own. Only Close may be set with it: check the rest in another target.
	AllowKey func(key string) bool
	// SetRate changes the rate from now on, and keeps the tokens earned so far.
	SetRate func(now time.Time, rate float64)
	// Close stops the limiter's goroutines.
	Close func()
}

func (o *Ops) validate() error {
	unkeyed := o.AllowN != nil || o.Allow != nil || o.Wait != nil
	switch {
	case o.AllowKey == nil && !unkeyed:
		return errors.New("its Ops have none of AllowN, Allow, Wait and AllowKey")
	case o.AllowKey != nil && (unkeyed || o.SetRate != nil):
		return errors.New("its Ops have AllowKey, so AllowN, Allow, Wait and SetRate belong in another target")
	}
	return nil
}

// allows reports whether a token can be asked for with no wait.
func (o *Ops) allows() bool { return o.Allow != nil || o.AllowKey != nil }

// Spec implements [contract.Target].
func (t Target) Spec() (*contract.Spec, error) {
	t.Tolerance = cmp.Or(t.Tolerance, 1e-6)
	t.Slack = cmp.Or(t.Slack, 2*time.Nanosecond)
	pinned, err := t.pinned()
	if err = errors.Join(t.validate(), err); err != nil {
		return nil, fmt.Errorf("limiter %q: %w", t.Name, err)
	}
	return &contract.Spec{
		Name:         t.Name,
		Contract:     "limiter",
		Invariants:   t.invariants(),
		Waive:        t.Waive,
		Declarations: t.declarations,
		Config:       []*contract.Field{rate.Field, burst.Field},
		Pinned:       pinned,
		Fit:          t.fit,
		Ops:          allOps,
		Shutdown:     opClose,
		DrawConfig:   t.drawConfig,
		DrawSteps:    t.drawSteps,
		Play:         t.play,
	}, nil
}

func (t *Target) validate() error {
	switch {
	case t.New == nil:
		return errors.New("it needs a New function")
	case t.Policy < TokenBucket || t.Policy > SlidingWindow:
		return fmt.Errorf("its Policy is %d, want TokenBucket, FixedWindow, Pacer, SteppedBucket or SlidingWindow", t.Policy)
	case !(t.Tolerance >= 1e-12 && t.Tolerance < 1):
		return fmt.Errorf("its Tolerance is %v, want a fraction of the rate from 1e-12 up to 1", t.Tolerance)
	case t.Slack < 0 || t.Slack > 24*time.Hour:
		return fmt.Errorf("its Slack is %v, want 0 to 24h", t.Slack)
	case t.MaxKeys < 0:
		return fmt.Errorf("its MaxKeys is %d, want a positive number, or 0 for no limit", t.MaxKeys)
	}
	return nil
}

func (t *Target) cancels() bool { return !t.IgnoresContext && (t.Policy != Pacer || t.PacerCancels) }

func (t *Target) takesInterval() bool {
	return t.TakesInterval || t.Policy == SteppedBucket || t.Policy == SlidingWindow
}
