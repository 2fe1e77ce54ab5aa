package router

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/shakedown/shakedown/internal/reference/fission"
)

// releaseWait is how long the end of a reply waits for the release. It lets the
// caller's next request find the pod free, without making it sit through retries.
const releaseWait = 250 * time.Millisecond

// A lease is renewed from before it is asked for until it is released, because
// the executor may have granted it though its reply never came.
type lease struct {
	// tap is the handler's to change, until it calls release.
	tap     fission.Tap
	release func()
}

func (rt *Router) newLease(request context.Context, fn fission.Metadata) *lease {
	ctx, cancel := context.WithCancel(context.WithoutCancel(request))
	unhook := context.AfterFunc(rt.ctx, cancel)
	inUse, endUse := context.WithCancel(context.WithoutCancel(request))
	released := make(chan struct{})

	name := fission.Tap{FnMetadata: fn, FnExecutorType: fission.ExecutorType, Lease: rand.Text()}
	l := &lease{tap: name, release: func() {
		endUse()
		select {
		case <-released:
		case <-time.After(releaseWait):
		}
	}}
	rt.busy.Go(func() {
		defer close(released)
		defer cancel()
		defer unhook()
		if !rt.renew(inUse, name) {
			return
		}
		if err := rt.executor.Release(ctx, l.tap); err != nil && ctx.Err() == nil {
			rt.config.Log.WarnContext(ctx, "a lease could not be released, and will expire", "function", fn.Name, "error", err)
		}
	})
	return l
}

// renew returns true when inUse ends, and false if the router stops first.
func (rt *Router) renew(inUse context.Context, tap fission.Tap) bool {
	const interval = fission.LeaseTTL / 3
	tick := time.NewTicker(interval)
	defer tick.Stop()
	for {
		select {
		case <-inUse.Done():
			return true
		case <-rt.ctx.Done():
			return false
		case <-tick.C:
			// The request may go on if this fails: the pod of an expired lease goes to nobody else.
			ctx, cancel := context.WithTimeout(inUse, interval)
			_ = rt.executor.Renew(ctx, tap)
			cancel()
		}
	}
}
