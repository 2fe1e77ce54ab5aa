package pooltest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A Target is a pool to check. Name and New are required.
type Target struct {
	Name string
	// New builds a fresh, empty pool on the hooks. An error refuses the
	// configuration, as a pool with no idle timeout must when given one.
	New func(Config, Hooks) (Ops, error)
	// Configs, if set, are the only configurations searched.
	Configs []Config
	// Waive maps the name of an invariant to the reason why it may be broken.
	Waive map[string]string

	// Keyed says that requests name a key, and that each key has Size resources
	// of its own. Otherwise every key is "".
	Keyed bool
	// Weighted says that a request takes as much of Size as its weight.
	// Otherwise every weight is 1.
	Weighted bool
	// Validates says that the pool asks Hooks.Valid before it hands out a
	// resource that has been used.
	Validates bool
	// RefusesWhenFull says that Acquire may fail instead of waiting, or after
	// waiting for a while.
	RefusesWhenFull bool
	// SurvivesHookPanic says that a panic in a hook costs no capacity. The panic
	// may reach the caller. SurvivesHookGoexit says the same of runtime.Goexit.
	SurvivesHookPanic, SurvivesHookGoexit bool
	// SurvivesDoubleRelease says that releasing a lease again is harmless.
	SurvivesDoubleRelease bool
	// Slack is how long an idle resource may outlive twice its timeout, for a
	// reaper with a period of its own. Zero means 10s.
	Slack time.Duration
}

// Ops are the pool's operations, which are called concurrently. Acquire is
// required, and any other that is nil is never called.
type Ops struct {
	Acquire func(context.Context, Request) (Lease, error)
	// Prewarm makes an idle resource, if there is room for one.
	Prewarm func(ctx context.Context, key string) error
	// Resize changes Size. Leases that are out stay good.
	Resize func(int)
	Close  func()
}

// A Request is what a caller asks for.
type Request struct {
	Key    string
	Weight int
}

// A Lease is a caller's hold on a resource.
type Lease struct {
	// Resource is one that Hooks.Create returned. A semaphore leaves it nil.
	Resource *Resource
	// Release gives it back. Discard, which may be nil, gives it back as broken.
	Release, Discard func()
}

// Hooks make, destroy and check resources. A semaphore ignores them.
type Hooks struct {
	Create  func(ctx context.Context, key string) (*Resource, error)
	Destroy func(*Resource)
	Valid   func(*Resource) bool
}

// A Resource stands for a connection or a pod.
type Resource struct {
	// ID is unique within a scenario, and Key is what it was made for.
	ID  int
	Key string
	state
}

// String returns the name that timelines use.
func (r *Resource) String() string { return fmt.Sprint("resource ", r.ID) }

// Spec implements [contract.Target].
func (t Target) Spec() (*contract.Spec, error) {
	t.Slack = cmp.Or(t.Slack, 10*time.Second)
	pinned, err := t.pinned()
	if err = errors.Join(t.validate(), err); err != nil {
		return nil, fmt.Errorf("pool %q: %w", t.Name, err)
	}
	return &contract.Spec{
		Name:       t.Name,
		Contract:   "pool",
		Invariants: invariants,
		Waive:      t.Waive,
		Config:     []*contract.Field{size.Field, perResource.Field, idleTimeout.Field},
		Pinned:     pinned,
		Fit:        t.fit,
		Ops:        allOps,
		Shutdown:   opClose,
		DrawConfig: drawConfig,
		DrawSteps:  t.drawSteps,
		Play:       t.play,
		StepCost:   1500 * time.Nanosecond,
	}, nil
}

func (t *Target) validate() error {
	switch {
	case t.New == nil:
		return errors.New("it needs a New function")
	case t.Slack < 0 || t.Slack > maxTimeout:
		return fmt.Errorf("its Slack is %v, want 0 to %v", t.Slack, maxTimeout)
	}
	return nil
}
