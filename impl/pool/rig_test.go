package pool_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shakedown/shakedown/impl/pool"
)

type lease = pool.Lease[string, int64]

// A rig is a pool of numbers, counted from 1.
type rig struct {
	*pool.Pool[string, int64]
	t                       *testing.T
	limits                  atomic.Pointer[pool.Limits]
	hook                    atomic.Pointer[func(callback string)]
	made, gone, bad, panics atomic.Int64
}

// run calls test in a bubble, and then demands that Close leaves nothing.
func run(t *testing.T, limits pool.Limits, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t}
		r.limits.Store(&limits)
		r.on("", nil)
		enter := func(callback string) { (*r.hook.Load())(callback) }
		var err error
		r.Pool, err = pool.New(pool.Config[string, int64]{
			Create:  func(context.Context, string) (int64, error) { enter("Create"); return r.made.Add(1), nil },
			Destroy: func(string, int64) { r.gone.Add(1); enter("Destroy") },
			Valid:   func(_ context.Context, _ string, n int64) bool { defer enter("Valid"); return n != r.bad.Load() },
			Limits:  func(string) pool.Limits { enter("Limits"); return *r.limits.Load() },
			OnPanic: func(*pool.PanicError) { r.panics.Add(1) },
		})
		r.is(err, nil)
		test(r)
		for _, key := range r.Keys() {
			r.Retire(key)
			for _, l := range r.Leases(key) {
				l.Release()
			}
		}
		r.is(r.Close(t.Context()), nil)
		if r.made.Load() != r.gone.Load() || len(r.Keys()) > 0 {
			t.Errorf("made %d, destroyed %d, and keys %v remain", r.made.Load(), r.gone.Load(), r.Keys())
		}
	})
}

// on makes the named callback, and no other, call f.
func (r *rig) on(callback string, f func()) {
	r.hook.Store(new(func(name string) {
		if name == callback {
			f()
		}
	}))
}

func aSecond() { time.Sleep(time.Second) }

// start calls Acquire for the key "a", and returns a function that waits for it.
func (r *rig) start(ctx context.Context) func() (*lease, error) {
	var l *lease
	var err error
	done := make(chan struct{})
	go func() { l, err = r.Acquire(ctx, "a"); close(done) }()
	synctest.Wait()
	return func() (*lease, error) { <-done; return l, err }
}

func (r *rig) gets(call func() (*lease, error), want int64) *lease {
	r.t.Helper()
	l, err := call()
	if err != nil || l.Resource() != want {
		r.t.Fatalf("got %+v, %v, want resource %d", l, err, want)
	}
	return l
}

func (r *rig) take(want int64) *lease {
	r.t.Helper()
	return r.gets(r.start(r.t.Context()), want)
}

func (r *rig) fails(call func() (*lease, error), want error) {
	r.t.Helper()
	_, err := call()
	r.is(err, want)
}

func (r *rig) is(err, want error) {
	r.t.Helper()
	if !errors.Is(err, want) {
		r.t.Fatalf("got error %v, want %v", err, want)
	}
}

func (r *rig) has(want pool.Stats) {
	r.t.Helper()
	synctest.Wait()
	if got := r.Stats("a"); got != want {
		r.t.Fatalf("got %+v, want %+v", got, want)
	}
}
