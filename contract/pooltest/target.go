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
	// Retain is how many resources of a key outlast IdleTimeout, leased ones counted.
	Retain int
	// LeaseTTL, if set, says that a lease which is not renewed for so long ends by
	// itself, up to a second late. It is at least a minute: time is virtual.
	LeaseTTL time.Duration

	// The rest are promises that a correct pool need not make.

	// Queue, if set, is how many callers may wait for a lease of one key to end:
	// the next is refused at once. See [NoQueue]. It implies RefusesWhenFull.
	Queue int
	// OnDemand says that a new caller has a resource made for it at once if those
	// that exist or are being made are all spoken for, and not otherwise.
	OnDemand bool
	// KeepsIdle says that a sound resource is kept for all of IdleTimeout, or for
	// ever with none, and is gone Slack after that. One that Valid has is not idle.
	KeepsIdle bool
	// Drains says that once Size is lowered, new leases are on no more resources
	// than that, so that the others come free.
	Drains bool
	// CloseWaits says that Close returns only when every lease is back and every
	// resource is destroyed, and that later calls fail at once.
	CloseWaits bool
	// ChecksConfig says that New takes every configuration that makes sense. One
	// with a negative setting it refuses, or else the first Acquire fails at once.
	ChecksConfig bool
}

// NoQueue, as a Queue, says that nobody waits for a lease to end.
const NoQueue = -1

// Ops are the pool's operations, which are called concurrently. Acquire is
// required, and any other that is nil is never called.
type Ops struct {
	Acquire func(context.Context, Request) (Lease, error)
	// Prewarm makes an idle resource, if there is room for one.
	Prewarm func(ctx context.Context, key string) error
	// Resize changes Size. Leases that are out stay good.
	Resize func(int)
	// Retire drops the resources that a key has or is making: no later caller gets
	// one. Leases that are out stay good, and those who are waiting may fail.
	Retire func(key string)
	// Stats returns the pool's own account of a key.
	Stats func(key string) Stats
	Close func()
}

// Stats are what a pool says that it has.
type Stats struct {
	// Leases counts those that are out, whatever their weight.
	Leases int
	// Active resources have a lease, and Idle ones have none. A semaphore has neither.
	Active, Idle int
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
	// Renew, which may be nil, gives it the whole LeaseTTL again and returns true,
	// or returns false if it has ended.
	Renew func() bool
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
	t.RefusesWhenFull = t.RefusesWhenFull || t.Queue != 0
	pinned, err := t.pinned()
	if err = errors.Join(t.validate(), err); err != nil {
		return nil, fmt.Errorf("pool %q: %w", t.Name, err)
	}
	return &contract.Spec{
		Name:       t.Name,
		Contract:   "pool",
		Invariants: t.invariants(),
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
	case t.Retain < 0:
		return fmt.Errorf("its Retain is %d, want 0 or more", t.Retain)
	case t.Queue < NoQueue || t.Queue >= maxCalls:
		return fmt.Errorf("its Queue is %d, want NoQueue or 0 to %d", t.Queue, maxCalls-1)
	case t.LeaseTTL != 0 && (t.LeaseTTL < time.Minute || t.LeaseTTL > maxTimeout):
		return fmt.Errorf("its LeaseTTL is %v, want 0, or 1m to %v", t.LeaseTTL, maxTimeout)
	}
	return nil
}
