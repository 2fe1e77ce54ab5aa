package servicebugs

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/rand"
	clientv1 "k8s.io/client-go/kubernetes/typed/core/v1"
	listersv1 "k8s.io/client-go/listers/core/v1"
)

const (
	typeLabel   = "executorType"
	poolManager = "poolmgr"
	reapEvery   = 5 * time.Second
)

// A pool is the pods of one namespace: a warm one, and those that are specialized.
type pool struct {
	client    clientv1.PodInterface
	lister    listersv1.PodNamespaceLister
	namespace *corev1.Namespace
	flaws     flaws
	wake      chan struct{}
	stop      func()

	mu sync.Mutex
	// warm is the warm pod's name. It is chosen beforehand, so that creating it
	// twice, after a lost reply or on a stale lister's word, does no harm.
	warm    string
	workers []*worker
	// retired holds the names of pods that have yet to be deleted.
	retired map[string]bool
}

// A worker is a pod that is specialized, or about to be.
type worker struct {
	pod *corev1.Pod
	key key
	// active counts its requests. Nothing says whose they are.
	active   int
	lastUsed time.Time
}

func newPool(client clientv1.PodInterface, lister listersv1.PodNamespaceLister, ns *corev1.Namespace, f flaws) *pool {
	return &pool{
		client: client, lister: lister, namespace: ns, flaws: f,
		wake: make(chan struct{}, 1), warm: podName(), retired: map[string]bool{},
	}
}

func podName() string { return "poolmgr-" + rand.String(8) }

func ready(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// take counts a request on a free worker, or else on the warm pod, which the
// caller must specialize. It returns nil if there is neither.
func (p *pool) take(k key) (w *worker, warm bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.workers {
		if w.key == k && (w.active < requestsPerPod || w.active == requestsPerPod && p.flaws.has(crowdedPod)) {
			w.active++
			if p.flaws.has(eagerRefill) {
				p.replaceWarm()
			}
			return w, false
		}
	}
	p.retireWhere(func(w *worker) bool { return w.active == 0 && w.key.Generation < k.Generation })
	pod, err := p.lister.Get(p.warm)
	if err != nil || !ready(pod) || len(p.workers)+len(p.retired) >= maxPods {
		return nil, false
	}
	w = &worker{pod: pod, key: k, active: 1}
	p.workers = append(p.workers, w)
	p.replaceWarm()
	return w, true
}

// replaceWarm needs p.mu held.
func (p *pool) replaceWarm() {
	p.warm = podName()
	p.nudge()
}

// give counts one request less on the worker that matches, if there is one.
func (p *pool) give(matches func(*worker) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.workers, matches); i >= 0 {
		p.workers[i].active--
		p.workers[i].lastUsed = time.Now()
	}
}

func (p *pool) retire(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retireWhere(func(other *worker) bool { return other == w })
}

// retireWhere needs p.mu held.
func (p *pool) retireWhere(unwanted func(*worker) bool) {
	p.workers = slices.DeleteFunc(p.workers, func(w *worker) bool {
		if !unwanted(w) {
			return false
		}
		p.retired[w.pod.Name] = true
		p.nudge()
		return true
	})
}

func (p *pool) nudge() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// run retires the pods that an earlier executor left, and then keeps one pod
// warm and reaps idle ones until ctx ends.
func (p *pool) run(ctx context.Context) {
	left, _ := p.lister.List(labels.Everything()) // reads memory, and cannot fail
	p.mu.Lock()
	for _, pod := range left {
		p.retired[pod.Name] = true
	}
	p.mu.Unlock()
	for {
		p.reap(ctx)
		p.refill(ctx)
		select {
		case <-p.wake:
		case <-time.After(reapEvery):
		case <-ctx.Done():
			return
		}
	}
}

func (p *pool) reap(ctx context.Context) {
	p.mu.Lock()
	p.retireWhere(func(w *worker) bool { return w.active == 0 && time.Since(w.lastUsed) >= idleTimeout })
	names := slices.Sorted(maps.Keys(p.retired))
	p.mu.Unlock()
	for _, name := range names {
		if err := p.client.Delete(ctx, name, metav1.DeleteOptions{}); err == nil || apierrors.IsNotFound(err) {
			p.mu.Lock()
			delete(p.retired, name)
			p.mu.Unlock()
		}
	}
}

func (p *pool) refill(ctx context.Context) {
	p.mu.Lock()
	name := p.warm
	p.mu.Unlock()
	if _, err := p.lister.Get(name); err == nil {
		return
	}
	// If this fails, the next pass tries again.
	_, _ = p.client.Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{typeLabel: poolManager, "managed": "true"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "runtime", Image: "runtime"}}},
	}, metav1.CreateOptions{})
}
