package breakertest

import (
	"errors"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

// A Target is a circuit breaker to check. Name and New are required.
type Target struct {
	Name string
	// New builds a fresh breaker. An error refuses the configuration, which is
	// counted and skipped.
	New func(Config) (Ops, error)
	// Configs, if set, are the only configurations searched.
	Configs []Config
	// Waive maps the name of an invariant to the reason why it may be broken.
	Waive map[string]string

	TrialLimit TrialLimit
	// OneSuccess says that the first trial to succeed closes it, so Config.Successes is 1.
	OneSuccess bool
	// PacesTrials says that it may count each cooldown from the start of the last trial,
	// whether that has failed, succeeded or not yet ended.
	PacesTrials bool
	// KeepsFailures says that a success need not clear the count of failures.
	KeepsFailures bool
	// ForgetsFailures says that time may clear the count of failures.
	ForgetsFailures bool
	// ByRate says that it goes by the share of failures in a window of time, and may work that
	// out late. It may open at any time after Threshold failures. It must only if its
	// first Threshold calls all fail at one instant, and another comes then.
	ByRate      bool
	LateResults LateResults
	// NoPanics says that the service must not panic.
	NoPanics bool
	// Slack is how early or late the cooldown may end, for a breaker with a coarse clock.
	Slack time.Duration
}

// TrialLimit is where a half-open breaker's limit on trial calls comes from.
type TrialLimit int

const (
	// AsSuccesses is one number for both, so Config.Trials is Config.Successes.
	AsSuccesses TrialLimit = iota
	// OwnSetting is a number of its own.
	OwnSetting
	// OneTrial is one at a time, so Config.Trials is 1.
	OneTrial
	// NoLimit lets every call through, and has no use for Config.Trials.
	NoLimit
)

func (l TrialLimit) String() string {
	return human.Name(int(l), "AsSuccesses", "OwnSetting", "OneTrial", "NoLimit")
}

// LateResults is what comes of a call that ends after the breaker has changed state.
type LateResults int

const (
	// MayCount ignores it, or counts it as a call of the present state. So a late failure
	// may start the cooldown again, and a late success may stand for a trial.
	MayCount LateResults = iota
	// Ignored promises that it changes nothing.
	Ignored
	// MayClose is like MayCount, and a late success may cut the cooldown short.
	MayClose
)

func (l LateResults) String() string { return human.Name(int(l), "MayCount", "Ignored", "MayClose") }

// Ops are the breaker's operations. Call is required, and is called concurrently.
type Ops struct {
	// Call calls service and returns its error, or turns the call away with an error
	// of its own.
	Call func(service func() error) error
	// Close, if set, stops the breaker's goroutines. It is called once, after the last call.
	Close func()
}

// Spec implements [contract.Target].
func (t Target) Spec() (*contract.Spec, error) {
	pinned, err := t.pinned()
	if err = errors.Join(t.validate(), err); err != nil {
		return nil, fmt.Errorf("circuit breaker %q: %w", t.Name, err)
	}
	return &contract.Spec{
		Name:         t.Name,
		Contract:     "breaker",
		Invariants:   t.invariants(),
		Waive:        t.Waive,
		Declarations: t.declarations,
		Config:       []*contract.Field{threshold.Field, cooldown.Field, successes.Field, trials.Field},
		Pinned:       pinned,
		Fit:          func(args contract.Args) contract.Args { return t.config(args).args() },
		Ops:          allOps,
		Shutdown:     opClose,
		DrawConfig:   drawConfig,
		DrawSteps:    t.drawSteps,
		Play:         t.play,
		StepCost:     4 * time.Microsecond,
	}, nil
}

func (t *Target) validate() error {
	switch {
	case t.New == nil:
		return errors.New("it needs a New function")
	case t.TrialLimit < AsSuccesses || t.TrialLimit > NoLimit:
		return fmt.Errorf("its TrialLimit is %d, want AsSuccesses, OwnSetting, OneTrial or NoLimit", t.TrialLimit)
	case t.LateResults < MayCount || t.LateResults > MayClose:
		return fmt.Errorf("its LateResults is %d, want MayCount, Ignored or MayClose", t.LateResults)
	case t.Slack < 0 || t.Slack > time.Hour:
		return fmt.Errorf("its Slack is %v, want 0 to 1h", t.Slack)
	}
	return nil
}
