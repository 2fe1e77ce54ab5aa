package kube

import (
	"cmp"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
)

// An Object is a stored object as one write left it. It is shared, so do not change it.
type Object struct {
	metav1.Object
	Resource schema.GroupVersionResource
	Kind     string
	JSON     []byte
	// Custom says that a CRD defines its kind, and Requested that a client created it,
	// and not one of the cluster's controllers.
	Custom, Requested bool
}

// A Change is one write.
type Change struct {
	Type watch.EventType
	// After is the object's last state, if it was deleted. Before is zero if it was added.
	Before, After Object
	// Request is the client's that made it, and nil for a write by the cluster's controllers.
	Request *http.Request
	// Skipped lists the checks that might have refused or altered it in a real cluster.
	Skipped []SkippedCheck
}

// Objects returns all that is stored but the CRDs, oldest first.
func (c *Cluster) Objects() []Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := make([]Object, 0, len(c.objects))
	for _, e := range c.objects {
		if e.res != definitions {
			found = append(found, e.as(e.revision))
		}
	}
	slices.SortFunc(found, func(a, b Object) int { return cmp.Compare(a.GetUID(), b.GetUID()) })
	return found
}

func (e *entry) as(r revision) Object {
	if r.object == nil {
		return Object{}
	}
	return Object{r.object, e.res.GroupVersion().WithResource(e.res.plural), e.res.Kind, r.json, e.res.is(custom), e.requested}
}

func (c *Cluster) observe(e *entry, how watch.EventType, before revision) {
	if c.opts.Observe != nil {
		change := Change{how, e.as(before), e.as(e.revision), c.request, c.skippedChecks(e, how, before)}
		c.unlocked = append(c.unlocked, func() { c.opts.Observe(change) })
	}
}
