package run

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/shakedown/shakedown/chaos/fault"
	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
)

// asks is how often a panic is asked after, since another replica may answer.
const asks = 3

// panicking is a handlerPanic fault that is on. The workload's lock guards it.
type panicking struct {
	spec.Fault
	// owed grows by the share with each request, so that the orders are evenly spread.
	owed                       float64
	placed, settled, confirmed int
}

func (r *runner) orderPanics(ctx context.Context, f spec.Fault) error {
	w, p := r.work, &panicking{Fault: f, owed: 1 - f.HandlerPanic.Share}
	w.mu.Lock()
	w.panics = append(w.panics, p)
	w.mu.Unlock()
	sleep(ctx, f.Duration)

	w.mu.Lock()
	defer w.mu.Unlock()
	w.panics = slices.DeleteFunc(w.panics, func(other *panicking) bool { return other == p })
	for p.settled < p.placed && ctx.Err() == nil {
		w.mu.Unlock()
		sleep(ctx, poll)
		w.mu.Lock()
	}
	switch {
	case p.placed == 0:
		return errors.New("no request was sent while it lasted: raise the rate or its duration")
	case p.confirmed == 0:
		return fmt.Errorf("the service confirmed none of %d panics: it needs fault.Middleware with the secret in %v, and a request must reach %q",
			p.placed, f.HandlerPanic.Secret, f.HandlerPanic.Where)
	}
	return nil
}

// nextOrder returns the fault, if any, that the next request is to carry.
func (w *workload) nextOrder() (*panicking, fault.Order) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var due *panicking
	for _, p := range w.panics {
		if p.owed += p.HandlerPanic.Share; p.owed > 1-1e-9 && (due == nil || p.owed > due.owed) {
			due = p
		}
	}
	if due == nil {
		return nil, fault.Order{}
	}
	due.owed, due.placed = due.owed-1, due.placed+1
	return due, fault.Order{Secret: due.HandlerPanic.Secret.Reveal(), Where: due.HandlerPanic.Where, ID: rand.Text()}
}

// confirm asks the service whether it panicked. A failed request proves nothing,
// and a service may recover and answer well.
func (w *workload) confirm(ctx context.Context, namespace string, p *panicking, order fault.Order) {
	confirmed := false
	for i := 0; i < asks && !confirmed && ctx.Err() == nil; i++ {
		reply, _ := w.send(ctx, w.once, namespace, order.Ask)
		confirmed = order.Confirmed(reply)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if p.settled++; confirmed {
		p.confirmed++
		w.r.log.fired(p.Fault, 1, "a request%s panics at %s", in(namespace), order.Where)
	}
}
