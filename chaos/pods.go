package chaos

import (
	"context"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shakedown/shakedown/chaos/kube"
)

// A servedPod is a pod that has been given work.
type servedPod struct {
	// ns is where its first work came from, and version the latest there at the time.
	ns      *namespace
	version int
	// orphaned says that the service has restarted since, and may have forgotten it.
	orphaned bool
	// unsure says that it was first used while an update may not have taken hold.
	unsure bool
	visits []*visit
}

// A visit is one request to a pod, under way.
type visit struct {
	ctx  context.Context
	from *instance
}

func (w *world) servePod(pod *corev1.Pod) http.Handler {
	w.locked(func() { w.podIPs[pod.Status.PodIP] = true })
	if w.pods.Serve != nil {
		return w.pods.Serve(pod)
	}
	return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(100 * time.Millisecond):
			_, _ = rw.Write([]byte("ok\n"))
		case <-r.Context().Done():
		}
	})
}

// visit judges a request to a pod, and returns what to call when it has ended.
func (w *world) visit(req *http.Request, from *instance) (end func()) {
	pods := w.cluster.Pods()
	i := slices.IndexFunc(pods, func(p kube.Pod) bool { return p.IP == req.URL.Hostname() })
	if i < 0 || w.pods.IsWork != nil && !w.pods.IsWork(req) || req.Context().Err() != nil {
		return func() {}
	}
	pod := pods[i]
	u, _ := req.Context().Value(unitKey{}).(*unit)
	w.mu.Lock()
	defer w.mu.Unlock()
	p := w.served[pod.UID]
	if p == nil {
		p = &servedPod{ns: w.namespace(pod.Namespace)}
		if u != nil {
			p.ns, u.newPod = u.ns, true
		}
		w.served[pod.UID] = p
		if p.ns != nil {
			p.version, p.unsure = p.ns.version, p.ns.version > 0 && (u == nil || u.version != p.ns.version)
		}
	}
	v := &visit{req.Context(), from}
	p.visits = append(p.visits, v)
	w.checkVisit(pod, p, u)
	return func() {
		w.locked(func() { p.visits = slices.DeleteFunc(p.visits, func(other *visit) bool { return other == v }) })
	}
}

// hold keeps work at its pod while work is slow, and reports whether its caller is
// still there.
func (w *world) hold(req *http.Request) bool {
	var left time.Duration
	w.locked(func() { left = w.slowUntil - w.run.Now() })
	return left <= 0 || w.pods.IsWork != nil && !w.pods.IsWork(req) || w.pause(req.Context(), left)
}

// The functions below need the lock.

// slowWorkRecent reports whether the service may still be getting over slow work.
func (w *world) slowWorkRecent() bool { return w.slowed && w.run.Now() < w.slowUntil+w.Recovery }

// load counts the requests whose callers are still there.
func (p *servedPod) load() (n int) {
	for _, v := range p.visits {
		if v.ctx.Err() == nil && (v.from == nil || !v.from.crashed) {
			n++
		}
	}
	return n
}

// reusable counts the pods that have served ns and should be able to again.
func (w *world) reusable(ns *namespace, pods []kube.Pod) (n int) {
	for _, pod := range pods {
		if p := w.served[pod.UID]; p != nil && p.ns == ns && p.version == ns.version && !p.orphaned && !p.unsure {
			n++
		}
	}
	return n
}

func (w *world) servedFirst(a, b kube.Pod) int {
	rank := func(p kube.Pod) int {
		if w.served[p.UID] != nil {
			return 0
		}
		return 1
	}
	return rank(a) - rank(b)
}

func countIn(pods []kube.Pod, namespace string) (n int) {
	for _, p := range pods {
		if p.Namespace == namespace {
			n++
		}
	}
	return n
}
