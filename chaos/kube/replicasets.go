package kube

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

func replicaSet(e *entry) *appsv1.ReplicaSet { return e.object.(*appsv1.ReplicaSet) }

func (c *Cluster) syncReplicaSet(e *entry) {
	set := replicaSet(e)
	if set.DeletionTimestamp != nil {
		return
	}
	active := c.resize(e, unfinished(c.claim(e, pods)), *set.Spec.Replicas, &set.Spec.Template)
	status := appsv1.ReplicaSetStatus{ObservedGeneration: set.Generation, Replicas: int32(len(active)), FullyLabeledReplicas: int32(len(active))}
	status.ReadyReplicas, status.AvailableReplicas = c.countReady(e, active, set.Spec.MinReadySeconds)
	if !equality.Semantic.DeepEqual(status, set.Status) {
		editStatus(c, e, func(s *appsv1.ReplicaSet) { s.Status = status })
	}
}
