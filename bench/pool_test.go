//go:build linux

package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/impl/pool"
)

// A pooler builds the code under test.
type pooler func(pooltest.Config, pooltest.Hooks) (pooltest.Ops, error)

func referencePool(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
	p, err := pool.New(pool.Config[string, *pooltest.Resource]{
		Create:  h.Create,
		Destroy: func(_ string, r *pooltest.Resource) { h.Destroy(r) },
		Limits: func(string) pool.Limits {
			return pool.Limits{Size: c.Size, PerResource: c.PerResource, IdleTimeout: c.IdleTimeout}
		},
	})
	return pooltest.Ops{
		Acquire: func(ctx context.Context, req pooltest.Request) (pooltest.Lease, error) {
			l, err := p.Acquire(ctx, req.Key)
			if err != nil {
				return pooltest.Lease{}, err
			}
			return pooltest.Lease{Resource: l.Resource(), Release: func() { l.Release() }, Discard: func() { l.Discard() }}, nil
		},
		Close: func() { _ = p.Close(context.Background()) },
	}, err
}

type waiter struct {
	ctx    context.Context
	cancel func()
}

// ledger counts a pool's resources, leases and waiters.
type ledger struct {
	size int
	ops  pooltest.Ops

	mu      sync.Mutex
	leased  map[*pooltest.Resource]bool // has every live resource
	leases  []pooltest.Lease
	waiters []*waiter
	err     error
}

func (p pooler) ledger(c pooltest.Config) *ledger {
	l := &ledger{size: c.Size, leased: map[*pooltest.Resource]bool{}}
	l.ops, l.err = p(c, pooltest.Hooks{Create: l.create, Destroy: l.destroy})
	return l
}

func (l *ledger) check(ok bool, what string) {
	if !ok && l.err == nil {
		l.err = fmt.Errorf("violated: %s", what)
	}
}

func (l *ledger) create(context.Context, string) (*pooltest.Resource, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := new(pooltest.Resource)
	l.leased[r] = false
	l.check(len(l.leased) <= l.size, "more resources than the size")
	return r, nil
}

func (l *ledger) destroy(r *pooltest.Resource) {
	l.mu.Lock()
	defer l.mu.Unlock()
	leased, live := l.leased[r]
	l.check(live && !leased, "destroyed twice, or while leased")
	delete(l.leased, r)
}

func (l *ledger) acquire(timed bool) {
	w := new(waiter)
	if timed {
		w.ctx, w.cancel = context.WithTimeout(context.Background(), time.Second)
	} else {
		w.ctx, w.cancel = context.WithCancel(context.Background())
	}
	l.mu.Lock()
	l.waiters = append(l.waiters, w)
	l.mu.Unlock()
	go func() {
		defer w.cancel()
		lease, err := l.ops.Acquire(w.ctx, pooltest.Request{Weight: 1})
		l.mu.Lock()
		defer l.mu.Unlock()
		l.waiters = slices.DeleteFunc(l.waiters, func(other *waiter) bool { return other == w })
		if err != nil {
			l.check(errors.Is(err, w.ctx.Err()), "failed for no reason")
			return
		}
		leased, live := l.leased[lease.Resource]
		l.check(live && !leased, "leased twice, or once destroyed")
		l.leased[lease.Resource] = true
		l.leases = append(l.leases, lease)
	}()
}

// take removes the nth lease from the books. Ending it does nothing if there is none.
func (l *ledger) take(n int) pooltest.Lease {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.leases) == 0 {
		return pooltest.Lease{Release: func() {}, Discard: func() {}}
	}
	n %= len(l.leases)
	lease := l.leases[n]
	l.leases = slices.Delete(l.leases, n, n+1)
	l.leased[lease.Resource] = false
	return lease
}

func (l *ledger) cancel(n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiters) > 0 {
		l.waiters[n%len(l.waiters)].cancel()
	}
}

// settle waits for the pool, judges it at rest, and returns the calls and leases that remain.
func (l *ledger) settle() (waiters, leases int, err error) {
	synctest.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.check(len(l.waiters) == 0 || len(l.leases) >= l.size, "a caller waits beside free capacity")
	for _, w := range l.waiters {
		l.check(w.ctx.Err() == nil, "a caller waits after its context ended")
	}
	return len(l.waiters), len(l.leases), l.err
}

// Acquire is listed twice, as the contract's generator also favours it.
var poolActions = []action{{"acquire", 8}, {"acquire-too", 8}, {"release", 4}, {"discard", 4}, {"cancel", 4}, {"sleep", 3}}

func (l *ledger) do(action, arg int) error {
	switch action {
	case 0, 1:
		l.acquire(arg == 7)
	case 2:
		l.take(arg).Release()
	case 3:
		l.take(arg).Discard()
	case 4:
		l.cancel(arg)
	case 5:
		time.Sleep([...]time.Duration{time.Second, time.Millisecond, time.Minute}[arg])
	}
	_, _, err := l.settle()
	return err
}

func (l *ledger) drain() {
	waiters, _, _ := l.settle()
	for range waiters {
		l.cancel(0)
		synctest.Wait()
	}
	_, leases, _ := l.settle()
	for range leases {
		l.take(0).Release()
	}
}

// finish demands the whole capacity back, and that Close leave nothing.
func (l *ledger) finish() error {
	l.drain()
	for range l.size {
		l.acquire(false)
	}
	l.drain()
	l.ops.Close()
	synctest.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.check(len(l.leased) == 0, "a resource outlives Close")
	return l.err
}

func (p pooler) work() work {
	sizes := [...]int{1, 1, 1, 2, 2, 2, 3, 3, 4, 8}
	idle := [...]time.Duration{0, 0, 0, 5 * time.Second}
	m := machine{
		configs: len(sizes) * len(idle), actions: poolActions, bubble: true,
		start: func(c int) model {
			return p.ledger(pooltest.Config{Size: sizes[c/len(idle)], PerResource: 1, IdleTimeout: idle[c%len(idle)]})
		},
	}
	return work{"pool", []harness{
		{"shakedown", 0, func(t *testing.T, in trial) tally {
			target := pooltest.Target{Name: "pool", New: p}
			return search(t, in, ordinary(t, target, "close", "hand-off", "release-all", "fault", "slow", "hold", "resume"))
		}},
		{"bare", 0, m.bare},
		{"rapid", 1, m.rapid},
		{"gopter", 0, m.gopter},
	}}
}
