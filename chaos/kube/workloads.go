package kube

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// claim returns the live objects of res that owner controls, oldest first. It
// adopts the orphans that its selector matches, and lets go of what it no longer does.
func (c *Cluster) claim(owner *entry, res *resource) (owned []*entry) {
	selector, err := metav1.LabelSelectorAsSelector(selectorOf(owner.object))
	must(err)
	for _, e := range c.all(res, owner.namespace) {
		controller := metav1.GetControllerOfNoCopy(e.object)
		if e.GetDeletionTimestamp() != nil || controller != nil && controller.UID != owner.GetUID() {
			continue
		}
		matches := selector.Matches(labels.Set(e.GetLabels()))
		switch {
		case matches && controller == nil:
			edit(c, e, func(o object) { o.SetOwnerReferences(append(o.GetOwnerReferences(), controlledBy(owner)...)) })
		case !matches && controller != nil:
			edit(c, e, func(o object) {
				o.SetOwnerReferences(slices.DeleteFunc(o.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.UID == owner.GetUID() }))
			})
		}
		if matches {
			owned = append(owned, e)
		}
	}
	return owned
}

func controlledBy(owner *entry) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner.object, owner.res.GroupVersionKind)}
}

func (c *Cluster) syncReplicaSet(e *entry) {
	set := e.object.(*appsv1.ReplicaSet)
	if set.DeletionTimestamp != nil {
		return
	}
	var up, waiting []*entry
	for _, p := range c.claim(e, pods) {
		if pod := p.object.(*corev1.Pod); ready(pod) && !finished(pod) {
			up = append(up, p)
		} else if !finished(pod) {
			waiting = append(waiting, p)
		}
	}
	// Those that are not ready go first, and the newest of them first of all.
	active, want := slices.Concat(up, waiting), int(*set.Spec.Replicas)
	for len(active) > want {
		c.delete(active[len(active)-1], metav1.DeleteOptions{})
		active = active[:len(active)-1]
	}
	for len(active) < want {
		t := set.Spec.Template.DeepCopy()
		p, err := c.create(pods, &corev1.Pod{Spec: t.Spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: set.Namespace, GenerateName: set.Name + "-", OwnerReferences: controlledBy(e),
			Labels: t.Labels, Annotations: t.Annotations, Finalizers: t.Finalizers,
		}})
		if err != nil {
			break // Whatever makes room for it brings the controller back.
		}
		active = append(active, p)
	}
	n, available := int32(len(active)), int32(min(len(up), want))
	status := appsv1.ReplicaSetStatus{
		ObservedGeneration: set.Generation, Replicas: n, FullyLabeledReplicas: n, ReadyReplicas: available, AvailableReplicas: available,
	}
	if !equality.Semantic.DeepEqual(status, set.Status) {
		editStatus(c, e, func(s *appsv1.ReplicaSet) { s.Status = status })
	}
}

func (c *Cluster) syncDeployment(e *entry) {
	d := e.object.(*appsv1.Deployment)
	if d.DeletionTimestamp != nil {
		return
	}
	hash := fmt.Sprintf("%08x", crc32.ChecksumIEEE(marshal(d.Spec.Template)))
	sets := c.claim(e, replicaSets)
	i := slices.IndexFunc(sets, func(s *entry) bool { return s.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey] == hash })
	if i < 0 {
		// This fails only in a Terminating namespace, or while the name is in use.
		_, _ = c.create(replicaSets, newReplicaSet(e, hash))
		return
	}
	c.rollOut(d, sets[i], slices.Concat(sets[:i], sets[i+1:]))
	if status := deploymentStatus(d, sets[i], sets); !equality.Semantic.DeepEqual(status, d.Status) {
		editStatus(c, e, func(d *appsv1.Deployment) { d.Status = status })
	}
}

func newReplicaSet(deployment *entry, hash string) *appsv1.ReplicaSet {
	spec := deployment.object.(*appsv1.Deployment).Spec.DeepCopy()
	metav1.SetMetaDataLabel(&spec.Template.ObjectMeta, appsv1.DefaultDeploymentUniqueLabelKey, hash)
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: deployment.namespace, Name: deployment.name + "-" + hash,
			Labels: spec.Template.Labels, OwnerReferences: controlledBy(deployment),
		},
		Spec: appsv1.ReplicaSetSpec{
			Replicas: new(int32(0)),
			Selector: metav1.AddLabelToSelector(spec.Selector, appsv1.DefaultDeploymentUniqueLabelKey, hash),
			Template: spec.Template,
		},
	}
}

// rollOut moves replicas from the old sets to the current one, as far as the
// strategy allows for now.
func (c *Cluster) rollOut(d *appsv1.Deployment, current *entry, old []*entry) {
	surge, unavailable, err := rolloutLimits(d)
	must(err)
	want := *d.Spec.Replicas
	needed := max(0, want-unavailable-replicaSet(current).Status.ReadyReplicas)
	room := want + surge
	for _, e := range slices.Backward(old) {
		set := replicaSet(e)
		keep := min(needed, set.Status.ReadyReplicas, *set.Spec.Replicas)
		c.scale(e, keep)
		needed -= keep
		room -= keep
	}
	c.scale(current, min(want, max(room, *replicaSet(current).Spec.Replicas)))
}

// rolloutLimits returns how far a rollout may go above and below the replicas.
func rolloutLimits(d *appsv1.Deployment) (surge, unavailable int32, err error) {
	if d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return 0, *d.Spec.Replicas, nil
	}
	if d.Spec.Strategy.Type != appsv1.RollingUpdateDeploymentStrategyType {
		return 0, 0, errors.New("the type must be RollingUpdate or Recreate")
	}
	limits, want := d.Spec.Strategy.RollingUpdate, int(*d.Spec.Replicas)
	above, errAbove := intstr.GetScaledValueFromIntOrPercent(limits.MaxSurge, want, true)
	below, errBelow := intstr.GetScaledValueFromIntOrPercent(limits.MaxUnavailable, want, false)
	if above == 0 && below == 0 {
		below = 1
	}
	return int32(above), int32(below), errors.Join(errAbove, errBelow)
}

func replicaSet(e *entry) *appsv1.ReplicaSet { return e.object.(*appsv1.ReplicaSet) }

func (c *Cluster) scale(set *entry, replicas int32) {
	if *replicaSet(set).Spec.Replicas != replicas {
		edit(c, set, func(s *appsv1.ReplicaSet) {
			s.Spec.Replicas = &replicas
			s.Generation++
		})
	}
}

func deploymentStatus(d *appsv1.Deployment, current *entry, sets []*entry) appsv1.DeploymentStatus {
	status := appsv1.DeploymentStatus{ObservedGeneration: d.Generation, UpdatedReplicas: replicaSet(current).Status.Replicas}
	for _, e := range sets {
		status.Replicas += replicaSet(e).Status.Replicas
		status.ReadyReplicas += replicaSet(e).Status.ReadyReplicas
	}
	status.AvailableReplicas = status.ReadyReplicas
	status.UnavailableReplicas = max(0, *d.Spec.Replicas-status.ReadyReplicas)

	available := appsv1.DeploymentCondition{
		Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue, Reason: "MinimumReplicasAvailable", LastTransitionTime: now(),
	}
	_, tolerated, _ := rolloutLimits(d)
	if d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		tolerated = 0
	}
	if status.UnavailableReplicas > tolerated {
		available.Status, available.Reason = corev1.ConditionFalse, "MinimumReplicasUnavailable"
	}
	if was := d.Status.Conditions; len(was) == 1 && was[0].Status == available.Status {
		available = was[0]
	}
	status.Conditions = []appsv1.DeploymentCondition{available}
	return status
}
