// Package router serves functions over HTTP, at /fission-function/<namespace>/<name>,
// and at /fission-function/<name> for the namespace "default".
//
// For every request it leases a pod from the executor, forwards the request and
// releases the pod. It remembers no address, and tries another pod only when it
// could not connect to the first.
package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/shakedown/shakedown/impl/internal/watch"
	"github.com/shakedown/shakedown/impl/registry"
	"github.com/shakedown/shakedown/internal/reference/fission"
)

// A Config sets up a router. HTTP, Registry and ExecutorURL are required.
type Config struct {
	// HTTP reaches the executor, and its Transport the pods.
	HTTP        *http.Client
	Registry    *registry.Registry
	ExecutorURL string
	// MaxBody is the size of the largest request, which is held in memory while a
	// pod is found. Zero means 4 MiB.
	MaxBody int64
	// Log is slog.Default if nil.
	Log *slog.Logger
}

// A Router is an http.Handler for functions, /router-healthz and /metrics.
type Router struct {
	config   Config
	ctx      context.Context // ends the renewals and releases
	cancel   context.CancelFunc
	executor fission.Client
	mux      *http.ServeMux
	answers  *prometheus.CounterVec

	mu       sync.Mutex // orders additions to busy before the wait for it
	stopping bool
	busy     sync.WaitGroup // requests, and the leases that outlive them
}

// Start returns a router that works until ctx ends or [Router.Shutdown] returns.
func Start(ctx context.Context, c Config) (*Router, error) {
	if c.HTTP == nil || c.Registry == nil || c.MaxBody < 0 {
		return nil, errors.New("router: the Config needs HTTP and Registry, and a MaxBody that is not negative")
	}
	if u, err := url.Parse(c.ExecutorURL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("router: ExecutorURL %q is not an http or https URL", c.ExecutorURL)
	}
	c.MaxBody, c.Log = cmp.Or(c.MaxBody, 4<<20), cmp.Or(c.Log, slog.Default())
	rt := &Router{
		config: c, executor: fission.Client{URL: c.ExecutorURL, HTTP: c.HTTP}, mux: http.NewServeMux(),
		answers: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "fission_router_responses_total", Help: "Calls of functions that were answered, by status code.",
		}, []string{"code"}),
	}
	rt.ctx, rt.cancel = context.WithCancel(ctx)

	metrics := prometheus.NewRegistry()
	metrics.MustRegister(rt.answers)
	rt.mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{DisableCompression: true}))
	rt.mux.HandleFunc("GET /router-healthz", rt.unlessStopping(func(http.ResponseWriter, *http.Request) {}))
	rt.mux.HandleFunc("/fission-function/{name}", rt.unlessStopping(rt.serveFunction))
	rt.mux.HandleFunc("/fission-function/{namespace}/{name}", rt.unlessStopping(rt.serveFunction))
	return rt, nil
}

func (rt *Router) ServeHTTP(w http.ResponseWriter, r *http.Request) { rt.mux.ServeHTTP(w, r) }

// Shutdown refuses new requests, and waits until the others are answered and
// their pods released. If ctx ends first it returns that error, and the leases
// that are left expire.
func (rt *Router) Shutdown(ctx context.Context) error {
	defer rt.cancel()
	rt.mu.Lock()
	rt.stopping = true
	rt.mu.Unlock()

	idle := make(chan struct{})
	go func() {
		rt.busy.Wait()
		close(idle)
	}()
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (rt *Router) unlessStopping(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		rt.mu.Lock()
		admitted := !rt.stopping && rt.ctx.Err() == nil
		if admitted {
			rt.busy.Add(1)
			defer rt.busy.Done()
		}
		rt.mu.Unlock()
		if !admitted {
			http.Error(w, "the router is shutting down", http.StatusServiceUnavailable)
			return
		}
		serve(w, r)
	}
}

func (rt *Router) serveFunction(w http.ResponseWriter, r *http.Request) {
	fn, err := rt.find(r)
	if err != nil {
		rt.fail(w, r, http.StatusServiceUnavailable, err)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, rt.config.MaxBody))
	if err != nil {
		rt.fail(w, r, http.StatusBadRequest, fmt.Errorf("reading a body of at most %d bytes: %w", rt.config.MaxBody, err))
		return
	}
	// The executor's cache may not show yet that a pod has died.
	const podsToTry = 5
	for range podsToTry {
		err = rt.call(w, r, fn, body)
		if !neverArrived(err) {
			break
		}
	}
	if err != nil {
		rt.fail(w, r, http.StatusBadGateway, err)
	}
}

func (rt *Router) find(r *http.Request) (fission.Function, error) {
	n, err := (*watch.Registry)(rt.config.Registry).Namespace(r.Context(), cmp.Or(r.PathValue("namespace"), "default"))
	if err != nil {
		return fission.Function{}, err
	}
	return n.Function(r.PathValue("name"))
}

// fail answers with code, unless err calls for a more telling one.
func (rt *Router) fail(w http.ResponseWriter, r *http.Request, code int, err error) {
	if refusal, ok := errors.AsType[*fission.StatusError](err); ok && refusal.Code == http.StatusTooManyRequests {
		code = refusal.Code
	} else if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		code = http.StatusRequestEntityTooLarge
	} else if errors.Is(err, watch.ErrNotFound) {
		code = http.StatusNotFound
	} else if code == http.StatusBadGateway && errors.Is(err, context.DeadlineExceeded) {
		code = http.StatusGatewayTimeout
	}
	if code >= 500 && r.Context().Err() == nil {
		rt.config.Log.WarnContext(r.Context(), "a call failed", "path", r.URL.Path, "error", err)
	}
	rt.count(code)
	http.Error(w, err.Error(), code)
}

func (rt *Router) count(code int) { rt.answers.WithLabelValues(strconv.Itoa(code)).Inc() }
