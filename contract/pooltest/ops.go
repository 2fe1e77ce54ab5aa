package pooltest

import (
	"context"
	"fmt"
)

// A Client is what Target.Connect returns. Do is required, and any other that is nil is
// never called.
type Client struct {
	// Do makes one request, and waits for the reply. The request must have the tag in it,
	// not encrypted: as a key, a path or a comment. That tells the checker which connection
	// the caller has, and it keeps that leased by holding back the reply.
	Do func(ctx context.Context, tag string) error
	// Resize changes Size.
	Resize func(int)
	// Retire drops the connections that there are: no later request uses one.
	Retire func()
	Close  func()
}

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
func (r *Resource) String() string {
	if r.dialled {
		return fmt.Sprint("connection ", r.ID)
	}
	return fmt.Sprint("resource ", r.ID)
}
