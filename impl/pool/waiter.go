package pool

import (
	"context"
	"slices"
)

// A waiter is one call of Acquire or Prewarm.
type waiter[K comparable, R any] struct {
	values     context.Context // the caller's, without its end
	left       <-chan struct{}
	prewarming bool

	group  *group[K, R]
	ticket uint64 // its place in the order of arrival, from 1

	answered chan struct{}
	lease    *Lease[K, R]
	err      error
}

func newWaiter[K comparable, R any](ctx context.Context) *waiter[K, R] {
	return &waiter[K, R]{values: context.WithoutCancel(ctx), left: ctx.Done(), answered: make(chan struct{})}
}

// answer wakes the caller. Only the first answer counts.
func (w *waiter[K, R]) answer(lease *Lease[K, R], err error) {
	if !isClosed(w.answered) {
		w.lease, w.err = lease, err
		close(w.answered)
	}
}

func (g *group[K, R]) enqueue(w *waiter[K, R]) {
	g.tickets++
	w.group, w.ticket = g, g.tickets
	g.waiters = append(g.waiters, w)
}

// withdraw undoes an Acquire whose caller has left, perhaps during the hand-off.
func (g *group[K, R]) withdraw(w *waiter[K, R]) {
	if w.lease != nil && !w.lease.ended {
		w.lease.end(false) // nobody has used the resource
		return
	}
	g.waiters = without(g.waiters, w)
	g.settle()
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func without[T comparable](list []T, item T) []T {
	if i := slices.Index(list, item); i >= 0 {
		return slices.Delete(list, i, i+1)
	}
	return list
}
