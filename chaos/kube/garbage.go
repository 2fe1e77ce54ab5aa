package kube

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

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
				c.disown(owner, e)
			}
		case finalizer != metav1.FinalizerDeleteDependents || slices.ContainsFunc(c.dependents(owner), blocks):
			continue
		}
		c.dropFinalizer(owner, finalizer)
	}
}

func (c *Cluster) dropFinalizer(e *entry, finalizer string) {
	edit(c, e, func(o object) {
		o.SetFinalizers(slices.DeleteFunc(o.GetFinalizers(), func(f string) bool { return f == finalizer }))
	})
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
