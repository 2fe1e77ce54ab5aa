package chaos

import (
	"context"
	"fmt"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/shakedown/shakedown/chaos/fault"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/internal/worker"
)

// handler wraps the service's own with the panics that need no change to it.
func (in *instance) handler(next http.Handler) http.Handler {
	return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		defer sched.Enter(sched.Enter(&in.process))
		in.world.handle(next, rw, r)
	})
}

func (w *world) handle(next http.Handler, rw http.ResponseWriter, r *http.Request) {
	at := w.route(r)
	defer func() {
		if v := recover(); v != nil {
			w.caught(v, at)
			panic(http.ErrAbortHandler)
		}
		w.run.Pass(noPanic)
	}()
	w.maybePanic(opPanicOnEntry, at)
	next.ServeHTTP(&writer{ResponseWriter: rw, world: w, at: at}, r.WithContext(fault.WithHook(r.Context(), w.point)))
}

// caught judges a panic that would otherwise be swallowed.
func (w *world) caught(v any, where string) {
	if sched.HasEnded(sched.Current()) {
		return
	}
	text := fmt.Sprint(v)
	if v != http.ErrAbortHandler && !strings.Contains(text, fault.Panic{}.Error()) { //nolint:errorlint // net/http compares it so
		w.run.Note("service", "panics in %s", where)
		w.run.Fail(noPanic, "%s panicked by itself: %s\n%s", where, text, sim.Tidy(string(debug.Stack())))
	}
}

func (w *world) point(name string) { w.maybePanic(opPanicAtPoint, name) }

func (w *world) maybePanic(op *contract.Op, at string) {
	if recovered() && w.trigger(op, at) != nil {
		w.panicNow(op, at)
	}
}

func (w *world) panicNow(op *contract.Op, at string) {
	w.fire(op, 0, "%s: %s", op.Name, at)
	panic(fault.Panic{Site: at})
}

// recovered reports whether a panic on this goroutine would be recovered, by
// net/http or by controller-runtime. Anywhere else it is just a restart.
func recovered() bool {
	return calledBy(func(name string) bool {
		return strings.HasSuffix(name, "shakedown/chaos.(*world).handle") ||
			strings.HasPrefix(name, "sigs.k8s.io/controller-runtime/pkg/internal/controller.") && strings.HasSuffix(name, ".Reconcile")
	})
}

// A writer panics at the first write of a reply, or halfway through its body.
type writer struct {
	http.ResponseWriter
	world            *world
	at               string
	begun, inTheBody bool
}

func (w *writer) begin() {
	if !w.begun {
		w.begun = true
		w.world.maybePanic(opPanicAtWrite, w.at)
	}
}

func (w *writer) WriteHeader(status int) {
	w.begin()
	w.ResponseWriter.WriteHeader(status)
}

func (w *writer) Write(p []byte) (int, error) {
	w.begin()
	first := !w.inTheBody && len(p) > 0
	w.inTheBody = w.inTheBody || first
	if first && recovered() && w.world.trigger(opPanicMidBody, w.at) != nil {
		_, _ = w.ResponseWriter.Write(p[:len(p)/2])
		w.Flush()
		w.world.panicNow(opPanicMidBody, w.at)
	}
	return w.ResponseWriter.Write(p)
}

func (w *writer) Flush()                      { _ = http.NewResponseController(w.ResponseWriter).Flush() }
func (w *writer) Unwrap() http.ResponseWriter { return w.ResponseWriter }

type worldKey struct{}

// playing holds the worlds of this process. There are several only in tests that
// search in process and in parallel.
var playing struct {
	sync.Mutex
	worlds []*world
}

// controller-runtime swallows a panic in Reconcile too, but first tells these handlers.
func init() {
	utilruntime.PanicHandlers = append(utilruntime.PanicHandlers, func(ctx context.Context, v any) {
		w, _ := ctx.Value(worldKey{}).(*world)
		playing.Lock()
		if w == nil && len(playing.worlds) == 1 {
			w = playing.worlds[0]
		}
		playing.Unlock()
		if w != nil && recovered() {
			w.caught(v, "Reconcile")
		}
	})
}

func watchPanics(w *world) (stop func()) {
	playing.Lock()
	defer playing.Unlock()
	if worker.IsChild() {
		playing.worlds = nil // any other was abandoned
	}
	playing.worlds = append(playing.worlds, w)
	return func() {
		playing.Lock()
		defer playing.Unlock()
		playing.worlds = slices.DeleteFunc(playing.worlds, func(other *world) bool { return other == w })
	}
}
