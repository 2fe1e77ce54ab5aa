package kube

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
)

// notifyControllers queues the namespaces in which a write may have made work.
func (c *Cluster) notifyControllers(e *entry, how watch.EventType) {
	going := how == watch.Deleted || e.GetDeletionTimestamp() != nil
	controlled := e.res == pods || e.res == replicaSets || e.res == deployments || e.res == quotas
	if going || controlled || len(e.GetOwnerReferences()) > 0 {
		c.queue(e.namespace)
	}
	if going && e.res.is(clusterScoped) { // It may own objects anywhere.
		for _, ns := range c.all(namespaces, "") {
			c.queue(ns.name)
		}
	}
	if going && len(e.GetOwnerReferences()) > 0 { // A cluster-scoped owner may be waiting for it.
		c.queue("")
	}
}

func (c *Cluster) queue(namespace string) {
	if !slices.Contains(c.dirty, namespace) {
		c.dirty = append(c.dirty, namespace)
	}
}

// settle runs the controllers until they have nothing left to do. They run as
// part of the write that provokes them, so they need no goroutine, and act in
// the same order every time.
func (c *Cluster) settle() {
	for len(c.dirty) > 0 && !c.closed {
		namespace := c.dirty[0]
		c.dirty = c.dirty[1:]
		c.collectGarbage(namespace)
		c.emptyNamespace(namespace)
		for _, e := range c.all(replicaSets, namespace) {
			c.syncReplicaSet(e)
		}
		for _, e := range c.all(deployments, namespace) {
			c.syncDeployment(e)
		}
		for _, e := range c.all(quotas, namespace) {
			c.syncQuota(e)
		}
	}
}

func (c *Cluster) collectGarbage(namespace string) {
	for _, e := range slices.Clone(c.byNamespace[namespace]) {
		if e.GetDeletionTimestamp() != nil {
			c.releaseDependents(e)
			continue
		}
		owners := e.GetOwnerReferences()
		living := slices.DeleteFunc(slices.Clone(owners), func(ref metav1.OwnerReference) bool { return c.ownerGone(e, ref) })
		switch len(living) {
		case len(owners):
		case 0:
			c.delete(e, metav1.DeleteOptions{PropagationPolicy: c.inheritedPolicy(e)})
		default:
			edit(c, e, func(o object) { o.SetOwnerReferences(living) })
		}
	}
}

// inheritedPolicy passes a foreground deletion down, so that the owner waits for
// the whole tree.
func (c *Cluster) inheritedPolicy(e *entry) *metav1.DeletionPropagation {
	waiting := func(ref metav1.OwnerReference) bool { return c.byUID[ref.UID] != nil }
	if slices.ContainsFunc(e.GetOwnerReferences(), waiting) && len(c.dependents(e)) > 0 {
		return new(metav1.DeletePropagationForeground)
	}
	return nil
}

// ownerGone reports whether ref no longer keeps e alive. As in a real cluster, an
// owner in another namespace is absent, and one that cannot be looked up is not.
func (c *Cluster) ownerGone(e *entry, ref metav1.OwnerReference) bool {
	if owner := c.byUID[ref.UID]; owner != nil && (owner.namespace == "" || owner.namespace == e.namespace) {
		return owner.GetDeletionTimestamp() != nil && slices.Contains(owner.GetFinalizers(), metav1.FinalizerDeleteDependents)
	}
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	return slices.ContainsFunc(c.resources, func(r *resource) bool {
		return r.GroupVersionKind == kind && (e.namespace != "" || r.is(clusterScoped))
	})
}

// releaseDependents does the work of the garbage collector's two finalizers.
func (c *Cluster) releaseDependents(owner *entry) {
	isOwner := func(ref metav1.OwnerReference) bool { return ref.UID == owner.GetUID() }
	blocks := func(e *entry) bool {
		return slices.ContainsFunc(e.GetOwnerReferences(), func(ref metav1.OwnerReference) bool {
			return isOwner(ref) && (e.GetDeletionTimestamp() == nil || ref.BlockOwnerDeletion != nil && *ref.BlockOwnerDeletion)
		})
	}
	for _, finalizer := range owner.GetFinalizers() {
		switch {
		case finalizer == metav1.FinalizerOrphanDependents:
			for _, e := range c.dependents(owner) {
				edit(c, e, func(o object) { o.SetOwnerReferences(slices.DeleteFunc(o.GetOwnerReferences(), isOwner)) })
			}
		case finalizer != metav1.FinalizerDeleteDependents || slices.ContainsFunc(c.dependents(owner), blocks):
			continue
		}
		edit(c, owner, func(o object) {
			o.SetFinalizers(slices.DeleteFunc(o.GetFinalizers(), func(f string) bool { return f == finalizer }))
		})
	}
}

func (c *Cluster) dependents(owner *entry) (found []*entry) {
	candidates := c.byNamespace[owner.namespace]
	if owner.namespace == "" {
		for _, ns := range c.all(namespaces, "") {
			candidates = slices.Concat(candidates, c.byNamespace[ns.name])
		}
	}
	for _, e := range candidates {
		if slices.ContainsFunc(e.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.UID == owner.GetUID() }) {
			found = append(found, e)
		}
	}
	return found
}
