package pool_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/shakedown/shakedown/impl/pool"
)

func TestSharesThenQueuesInOrderThenRefuses(t *testing.T) {
	run(t, pool.Limits{Size: 2, PerResource: 2, Queue: 2}, func(r *rig) {
		a, _, b, _ := r.take(1), r.take(1), r.take(2), r.take(2)
		first, second := r.start(r.t.Context()), r.start(r.t.Context())
		r.fails(r.start(r.t.Context()), pool.ErrFull)
		b.Release()
		r.gets(first, 2)
		if b.Release() || b.Discard() || b.Renew() {
			r.t.Error("a lease ended twice")
		}
		r.has(pool.Stats{Leases: 4, Active: 2, Waiting: 1})
		a.Release()
		r.gets(second, 1)
	})
}

func TestWhatIsMadeOrDestroyedCounts(t *testing.T) {
	run(t, pool.Limits{Size: 1, Queue: pool.NoQueue}, func(r *rig) {
		r.on("Create", aSecond)
		first := r.start(r.t.Context())
		r.fails(r.start(r.t.Context()), pool.ErrFull)
		r.is(r.Prewarm(r.t.Context(), "a"), pool.ErrFull)
		r.on("Destroy", aSecond)
		r.gets(first, 1).Discard()
		second := r.start(r.t.Context())
		r.has(pool.Stats{Destroying: 1, Waiting: 1})
		r.gets(second, 2)
	})
}

func TestACallerThatLeavesCostsNothing(t *testing.T) {
	run(t, pool.Limits{Size: 1}, func(r *rig) {
		r.on("Create", aSecond)
		ctx, cancel := context.WithTimeout(r.t.Context(), time.Millisecond)
		defer cancel()
		r.fails(r.start(ctx), context.DeadlineExceeded)
		for range 200 {
			held := r.take(1)
			ctx, cancel := context.WithCancel(r.t.Context())
			call := r.start(ctx)
			go cancel()
			held.Release()
			if l, err := call(); err == nil {
				l.Release()
			}
			r.has(pool.Stats{Idle: 1})
		}
	})
}

func TestACheckDoesNotVouchForALaterCaller(t *testing.T) {
	run(t, pool.Limits{Size: 2, PerResource: 2}, func(r *rig) {
		r.is(r.Prewarm(r.t.Context(), "a"), nil)
		r.on("Valid", aSecond)
		first := r.start(r.t.Context())
		r.bad.Store(1)
		r.take(2)
		r.gets(first, 1).Release()
		r.has(pool.Stats{Leases: 1, Active: 1})
	})
}

func TestCallbacksThatDoNotReturn(t *testing.T) {
	for _, escape := range []func(){func() { panic("boom") }, runtime.Goexit} {
		run(t, pool.Limits{Size: 1}, func(r *rig) {
			for _, callback := range []string{"Limits", "Create"} {
				r.on(callback, escape)
				_, err := r.Acquire(r.t.Context(), "a")
				if failure, ok := errors.AsType[*pool.PanicError](err); !ok || failure.Callback != callback {
					r.t.Errorf("got %v, want a PanicError from %s", err, callback)
				}
			}
			r.on("Valid", escape)
			r.take(1).Release()
			second := r.take(2)
			r.on("Destroy", escape)
			second.Discard()
			r.take(3)
			if err := r.RetireFunc(func(string) bool { escape(); return true }); err == nil || r.panics.Load() != 5 {
				r.t.Errorf("got %v after %d panics, want an error and 5", err, r.panics.Load())
			}
		})
	}
}

func TestIdleResourcesGoButForThoseRetained(t *testing.T) {
	run(t, pool.Limits{Size: 3, IdleTimeout: time.Minute, Retain: 1}, func(r *rig) {
		for _, l := range []*lease{r.take(1), r.take(2), r.take(3)} {
			l.Release()
		}
		time.Sleep(time.Minute - 1)
		r.has(pool.Stats{Idle: 3})
		time.Sleep(time.Nanosecond)
		r.has(pool.Stats{Idle: 1})
	})
}

func TestUseOnceLeavesNoKeyBehind(t *testing.T) {
	run(t, pool.Limits{Size: 2, PerResource: 5, UseOnce: true}, func(r *rig) {
		a, b := r.take(1), r.take(2)
		a.Release()
		b.Release()
		r.has(pool.Stats{})
		if keys := r.Keys(); len(keys) > 0 {
			r.t.Errorf("keys %v remain", keys)
		}
	})
}

func TestAnExpiredLeaseCondemnsItsResource(t *testing.T) {
	run(t, pool.Limits{Size: 1, PerResource: 2, LeaseTTL: 2 * time.Second}, func(r *rig) {
		lost, kept := r.take(1), r.take(1)
		next := r.start(r.t.Context())
		for range 5 {
			aSecond()
			if l, ok := r.Lease(kept.ID()); !ok || l.Key() != "a" || !l.Renew() {
				r.t.Fatal("a renewed lease has ended")
			}
		}
		if _, ok := r.Lease(lost.ID()); ok || lost.Release() {
			r.t.Error("a lease outlived its LeaseTTL")
		}
		r.has(pool.Stats{Leases: 1, Active: 1, Waiting: 1})
		kept.Release()
		r.gets(next, 2)
	})
}

func TestReloadResizes(t *testing.T) {
	run(t, pool.Limits{Size: 1}, func(r *rig) {
		resize := func(n int) error { r.limits.Store(&pool.Limits{Size: n}); return r.Reload() }
		a, second := r.take(1), r.start(r.t.Context())
		r.is(resize(2), nil)
		b, third := r.gets(second, 2), r.start(r.t.Context())
		r.is(resize(1), nil)
		a.Release()
		r.has(pool.Stats{Leases: 1, Active: 1, Waiting: 1})
		b.Release()
		r.gets(third, 2)
		if resize(-1) == nil {
			r.t.Error("a negative Size was taken")
		}
	})
}

func TestRetire(t *testing.T) {
	run(t, pool.Limits{Size: 2}, func(r *rig) {
		held := r.take(1)
		r.is(r.Prewarm(r.t.Context(), "b"), nil)
		r.on("Create", aSecond)
		waiting := r.start(r.t.Context())
		r.is(r.RetireFunc(func(key string) bool { return key == "a" }), nil)
		r.fails(waiting, pool.ErrRetired)
		r.take(4) // the third was on its way, and is not used
		held.Release()
		r.has(pool.Stats{Leases: 1, Active: 1})
		if got := r.Stats("b"); got.Idle != 1 {
			r.t.Errorf("another key has %+v, want it untouched", got)
		}
	})
}

func TestCloseWaitsForLeases(t *testing.T) {
	run(t, pool.Limits{Size: 1}, func(r *rig) {
		r.take(1)
		waiting := r.start(r.t.Context())
		ctx, cancel := context.WithTimeout(r.t.Context(), time.Hour)
		defer cancel()
		r.is(r.Close(ctx), context.DeadlineExceeded)
		r.fails(waiting, pool.ErrClosed)
		r.fails(r.start(r.t.Context()), pool.ErrClosed)
		r.has(pool.Stats{Leases: 1, Active: 1})
	})
}
