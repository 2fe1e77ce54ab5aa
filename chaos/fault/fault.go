// Package fault marks places in production code at which an experiment may
// inject a panic. It needs only the standard library.
package fault

import (
	"context"
	"sync/atomic"
)

// A Panic is the value of an injected panic.
type Panic struct {
	// Site says where it was injected.
	Site string
}

func (p Panic) Error() string { return "injected panic at " + p.Site }

// inUse keeps Point from searching a context in a process with no experiment.
var inUse atomic.Bool

// hookKey is an unnamed type, so that the fault point that runner init writes can
// spell the same key with no import. Users have copies of it: it must never change.
type hookKey = struct{ ShakedownFaultHook struct{} }

// Point is a place where an experiment may panic, with a [Panic]. Outside one it
// does nothing, for the cost of an atomic load. Put it only where a panic would
// be recovered, as in an HTTP handler or a Reconcile, and give it their context.
func Point(ctx context.Context, name string) {
	if inUse.Load() {
		reach(ctx, name)
	}
}

func reach(ctx context.Context, name string) {
	if hook, ok := ctx.Value(hookKey{}).(func(string)); ok {
		hook(name)
	}
}

// WithHook returns a context in which each [Point] calls hook with its name.
// Experiments call it, and so may a unit test.
func WithHook(ctx context.Context, hook func(name string)) context.Context {
	inUse.Store(true)
	return context.WithValue(ctx, hookKey{}, hook)
}
