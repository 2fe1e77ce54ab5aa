package pooltest

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A Target is a pool to check. It needs a Name, and either Connect or New. Start with
// no more: if the pool is blamed for what it is meant to do, the lines to add are printed.
type Target struct {
	Name string
	// Connect builds a fresh client, whose pool dials addr. The checker is the network,
	// so it counts the connections itself.
	Connect func(c Config, addr string) (Client, error)
	// Serve is the server's side of one connection. Nil means [Reply] with an empty
	// HTTP response.
	Serve func(net.Conn)
	// New, for a pool of anything else, builds a fresh, empty one on the hooks. An error
	// from it or from Connect refuses the configuration.
	New func(Config, Hooks) (Ops, error)
	// Takes lists the settings of Config that the pool has, besides Size. If it is unset,
	// the pool is given an IdleTimeout, and a PerResource that it may ignore.
	Takes Settings
	// Configs, if set, are the only configurations searched.
	Configs []Config
	// Waive maps the name of an invariant to the reason why it may be broken.
	Waive map[string]string

	// What pools are often meant to do.

	// RefusesWhenFull says that Acquire may fail instead of waiting, or after
	// waiting for a while.
	RefusesWhenFull bool
	// IgnoresContext says that a caller may go on waiting when its context has ended.
	IgnoresContext bool
	// FreesBeforeClose says that a resource's place is free while it is being destroyed.
	// The others are still held to Size.
	FreesBeforeClose bool
	// CapsIdleOnly says that Size limits only what is kept idle, so that no caller waits.
	CapsIdleOnly bool
	// ClosesIdleOnly says that Close only destroys what is idle, and leaves the pool open.
	ClosesIdleOnly bool
	// ExpiresOnUse says that an idle resource may stay until a caller comes upon it. It
	// must then not be handed out.
	ExpiresOnUse bool
	// CloseEndsLeases says that Close may destroy what is still leased.
	CloseEndsLeases bool
	// RemembersFailure says that once a Create or a dial has failed, callers may fail
	// without another try, for up to 30s.
	RemembersFailure bool
	// DialsAside says that the pool makes short-lived resources for itself, as to probe a
	// server or cancel a request. They are not held to Size while a hook is slow.
	DialsAside bool
	// MinCountsLeased says that MinIdle is a least number of resources, idle or not.
	MinCountsLeased bool
	// Slack is the period of the pool's own upkeep: how long an idle resource may outlive
	// twice its timeout, or MinIdle go unmet. Zero means 10s.
	Slack time.Duration
	// Retain is how many resources of a key outlast IdleTimeout, leased ones counted.
	Retain int

	// What kind of pool New builds.

	// Keyed says that requests name a key, and that each key has Size resources
	// of its own. Otherwise every key is "".
	Keyed bool
	// Weighted says that a request takes as much of Size as its weight.
	// Otherwise every weight is 1.
	Weighted bool
	// Validates says that the pool asks Hooks.Valid before it hands out a
	// resource that has been used.
	Validates bool
	// LeaseTTL, if set, says that a lease which is not renewed for so long ends by
	// itself, up to a second late. It is at least a minute: time is virtual.
	LeaseTTL time.Duration

	// The rest are promises that a correct pool need not make.

	// SurvivesHookPanic says that a panic in a hook costs no capacity. The panic
	// may reach the caller. SurvivesHookGoexit says the same of runtime.Goexit.
	SurvivesHookPanic, SurvivesHookGoexit bool
	// SurvivesDoubleRelease says that releasing a lease again is harmless.
	SurvivesDoubleRelease bool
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

// Spec implements [contract.Target].
func (t Target) Spec() (*contract.Spec, error) {
	given := t
	t.Slack = cmp.Or(t.Slack, 10*time.Second)
	t.RefusesWhenFull = t.RefusesWhenFull || t.Queue != 0
	pinned, err := t.pinned()
	if err = errors.Join(t.validate(), err); err != nil {
		return nil, fmt.Errorf("pool %q: %w", t.Name, err)
	}
	return &contract.Spec{
		Name:         t.Name,
		Contract:     "pool",
		Invariants:   t.invariants(),
		Waive:        t.Waive,
		Declarations: given.declarations,
		Config:       []*contract.Field{size.Field, perResource.Field, idleTimeout.Field, maxLifetime.Field, minIdle.Field},
		Pinned:       pinned,
		Fit:          t.fit,
		Ops:          allOps,
		Shutdown:     opClose,
		DrawConfig:   t.drawConfig,
		DrawSteps:    t.drawSteps,
		Play:         t.play,
		StepCost:     1500 * time.Nanosecond,
	}, nil
}

func (t *Target) validate() error {
	switch {
	case (t.New == nil) == (t.Connect == nil):
		return errors.New("it needs a New function or a Connect function, and not both")
	case t.Serve != nil && t.Connect == nil:
		return errors.New("it has a Serve function, which is for a pool with Connect")
	case t.Connect != nil && (t.Keyed || t.Weighted || t.Validates || t.LeaseTTL != 0 || t.takes()&PerResource != 0 ||
		t.SurvivesHookPanic || t.SurvivesHookGoexit || t.SurvivesDoubleRelease || t.ChecksConfig):
		return errors.New("with Connect it cannot have PerResource, Keyed, Weighted, Validates, LeaseTTL, ChecksConfig or the Survives fields, which are for New")
	case t.Takes >= 2*PerResource:
		return fmt.Errorf("its Takes is %d, want the package's constants, joined by |", t.Takes)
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
