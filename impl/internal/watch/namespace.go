package watch

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/shakedown/shakedown/internal/reference/fission"
)

// PodSelector picks the pods that a [Namespace] caches.
const PodSelector = "executorType=" + fission.ExecutorType + "," + fission.KindLabel + "=pod"

// A Namespace is the caches of one namespace. If that is deleted and created
// again, it gets a new Namespace. The pods it returns must not be changed.
type Namespace struct {
	name    string
	uid     types.UID
	done    <-chan struct{}
	stop    context.CancelFunc
	ready   atomic.Bool
	changes signal

	specs, pods cache.SharedIndexInformer
}

func (r *Registry) open(ctx context.Context, object *corev1.Namespace) *Namespace {
	ctx, stop := context.WithCancel(ctx)
	n := &Namespace{name: object.Name, uid: object.UID, done: ctx.Done(), stop: stop}
	core, log := r.kube.CoreV1(), r.log.With("namespace", n.name)
	n.specs = inform(ctx, log, r.kube, core.ConfigMaps(n.name), &corev1.ConfigMap{}, fission.KindLabel, &n.changes)
	n.pods = inform(ctx, log, r.kube, core.Pods(n.name), &corev1.Pod{}, PodSelector, &n.changes)
	go func() {
		if synced(ctx, n.specs) && synced(ctx, n.pods) {
			n.ready.Store(true)
			r.changes.raise()
		}
	}()
	return n
}

// Name returns the namespace's name.
func (n *Namespace) Name() string { return n.name }

// Done is closed when the namespace has gone or the registry has stopped.
func (n *Namespace) Done() <-chan struct{} { return n.done }

// Changed returns a channel that the next change closes. Call it before reading
// the caches, so that no change is missed.
func (n *Namespace) Changed() <-chan struct{} { return n.changes.next() }

// Function returns a function, or [ErrNotFound], or what is wrong with it.
func (n *Namespace) Function(name string) (fission.Function, error) {
	return lookUp(n, "function", name, fission.ParseFunction)
}

// Environment returns an environment, or [ErrNotFound], or what is wrong with it.
func (n *Namespace) Environment(name string) (fission.Environment, error) {
	return lookUp(n, "environment", name, fission.ParseEnvironment)
}

func lookUp[T any](n *Namespace, kind, name string, parse func(*corev1.ConfigMap) (T, error)) (none T, err error) {
	if cm, ok := item[*corev1.ConfigMap](n.specs, n.name, name); ok {
		if found, err := parse(cm); !errors.Is(err, fission.ErrOtherKind) {
			return found, err
		}
	}
	return none, fmt.Errorf("%s %q in namespace %q: %w", kind, name, n.name, ErrNotFound)
}

// Environments returns the valid environments, by name.
func (n *Namespace) Environments() map[string]fission.Environment {
	all := map[string]fission.Environment{}
	for _, cm := range items[*corev1.ConfigMap](n.specs) {
		if env, err := fission.ParseEnvironment(cm); err == nil {
			all[env.Name] = env
		}
	}
	return all
}

// Pod returns the pod of that name, if there is one.
func (n *Namespace) Pod(name string) (*corev1.Pod, bool) {
	return item[*corev1.Pod](n.pods, n.name, name)
}

// Pods returns the pods that match [PodSelector], in no order.
func (n *Namespace) Pods() []*corev1.Pod { return items[*corev1.Pod](n.pods) }
