// Package pool leases out resources that are costly to make, such as pods or
// connections, with separate limits for each key.
//
// Callers are served in the order of their arrival, from an existing resource
// if one has room, and otherwise from a new one. A key with no resources and no
// callers takes no memory, and a pool at rest has no goroutine.
package pool

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
)

// A Pool is safe for concurrent use.
type Pool[K comparable, R any] struct {
	config  Config[K, R]
	drained chan struct{} // closed when the pool is closed and has no groups

	mu     sync.Mutex // guards the pool and all that it holds
	groups map[K]*group[K, R]
	leases map[string]*Lease[K, R] // those whose ID has been asked for
	epoch  uint64                  // Limits read in an earlier epoch are out of date
	closed bool
}

// New returns an empty pool.
func New[K comparable, R any](config Config[K, R]) (*Pool[K, R], error) {
	if config.Create == nil || config.Limits == nil {
		return nil, errors.New("pool: the Config needs Create and Limits")
	}
	return &Pool[K, R]{
		config: config, drained: make(chan struct{}), epoch: 1,
		groups: map[K]*group[K, R]{}, leases: map[string]*Lease[K, R]{},
	}, nil
}

// Acquire returns a lease on a resource made for key. It fails with [ErrFull],
// [ErrRetired], [ErrClosed], the error of ctx, or the error or [*PanicError] of
// a Create that it caused. A call that fails holds nothing.
func (p *Pool[K, R]) Acquire(ctx context.Context, key K) (*Lease[K, R], error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	w := newWaiter[K, R](ctx)
	if err := p.with(key, func(g *group[K, R]) { g.enqueue(w) }); err != nil {
		return nil, err
	}
	select {
	case <-w.answered:
		if ctx.Err() == nil {
			return w.lease, w.err
		}
	case <-w.left:
	}
	p.mu.Lock()
	w.group.withdraw(w)
	p.mu.Unlock()
	return nil, ctx.Err()
}

// Prewarm makes one more resource for key, and returns when it is ready. It
// fails like Acquire, with [ErrFull] if the key is at its Size.
func (p *Pool[K, R]) Prewarm(ctx context.Context, key K) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := newWaiter[K, R](ctx)
	w.prewarming = true
	err := p.with(key, func(g *group[K, R]) {
		if g.room() > 0 {
			g.create(w)
		} else {
			w.answer(nil, ErrFull)
		}
	})
	if err != nil {
		return err
	}
	select {
	case <-w.answered:
		return w.err
	case <-w.left:
		return ctx.Err()
	}
}

// with calls f, under the lock, on the group of key with its Limits up to date.
func (p *Pool[K, R]) with(key K, f func(*group[K, R])) error {
	var limits Limits
	var epoch uint64 // in which limits was read
	for {
		p.mu.Lock()
		g := p.groups[key]
		switch {
		case p.closed:
			p.mu.Unlock()
			return ErrClosed
		case epoch == p.epoch:
			if g == nil {
				g = &group[K, R]{pool: p, key: key}
				p.groups[key] = g
			}
			g.Limits, g.epoch = limits, epoch
			fallthrough
		case g != nil && g.epoch == p.epoch:
			f(g)
			g.settle()
			p.mu.Unlock()
			return nil
		}
		epoch = p.epoch
		p.mu.Unlock()

		err := p.call("Limits", func() { limits = p.config.Limits(key) })
		if err == nil {
			limits, err = limits.resolved()
		}
		if err != nil {
			return err
		}
	}
}

// Reload asks Config.Limits again for every key in use, which is how a pool is
// resized. Resources over a lowered Size go as soon as they have no lease. A key
// whose new Limits are in error keeps its old ones for the callers it has.
func (p *Pool[K, R]) Reload() error {
	p.mu.Lock()
	p.epoch++
	p.mu.Unlock()
	var errs []error
	for _, key := range p.Keys() {
		errs = append(errs, p.with(key, func(*group[K, R]) {}))
	}
	return errors.Join(errs...)
}

// Retire discards all that key has now: idle resources go at once, leased ones
// when their leases end, and waiting callers get [ErrRetired]. A later Acquire
// starts afresh, though the old resources count against Size until they are gone.
func (p *Pool[K, R]) Retire(key K) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if g := p.groups[key]; g != nil {
		g.retire(ErrRetired)
	}
}

// RetireFunc retires each key in use that matches. The only error is a
// [*PanicError] from match, and the other keys are still tried.
func (p *Pool[K, R]) RetireFunc(match func(K) bool) error {
	var errs []error
	for _, key := range p.Keys() {
		errs = append(errs, p.call("match", func() {
			if match(key) {
				p.Retire(key)
			}
		}))
	}
	return errors.Join(errs...)
}

// Close retires every key for good, and waits until each lease has ended and
// each resource is destroyed. If ctx ends first it returns that error, and the
// rest still goes as it comes back. It may be called again.
func (p *Pool[K, R]) Close(ctx context.Context) error {
	p.mu.Lock()
	if !p.closed {
		p.closed = true
		if len(p.groups) == 0 {
			close(p.drained)
		}
		for _, g := range p.groups {
			g.retire(ErrClosed)
		}
	}
	empty := len(p.groups) == 0
	p.mu.Unlock()
	if empty {
		return nil
	}
	select {
	case <-p.drained:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// forget drops a group that has nothing left.
func (p *Pool[K, R]) forget(g *group[K, R]) {
	if p.groups[g.key] != g {
		return
	}
	delete(p.groups, g.key)
	if p.closed && len(p.groups) == 0 {
		close(p.drained)
	}
}

// Keys returns the keys that have a resource or a caller, in no order.
func (p *Pool[K, R]) Keys() []K {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.groups))
}

// Stats describes key. They are all zero for one that is not in use.
func (p *Pool[K, R]) Stats(key K) Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	g := p.groups[key]
	if g == nil {
		return Stats{}
	}
	s := Stats{Creating: len(g.creations), Destroying: g.destroying, Waiting: len(g.waiters)}
	for _, r := range g.resources {
		s.Leases += len(r.leases)
		if len(r.leases) > 0 {
			s.Active++
		} else {
			s.Idle++
		}
	}
	return s
}
