package pool

import (
	"context"
	"time"
)

// A creation is a call of Create that has not returned.
type creation[K comparable, R any] struct {
	cause   *waiter[K, R] // who is told if it fails; what it makes goes to the oldest
	cancel  context.CancelFunc
	retired bool
}

// update takes the lock, records what a callback or a timer has brought, and settles.
func (g *group[K, R]) update(record func()) {
	g.pool.mu.Lock()
	defer g.pool.mu.Unlock()
	record()
	g.settle()
}

func (g *group[K, R]) create(cause *waiter[K, R]) {
	ctx, cancel := context.WithCancel(cause.values)
	c := &creation[K, R]{cause: cause, cancel: cancel}
	g.creations = append(g.creations, c)
	go func() {
		var value R
		var err error
		if failure := g.pool.call("Create", func() { value, err = g.pool.config.Create(ctx, g.key) }); failure != nil {
			err = failure
		}
		cancel()
		g.update(func() { g.created(c, value, err) })
	}()
}

func (g *group[K, R]) created(c *creation[K, R], value R, err error) {
	g.creations = without(g.creations, c)
	if err == nil {
		g.resources = append(g.resources, &resource[K, R]{value: value, lastUsed: time.Now(), condemned: c.retired, goodFor: g.tickets})
	}
	if err != nil || c.cause.prewarming {
		g.waiters = without(g.waiters, c.cause)
		c.cause.answer(nil, err)
	}
}

func (g *group[K, R]) check(r *resource[K, R], cause *waiter[K, R]) {
	ctx, cancel := context.WithCancel(cause.values)
	r.endCheck = cancel
	tickets := g.tickets
	go func() {
		valid := false
		_ = g.pool.call("Valid", func() { valid = g.pool.config.Valid(ctx, g.key, r.value) }) // a panic leaves it false
		cancel()
		g.update(func() { r.endCheck, r.goodFor, r.condemned = nil, tickets, r.condemned || !valid })
	}()
}

func (g *group[K, R]) destroy(r *resource[K, R]) {
	g.resources = without(g.resources, r)
	g.destroying++
	go func() {
		if destroy := g.pool.config.Destroy; destroy != nil {
			_ = g.pool.call("Destroy", func() { destroy(g.key, r.value) }) // OnPanic is told, and no caller waits
		}
		g.update(func() { g.destroying-- })
	}()
}
