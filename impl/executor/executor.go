// Package executor leases out pods that run functions. It is modelled on Fission
// v1.22.0's pool manager and has the paths of its routes, but cannot replace it.
//
// It keeps warm pods for each environment. When a function has no pod free, it
// takes a warm one, relabels it and specializes it. What the cluster holds is the
// truth about a function: a request only says which one, and at least how new.
//
// One executor serves a namespace at a time. It adopts the warm pods that it
// finds, and deletes the specialized ones, since it cannot know who uses them.
//
// Functions and environments are ConfigMaps labelled shakedown.dev/kind. A change
// to a function retires its pods, and at its cap requests get 429. /metrics has
// cold starts, pods and active requests.
//
// # Leases
//
// The client names each lease in X-Fission-Lease, so a repeated acquire gets the
// same lease and a repeated release frees no other. A lease lasts 30s and is
// renewed every 10s. A pod whose lease expires is deleted.
//
// A client may name no lease, as Fission's names none. Its retried release can then
// end another such client's lease on the same pod.
//
// # Limits
//
// A body is at most 2 MiB. There is no leader election and no authentication, and
// a lagging watch can briefly serve an old version.
//
// It does not work with Fission's router or runtimes. It reads no Function resource,
// and takes the resourceVersion in a request for that of its ConfigMap. It
// specializes a pod with the function itself, and not with a FunctionLoadRequest.
package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/kubernetes"

	"github.com/shakedown/shakedown/impl/internal/watch"
	"github.com/shakedown/shakedown/impl/registry"
)

// sweepInterval is how often pods and leases are looked over with no event to prompt it.
const sweepInterval = 5 * time.Second

var errStopping = errors.New("the executor is shutting down")

// A Config sets up an executor. Kube, HTTP and Registry are required.
type Config struct {
	Kube kubernetes.Interface
	// HTTP reaches the pods.
	HTTP     *http.Client
	Registry *registry.Registry
	// PodPort is where pods listen. Zero means 8888.
	PodPort int
	// Queue is how many requests for a function at its cap may wait for a pod to
	// be released. Any more get 429.
	Queue int
	// StartTimeout is how long a cold start may take, and how long a warm pod may
	// take to become ready before it is replaced. Zero means 2 minutes.
	StartTimeout time.Duration
	// Log is slog.Default if nil.
	Log *slog.Logger
}

// An Executor is an http.Handler for the protocol's routes, /healthz and /metrics.
type Executor struct {
	config  Config
	ctx     context.Context // ends all that runs in the background
	cancel  context.CancelFunc
	mux     *http.ServeMux
	ledger  *ledger
	metrics *metrics

	mu       sync.Mutex
	tenants  map[*watch.Namespace]*tenant
	stopping bool
}

// Start returns at once, and manages pods until ctx ends or [Executor.Shutdown] returns.
func Start(ctx context.Context, c Config) (*Executor, error) {
	switch {
	case c.Kube == nil || c.HTTP == nil || c.Registry == nil:
		return nil, errors.New("executor: the Config needs Kube, HTTP and Registry")
	case c.PodPort < 0 || c.PodPort > 65535:
		return nil, fmt.Errorf("executor: PodPort %d is not a port", c.PodPort)
	case c.Queue < 0 || c.StartTimeout < 0:
		return nil, errors.New("executor: Queue and StartTimeout must not be negative")
	}
	c.PodPort, c.StartTimeout = cmp.Or(c.PodPort, 8888), cmp.Or(c.StartTimeout, 2*time.Minute)
	c.Log = cmp.Or(c.Log, slog.Default())

	e := &Executor{config: c, ledger: newLedger(), tenants: map[*watch.Namespace]*tenant{}}
	e.ctx, e.cancel = context.WithCancel(ctx)
	e.metrics = newMetrics(e.allTenants)
	e.mux = e.routes()
	go e.run()
	return e, nil
}

func (e *Executor) ServeHTTP(w http.ResponseWriter, r *http.Request) { e.mux.ServeHTTP(w, r) }

// Shutdown refuses new leases, waits for the others to end, and deletes the
// specialized pods. Keep serving until it returns, so that releases can land. If
// ctx ends first it returns that error, and the next executor deletes the rest.
func (e *Executor) Shutdown(ctx context.Context) error {
	defer e.cancel()
	e.mu.Lock()
	e.stopping = true
	e.mu.Unlock()

	tenants := e.allTenants()
	errs := make([]error, len(tenants))
	var closing sync.WaitGroup
	for i, t := range tenants {
		closing.Go(func() { errs[i] = t.pool.Close(ctx) })
	}
	closing.Wait()
	return cmp.Or(errs...)
}

func (e *Executor) run() {
	sweep := time.NewTicker(sweepInterval)
	defer sweep.Stop()
	for {
		namespaces, changed := (*watch.Registry)(e.config.Registry).Namespaces()
		for _, n := range namespaces {
			_, _ = e.tenant(n) // it fails only when no more are wanted
		}
		select {
		case <-changed:
		case <-sweep.C:
			e.ledger.sweep()
		case <-e.ctx.Done():
			return
		}
	}
}

// tenant returns the tenant of n. Whoever needs it first makes it, so a request
// never finds the executor behind the registry.
func (e *Executor) tenant(n *watch.Namespace) (*tenant, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stopping || e.ctx.Err() != nil {
		return nil, errStopping
	}
	if t := e.tenants[n]; t != nil {
		return t, nil
	}
	t, err := newTenant(e.ctx, e.config, n, e.metrics)
	if err != nil {
		return nil, err
	}
	e.tenants[n] = t
	go func() {
		t.run()
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.tenants, n)
	}()
	return t, nil
}

func (e *Executor) allTenants() []*tenant {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Values(e.tenants))
}

func (e *Executor) isStopping() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.stopping || e.ctx.Err() != nil
}
