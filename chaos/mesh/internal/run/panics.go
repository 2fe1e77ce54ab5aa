package run

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
)

// asks is how often the service is asked whether it panicked, since another replica may answer.
const asks = 3

// A panicOrder asks fault.Middleware for one panic, in the headers that it documents.
type panicOrder struct{ secret, where, id string }

func (o panicOrder) place(request http.Header) {
	o.ask(request)
	request.Set("Shakedown-Panic", o.where)
}

// ask makes a request ask whether the panic happened. Only the process that panicked knows.
func (o panicOrder) ask(request http.Header) {
	request.Set("Shakedown-Secret", o.secret)
	request.Set("Shakedown-Id", o.id)
}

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
func (w *workload) nextOrder() (*panicking, panicOrder) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var due *panicking
	for _, p := range w.panics {
		p.owed += p.HandlerPanic.Share
		if p.owed > 1-1e-9 && (due == nil || p.owed > due.owed) {
			due = p
		}
	}
	if due == nil {
		return nil, panicOrder{}
	}
	due.owed, due.placed = due.owed-1, due.placed+1
	return due, panicOrder{secret: due.HandlerPanic.Secret.Reveal(), where: due.HandlerPanic.Where, id: rand.Text()}
}

// confirm asks the service whether it panicked. A failed request proves nothing,
// and a service may recover and answer well.
func (w *workload) confirm(ctx context.Context, namespace string, p *panicking, order panicOrder) {
	confirmed := false
	for i := 0; i < asks && !confirmed && ctx.Err() == nil; i++ {
		reply, _ := w.send(ctx, namespace, order.ask)
		confirmed = reply.Get("Shakedown-Panicked") == order.id
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	p.settled++
	if confirmed {
		p.confirmed++
		w.r.log.fired(p.Fault, 1, "a request%s panics at %s", in(namespace), order.where)
	}
}
