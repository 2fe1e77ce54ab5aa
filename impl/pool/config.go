package pool

import (
	"context"
	"errors"
	"fmt"
	"time"
)

var (
	// ErrFull refuses a caller because the key is at its Size and its Queue is full.
	ErrFull = errors.New("pool: full")
	// ErrRetired fails the callers that were waiting when their key was retired.
	ErrRetired = errors.New("pool: key retired")
	// ErrClosed fails every caller once Close has been called.
	ErrClosed = errors.New("pool: closed")
)

// A Config says how to make and unmake resources of type R for keys of type K.
// Create and Limits are required.
//
// Each callback runs on a goroutine of its own with no lock held, so it may be
// slow, call the pool, panic or call runtime.Goexit.
type Config[K comparable, R any] struct {
	// Create makes a resource. Its context has the values of the caller that
	// caused it, and ends when Create returns, the key is retired or the pool is
	// closed. It does not end when that caller leaves, since the next one can use
	// the work: Create must set its own deadline.
	Create func(ctx context.Context, key K) (R, error)
	// Destroy, if set, is called once for each resource, when it has no lease.
	Destroy func(key K, resource R)
	// Valid, if set, is asked before a resource is leased, unless it has only
	// just been made. One that fails or panics is discarded, and the caller gets
	// another. Its context is like Create's.
	Valid func(ctx context.Context, key K, resource R) bool
	// Limits returns a key's settings. It is asked when the key comes into use,
	// and by [Pool.Reload].
	Limits func(key K) Limits
	// OnPanic is told of each callback that did not return. If nil, they are logged.
	OnPanic func(*PanicError)
}

// NoQueue, as a Queue, refuses whoever would have to wait for a lease to end.
const NoQueue = -1

// Limits are the settings of one key.
type Limits struct {
	// Size caps the resources, counting those being made or destroyed. At 0
	// nothing is leased.
	Size int
	// PerResource is how many leases a resource may have at once. Zero means 1.
	PerResource int
	// Queue is how many callers may wait for a lease to end. Zero means any
	// number; see [NoQueue]. Those who only wait for a callback are not counted.
	Queue int
	// UseOnce destroys a resource after one lease, whatever PerResource is.
	UseOnce bool
	// IdleTimeout, if set, destroys a resource that has had no lease for so long.
	IdleTimeout time.Duration
	// Retain is how many resources IdleTimeout leaves, leased ones counted.
	Retain int
	// LeaseTTL, if set, ends a lease that is not renewed for so long. Its holder
	// may still be at work, so the resource is discarded, not leased again.
	LeaseTTL time.Duration
}

// resolved returns l with its defaults filled in, or what is wrong with it.
func (l Limits) resolved() (Limits, error) {
	if min(l.Size, l.PerResource, l.Retain) < 0 || min(l.IdleTimeout, l.LeaseTTL) < 0 || l.Queue < NoQueue {
		return l, fmt.Errorf("pool: a limit is negative in %+v", l)
	}
	if l.UseOnce || l.PerResource == 0 {
		l.PerResource = 1
	}
	// More than this is as good as no limit, and sums of it cannot overflow.
	l.PerResource = min(l.PerResource, 1<<30)
	return l, nil
}

// Stats describe one key at one moment.
type Stats struct {
	// Leases counts the leases that have not ended.
	Leases int
	// Active resources have a lease and Idle ones have none. The four together
	// are what Size caps.
	Active, Idle, Creating, Destroying int
	// Waiting counts the callers inside Acquire.
	Waiting int
}
