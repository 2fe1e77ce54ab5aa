// Package watch holds the caches behind a registry, which only the executor and
// the router read.
package watch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

// ErrNotFound says that there is no such namespace, function or environment.
var ErrNotFound = errors.New("not found")

// syncTimeout is how long a lookup waits for a cache that has not synced.
const syncTimeout = 10 * time.Second

// A Registry is safe for concurrent use.
type Registry struct {
	kube    kubernetes.Interface
	log     *slog.Logger
	changes signal

	mu         sync.Mutex
	namespaces map[string]*Namespace // synced or not; nil until they have been listed
}

// Start follows the namespaces that selector picks, until ctx ends.
func Start(ctx context.Context, kube kubernetes.Interface, selector string, log *slog.Logger) *Registry {
	r := &Registry{kube: kube, log: log}
	ctx = logr.NewContextWithSlogLogger(ctx, log) // for client-go
	var events signal
	informer := inform(ctx, log, kube, kube.CoreV1().Namespaces(), &corev1.Namespace{}, selector, &events)
	go r.follow(ctx, informer, &events)
	return r
}

// follow compares states and ignores what each event says: after a broken watch,
// a namespace that was deleted and created again arrives as a mere update.
func (r *Registry) follow(ctx context.Context, informer cache.SharedIndexInformer, events *signal) {
	if !synced(ctx, informer) {
		return
	}
	for {
		next := events.next()
		r.match(ctx, items[*corev1.Namespace](informer))
		select {
		case <-next:
		case <-ctx.Done():
			return
		}
	}
}

func (r *Registry) match(ctx context.Context, all []*corev1.Namespace) {
	r.mu.Lock()
	defer r.mu.Unlock()
	gone := r.namespaces
	r.namespaces = make(map[string]*Namespace, len(all))
	for _, object := range all {
		switch known := gone[object.Name]; {
		case object.DeletionTimestamp != nil:
		case known != nil && known.uid == object.UID:
			r.namespaces[object.Name] = known
			delete(gone, object.Name)
		default:
			r.namespaces[object.Name] = r.open(ctx, object)
		}
	}
	for _, n := range gone {
		n.stop()
	}
	r.changes.raise()
}

// Namespace returns the namespace of that name. It waits up to ten seconds for
// caches to sync, and returns [ErrNotFound] for one that is absent or terminating.
func (r *Registry) Namespace(ctx context.Context, name string) (*Namespace, error) {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	for {
		next := r.changes.next()
		r.mu.Lock()
		n, listed := r.namespaces[name], r.namespaces != nil
		r.mu.Unlock()
		switch {
		case n != nil && n.ready.Load():
			return n, nil
		case n == nil && listed:
			return nil, fmt.Errorf("namespace %q: %w", name, ErrNotFound)
		}
		select {
		case <-next:
		case <-ctx.Done():
			return nil, fmt.Errorf("namespace %q has not synced: %w", name, ctx.Err())
		}
	}
}

// Namespaces returns those that have synced, and a channel that is closed when
// the answer may have changed.
func (r *Registry) Namespaces() ([]*Namespace, <-chan struct{}) {
	next := r.changes.next()
	r.mu.Lock()
	defer r.mu.Unlock()
	all := slices.Collect(maps.Values(r.namespaces))
	return slices.DeleteFunc(all, func(n *Namespace) bool { return !n.ready.Load() }), next
}
