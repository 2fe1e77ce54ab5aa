package queuetest

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

// A Target is a work queue to check. Name and New are required.
type Target struct {
	Name string
	// New builds a fresh queue. An error refuses the configuration, which is
	// counted and skipped.
	New func(Config) (Ops, error)
	// Configs, if set, are the only configurations searched.
	Configs []Config
	// Waive maps the name of an invariant to the reason why it may be broken.
	Waive map[string]string

	// KeepsDuplicates says that an item is handed out once for each time that it is added.
	KeepsDuplicates bool
	// SharesItems says that an item which is added again may go to a second worker
	// before the first is done. That is so of any queue with no Done.
	SharesItems bool
	// AddReplacesDelay says that an item is either ready or delayed, never both: its
	// delay may be dropped if it is ready sooner.
	AddReplacesDelay bool
	// DropsOnShutDown says that items which are ready at a shutdown need not be handed out.
	DropsOnShutDown bool
	// NoLateAdds says that it is the caller's error to add as or after the queue shuts down.
	NoLateAdds bool

	DrainWaits     DrainWaits
	SecondShutDown SecondShutDown
	// Slack is how late a delay may end, and how long a caller may be kept from what
	// is ready for it, for a queue that polls. Zero means 250ms.
	Slack time.Duration
}

// DrainWaits is what ShutDownWithDrain waits for.
type DrainWaits int

const (
	// ForHeld waits until the workers are done with the items that they hold.
	ForHeld DrainWaits = iota
	// ForAll also waits until the items that are ready have been handed out and done.
	ForAll
	// ForNothing need not wait.
	ForNothing
)

func (w DrainWaits) String() string { return human.Name(int(w), "ForHeld", "ForAll", "ForNothing") }

// SecondShutDown is what comes of calling ShutDown or ShutDownWithDrain when
// either has been called before.
type SecondShutDown int

const (
	// Forbidden makes it the caller's error, so there is only one such call.
	Forbidden SecondShutDown = iota
	// Allowed lets there be several. A drain need not wait once ShutDown has been called.
	Allowed
	// EndsDrain is like Allowed, and ShutDown makes every drain that is waiting return.
	EndsDrain
)

func (s SecondShutDown) String() string {
	return human.Name(int(s), "Forbidden", "Allowed", "EndsDrain")
}

// Ops are the queue's operations, which are called concurrently. Add and Get are
// required; another that is nil is never called.
type Ops struct {
	Add func(item string)
	// Get waits for an item, or reports that the queue has shut down.
	Get func() (item string, shutDown bool)
	// Done is called once for each item that Get has returned.
	Done func(item string)
	Len  func() int

	AddAfter func(item string, delay time.Duration)
	// AddRateLimited adds the item after Config.Backoff, which doubles with each call
	// for that item until Forget. There are at most five such calls in a row.
	AddRateLimited func(item string)
	Forget         func(item string)

	// ShutDown wakes the workers, and does not wait for them. Give a Close that
	// does wait as ShutDownWithDrain.
	ShutDown          func()
	ShutDownWithDrain func()
}

const defaultSlack = 250 * time.Millisecond

// Spec implements [contract.Target].
func (t Target) Spec() (*contract.Spec, error) {
	t.Slack = cmp.Or(t.Slack, defaultSlack)
	pinned, err := t.pinned()
	if err = errors.Join(t.validate(), err); err != nil {
		return nil, fmt.Errorf("queue %q: %w", t.Name, err)
	}
	return &contract.Spec{
		Name:         t.Name,
		Contract:     "queue",
		Invariants:   t.invariants(),
		Waive:        t.Waive,
		Declarations: t.declarations,
		Config:       []*contract.Field{workers.Field, backoff.Field},
		Pinned:       pinned,
		Ops:          allOps,
		Shutdown:     opStop,
		DrawConfig:   drawConfig,
		DrawSteps:    t.drawSteps,
		Play:         t.play,
		StepCost:     2 * time.Microsecond,
	}, nil
}

func (t *Target) validate() error {
	switch {
	case t.New == nil:
		return errors.New("it needs a New function")
	case t.DrainWaits < ForHeld || t.DrainWaits > ForNothing:
		return fmt.Errorf("its DrainWaits is %d, want ForHeld, ForAll or ForNothing", t.DrainWaits)
	case t.SecondShutDown < Forbidden || t.SecondShutDown > EndsDrain:
		return fmt.Errorf("its SecondShutDown is %d, want Forbidden, Allowed or EndsDrain", t.SecondShutDown)
	case t.Slack < 0 || t.Slack > time.Hour:
		return fmt.Errorf("its Slack is %v, want 0 to 1h", t.Slack)
	}
	return nil
}
