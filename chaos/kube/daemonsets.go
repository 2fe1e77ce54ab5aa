package kube

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// syncDaemonSet keeps one pod on the node, which suits every pod.
func (c *Cluster) syncDaemonSet(e *entry) {
	set := e.object.(*appsv1.DaemonSet)
	if set.DeletionTimestamp != nil {
		return
	}
	hash := hashOf(&set.Spec.Template)
	status := appsv1.DaemonSetStatus{ObservedGeneration: set.Generation, DesiredNumberScheduled: 1}
	owned := c.claim(e, pods)
	for i, p := range owned {
		updated := p.GetLabels()[appsv1.ControllerRevisionHashLabelKey] == hash
		switch {
		case i > 0 || finished(p.object.(*corev1.Pod)) || !updated && set.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType:
			c.delete(p, metav1.DeleteOptions{})
			continue
		case updated:
			status.UpdatedNumberScheduled = 1
		}
		status.CurrentNumberScheduled = 1
		status.NumberReady, status.NumberAvailable = c.countReady(e, owned[:1], set.Spec.MinReadySeconds)
	}
	if len(c.controlled(e, pods)) == 0 {
		pod := newPod(e, &set.Spec.Template)
		metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.ControllerRevisionHashLabelKey, hash)
		c.tryCreate(pods, pod)
	}
	status.NumberUnavailable = 1 - status.NumberAvailable
	if !equality.Semantic.DeepEqual(status, set.Status) {
		editStatus(c, e, func(s *appsv1.DaemonSet) { s.Status = status })
	}
}
