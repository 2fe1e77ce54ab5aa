package kube

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// delete removes e, or marks it for removal if something holds it.
func (c *Cluster) delete(e *entry, opts metav1.DeleteOptions) {
	if c.objects[e.key] != e {
		return
	}
	o := clone(e.object)
	grace := gracePeriod(o, opts)
	if o.GetDeletionTimestamp() != nil {
		if grace == 0 {
			o.SetDeletionGracePeriodSeconds(&grace)
			c.replace(e, o, author{})
		}
		return
	}
	if f := finalizerFor(opts); f != "" && !slices.Contains(o.GetFinalizers(), f) {
		o.SetFinalizers(append(o.GetFinalizers(), f))
	}
	o.SetDeletionTimestamp(new(metav1.NewTime(now().Add(time.Duration(grace) * time.Second))))
	o.SetDeletionGracePeriodSeconds(&grace)
	if o.GetGeneration() > 0 {
		o.SetGeneration(o.GetGeneration() + 1)
	}
	if ns, ok := o.(*corev1.Namespace); ok {
		c.terminate(ns)
	}
	c.replace(e, o, author{})
}

// gracePeriod is in seconds. Only a pod that is running on a node has one.
func gracePeriod(o object, opts metav1.DeleteOptions) int64 {
	pod, ok := o.(*corev1.Pod)
	if !ok || pod.Spec.NodeName == "" || finished(pod) {
		return 0
	}
	return max(0, ptr.Deref(opts.GracePeriodSeconds, *pod.Spec.TerminationGracePeriodSeconds))
}

// policyFor returns what a client's deletion does to the dependents of e. Nil leaves it to e's finalizers.
func policyFor(e *entry, opts metav1.DeleteOptions) *metav1.DeletionPropagation {
	orphan := opts.OrphanDependents //nolint:staticcheck // A real cluster still honours it.
	switch {
	case opts.PropagationPolicy != nil:
		return opts.PropagationPolicy
	case ptr.Deref(orphan, e.res == jobs && !slices.Contains(e.GetFinalizers(), metav1.FinalizerDeleteDependents)):
		return new(metav1.DeletePropagationOrphan)
	}
	return nil
}

// finalizerFor returns the finalizer that tells the garbage collector what to do
// with the dependents, or "" if it is to delete them afterwards.
func finalizerFor(opts metav1.DeleteOptions) string {
	switch ptr.Deref(opts.PropagationPolicy, "") {
	case metav1.DeletePropagationOrphan:
		return metav1.FinalizerOrphanDependents
	case metav1.DeletePropagationForeground:
		return metav1.FinalizerDeleteDependents
	}
	return ""
}

// held reports whether an object that is being deleted must stay for now.
func held(o object) bool {
	if ns, ok := o.(*corev1.Namespace); ok && len(ns.Spec.Finalizers) > 0 {
		return true
	}
	return len(o.GetFinalizers()) > 0 || ptr.Deref(o.GetDeletionGracePeriodSeconds(), 0) > 0
}

func checkPreconditions(e *entry, p *metav1.Preconditions) error {
	conflict := func(what, want, got string) error {
		return apierrors.NewConflict(e.res.name(), e.name, fmt.Errorf("precondition failed: the %s is %s, not %s", what, got, want))
	}
	switch {
	case p == nil:
	case p.UID != nil && *p.UID != e.GetUID():
		return conflict("UID", string(*p.UID), string(e.GetUID()))
	case p.ResourceVersion != nil && *p.ResourceVersion != e.GetResourceVersion():
		return conflict("resource version", *p.ResourceVersion, e.GetResourceVersion())
	}
	return nil
}
