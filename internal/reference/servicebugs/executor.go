package servicebugs

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	listersv1 "k8s.io/client-go/listers/core/v1"
)

const (
	requestsPerPod = 1
	maxPods        = 20
	idleTimeout    = 2 * time.Minute
	// patience is how long an acquire waits for a pod.
	patience       = 20 * time.Second
	specializePath = "/specialize"
)

// An executor lends out pods.
type executor struct {
	Config
	flaws flaws

	// mu guards the two maps, and each namespace needs an entry in both.
	mu      sync.Mutex
	pools   map[string]*pool
	listers map[string]listersv1.PodLister
}

func newExecutor(c Config, f flaws) *executor {
	return &executor{Config: c, flaws: f, pools: map[string]*pool{}, listers: map[string]listersv1.PodLister{}}
}

func (e *executor) lookUp(namespace string) (*pool, listersv1.PodLister) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.pools[namespace], e.listers[namespace]
}

func (e *executor) keyOf(fn function) key {
	if e.flaws.has(versionlessKey) {
		return key{UID: fn.UID}
	}
	return fn.key
}

// acquire returns the address of a pod for the function, and counts a request on it.
func (e *executor) acquire(ctx context.Context, m message) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		if p, lister := e.lookUp(m.Function.Namespace); p != nil {
			if w, warm := p.take(e.keyOf(m.Function)); w != nil && e.prepare(ctx, p, lister, w, warm) {
				if e.flaws.has(strayNewline) {
					return fmt.Sprintln(e.address(w.pod)), nil
				}
				return e.address(w.pod), nil
			}
		}
		if !sleep(ctx, 100*time.Millisecond) {
			return "", fmt.Errorf("no pod in %s: %w", m.Function.Namespace, ctx.Err())
		}
	}
}

// prepare reports whether w, whose count has gone up, is fit to serve. If it is
// not, it is retired.
func (e *executor) prepare(ctx context.Context, p *pool, lister listersv1.PodLister, w *worker, warm bool) (fit bool) {
	settle := func() {
		if !fit {
			p.retire(w)
		}
	}
	if !e.flaws.has(leakOnPanic) {
		defer settle()
	}
	if warm {
		fit = e.specialize(ctx, w) == nil
	} else {
		pod, err := lister.Pods(w.pod.Namespace).Get(w.pod.Name)
		fit = err == nil && pod.UID == w.pod.UID && ready(pod)
	}
	settle()
	return fit
}

func (e *executor) specialize(ctx context.Context, w *worker) error {
	pod := w.pod.DeepCopy()
	pod.Labels["managed"] = "false"
	pod.Labels["functionName"] = functionName
	pod.Labels["functionUid"] = string(w.key.UID)
	if _, err := e.Kube.CoreV1().Pods(pod.Namespace).Update(ctx, pod, metav1.UpdateOptions{}); err != nil {
		return err
	}
	_, err := send(ctx, e.HTTP, http.MethodPost, "http://"+e.address(pod)+specializePath, nil)
	return err
}

// release counts one request less. Like Fission's, it succeeds for an unknown key.
func (e *executor) release(_ context.Context, m message) (string, error) {
	if p, _ := e.lookUp(m.Function.Namespace); p != nil {
		p.give(func(w *worker) bool { return w.key == e.keyOf(m.Function) && e.address(w.pod) == m.Address })
	}
	return "", nil
}

func (e *executor) address(pod *corev1.Pod) string {
	return net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(e.PodPort))
}
