package kube

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apiresource "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SetPodQuota limits how many pods a namespace may have, with a ResourceQuota
// named "pod-quota". A negative limit removes it. It does nothing to a namespace
// that is missing or Terminating.
func (c *Cluster) SetPodQuota(namespace string, pods int) {
	c.mu.Lock()
	defer c.unlock()
	k := key{quotas, namespace, "pod-quota"}
	spec := corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: quantity(pods)}}
	switch e := c.objects[k]; {
	case e != nil && pods < 0:
		c.remove(e)
	case e != nil:
		edit(c, e, func(q *corev1.ResourceQuota) { q.Spec = spec })
	case pods >= 0:
		// Only the namespace can refuse it, and then it refuses pods too.
		_, _ = c.create(quotas, &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: k.name}, Spec: spec})
	}
}

func quantity(n int) apiresource.Quantity {
	return *apiresource.NewQuantity(int64(n), apiresource.DecimalSI)
}

func checkQuota(q *corev1.ResourceQuota) error {
	if len(q.Spec.Scopes) > 0 || q.Spec.ScopeSelector != nil {
		return notSimulated("a quota with scopes")
	}
	for name := range q.Spec.Hard {
		if name != corev1.ResourcePods {
			return notSimulated(`a quota on anything but "pods"`)
		}
	}
	return nil
}

// podsCharged counts a pod until it has finished or gone, so while it is Terminating too.
func (c *Cluster) podsCharged(namespace string) (n int) {
	for _, e := range c.all(pods, namespace) {
		if !finished(e.object.(*corev1.Pod)) {
			n++
		}
	}
	return n
}

func (c *Cluster) admitToQuota(pod object) error {
	for _, e := range c.all(quotas, pod.GetNamespace()) {
		limit, ok := e.object.(*corev1.ResourceQuota).Spec.Hard[corev1.ResourcePods]
		if used := c.podsCharged(e.namespace); ok && int64(used) >= limit.Value() {
			return apierrors.NewForbidden(pods.name(), pod.GetName(),
				fmt.Errorf("exceeded quota: %s, requested: pods=1, used: pods=%d, limited: pods=%d", e.name, used, limit.Value()))
		}
	}
	return nil
}

func (c *Cluster) syncQuota(e *entry) {
	editStatus(c, e, func(q *corev1.ResourceQuota) {
		q.Status = corev1.ResourceQuotaStatus{Hard: q.Spec.Hard}
		if len(q.Spec.Hard) > 0 {
			q.Status.Used = corev1.ResourceList{corev1.ResourcePods: quantity(c.podsCharged(e.namespace))}
		}
	})
}
