package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/shakedown/shakedown/impl/internal/watch"
	"github.com/shakedown/shakedown/impl/pool"
	"github.com/shakedown/shakedown/internal/reference/fission"
)

// A lease is on a worker, under its function's name. The version is not in the
// key, so that the pods of an old one count against the cap until they are gone.
type lease = pool.Lease[string, worker]

// A worker is a specialized pod.
type worker struct {
	name    string
	uid     types.UID
	ip      string
	address string
	fn      fission.Function
}

// A plan is what a function's pods run. When it changes, they are retired.
type plan struct {
	fn    fission.Function
	image string
}

// A tenant is all that the executor has in one namespace, and ends with it.
type tenant struct {
	config    Config
	ctx       context.Context
	cancel    context.CancelFunc
	log       *slog.Logger
	namespace *watch.Namespace
	pods      typedcore.PodInterface
	pool      *pool.Pool[string, worker]
	wake      chan struct{} // asks for the pods to be looked over

	mu         sync.Mutex
	plans      map[string]plan    // by function, for those that have been asked for
	coldStarts map[string]int     // by function
	owned      map[types.UID]bool // pods taken for a function, from before the relabel until deleted
	wanted     map[string]int     // cold starts that wait for a warm pod, by environment
}

func newTenant(ctx context.Context, c Config, n *watch.Namespace, m *metrics) (*tenant, error) {
	t := &tenant{
		config: c, log: c.Log.With("namespace", n.Name()), namespace: n,
		pods: c.Kube.CoreV1().Pods(n.Name()), wake: make(chan struct{}, 1),
		plans: map[string]plan{}, coldStarts: map[string]int{}, owned: map[types.UID]bool{}, wanted: map[string]int{},
	}
	var err error
	t.pool, err = pool.New(pool.Config[string, worker]{
		Create: t.coldStart, Destroy: t.destroy, Valid: t.valid, Limits: t.limits,
		OnPanic: func(p *pool.PanicError) {
			m.panics.Inc()
			t.log.Error(p.Error(), "stack", string(p.Stack))
		},
	})
	if err != nil {
		return nil, err
	}
	t.ctx, t.cancel = context.WithCancel(ctx)
	return t, nil
}

// run returns when the namespace has gone or the executor has stopped.
func (t *tenant) run() {
	var tending sync.WaitGroup
	tending.Go(t.maintainPods)
	for t.ctx.Err() == nil {
		changed := t.namespace.Changed()
		t.retireOutdated()
		t.nudge()
		select {
		case <-changed:
		case <-t.namespace.Done():
			t.cancel()
		case <-t.ctx.Done():
		}
	}
	_ = t.pool.Close(t.ctx) // there is nothing to wait for: no pod is deleted from here on
	for _, name := range t.pool.Keys() {
		for _, l := range t.pool.Leases(name) {
			l.Discard()
		}
	}
	tending.Wait()
}

func (t *tenant) nudge() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

// acquire leases a pod that runs the version asked for, or a later one.
func (t *tenant) acquire(ctx context.Context, asked fission.Metadata) (*lease, error) {
	for {
		t.mu.Lock()
		p, err := t.replan(asked.Name)
		t.mu.Unlock()
		if err != nil {
			return nil, err
		}
		have := p.fn.Metadata.ResourceVersion
		if order, err := resourceversion.CompareResourceVersion(asked.ResourceVersion, have); err == nil && order > 0 {
			return nil, fmt.Errorf("version %s of function %q has not been seen yet, only %s", asked.ResourceVersion, asked.Name, have)
		}
		if l, err := t.pool.Acquire(ctx, asked.Name); !errors.Is(err, pool.ErrRetired) {
			return l, err
		}
	}
}

func (t *tenant) retireOutdated() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for name := range t.plans {
		_, _ = t.replan(name) // the error is for whoever calls the function
	}
}

// replan brings a function's plan up to date with the cache. It needs the lock.
func (t *tenant) replan(name string) (plan, error) {
	fn, err := t.namespace.Function(name)
	var env fission.Environment
	if err == nil {
		env, err = t.namespace.Environment(fn.Spec.Environment.Name)
	}
	if err != nil {
		delete(t.plans, name)
		delete(t.coldStarts, name)
		t.pool.Retire(name)
		return plan{}, err
	}
	p := plan{fn, env.Image}
	if t.plans[name] != p {
		t.plans[name] = p
		t.pool.Retire(name)
	}
	return p, nil
}

func (t *tenant) plan(name string) (plan, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p, ok := t.plans[name]
	return p, ok
}

func (t *tenant) limits(name string) pool.Limits {
	p, ok := t.plan(name)
	if !ok {
		return pool.Limits{Size: 1, Queue: pool.NoQueue} // just deleted, as coldStart will say
	}
	spec := p.fn.Spec
	return pool.Limits{
		Size: spec.Concurrency, PerResource: spec.RequestsPerPod, UseOnce: spec.OnceOnly, Retain: spec.RetainPods,
		Queue:       cmp.Or(t.config.Queue, pool.NoQueue),
		IdleTimeout: time.Duration(spec.IdleTimeout) * time.Second,
		LeaseTTL:    fission.LeaseTTL,
	}
}

func (t *tenant) valid(_ context.Context, _ string, w worker) bool {
	pod, ok := t.namespace.Pod(w.name)
	return ok && pod.UID == w.uid && pod.Status.PodIP == w.ip && isReady(pod)
}
