package kube

import (
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/shakedown/shakedown/chaos/kube/internal/builtin"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

// A rollout is a Deployment and its ReplicaSets.
type rollout struct {
	*appsv1.Deployment
	// current has its template. It is nil while the rollout is paused, or old pods must go first.
	current *entry
	old     []*entry // by revision
}

func revisionOf(set *entry) int {
	n, _ := strconv.Atoi(set.GetAnnotations()[revisionAnnotation]) // An adopted set has none, and counts as oldest.
	return n
}

func (r rollout) sets() []*entry {
	if r.current == nil {
		return r.old
	}
	return append(slices.Clip(r.old), r.current)
}

func (c *Cluster) syncDeployment(e *entry) {
	if e.GetDeletionTimestamp() != nil {
		return
	}
	r := rollout{Deployment: e.object.(*appsv1.Deployment)}
	hash := hashOf(&r.Spec.Template)
	for _, set := range c.claim(e, replicaSets) {
		if r.current == nil && set.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey] == hash {
			r.current = set
		} else {
			r.old = append(r.old, set)
		}
	}
	slices.SortStableFunc(r.old, func(a, b *entry) int { return revisionOf(a) - revisionOf(b) })
	switch {
	case r.Spec.Paused:
		c.scalePaused(r)
	case r.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType && c.hasPods(r.old):
		for _, set := range r.old {
			c.scale(set, 0)
		}
	case r.current == nil:
		c.tryCreate(replicaSets, newReplicaSet(e, hash, r.annotations()))
		return
	default:
		c.rollOut(r)
	}
	c.annotate(e, r)
	if status := c.deploymentStatus(e, r); !equality.Semantic.DeepEqual(status, r.Status) {
		editStatus(c, e, func(d *appsv1.Deployment) { d.Status = status })
	}
}

// annotations returns the current ReplicaSet's annotations: the Deployment's, and a revision above all others.
func (r rollout) annotations() map[string]string {
	revision := 1
	for _, set := range r.old {
		revision = max(revision, revisionOf(set)+1)
	}
	if r.current != nil {
		revision = max(revision, revisionOf(r.current))
	}
	annotations := labels.Merge(r.Annotations, labels.Set{revisionAnnotation: strconv.Itoa(revision)})
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	return annotations
}

func (c *Cluster) annotate(e *entry, r rollout) {
	if r.current == nil {
		return
	}
	want := labels.Merge(r.current.GetAnnotations(), r.annotations())
	if !maps.Equal(want, r.current.GetAnnotations()) {
		edit(c, r.current, func(set object) { set.SetAnnotations(want) })
	}
	if revision := want[revisionAnnotation]; r.Annotations[revisionAnnotation] != revision {
		editStatus(c, e, func(d *appsv1.Deployment) { metav1.SetMetaDataAnnotation(&d.ObjectMeta, revisionAnnotation, revision) })
	}
}

func newReplicaSet(deployment *entry, hash string, annotations map[string]string) *appsv1.ReplicaSet {
	spec := deployment.object.(*appsv1.Deployment).Spec.DeepCopy()
	metav1.SetMetaDataLabel(&spec.Template.ObjectMeta, appsv1.DefaultDeploymentUniqueLabelKey, hash)
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: deployment.namespace, Name: deployment.name + "-" + hash,
			Labels: spec.Template.Labels, Annotations: annotations, OwnerReferences: controlledBy(deployment),
		},
		Spec: appsv1.ReplicaSetSpec{
			Replicas: new(int32(0)), MinReadySeconds: spec.MinReadySeconds,
			Selector: metav1.AddLabelToSelector(spec.Selector, appsv1.DefaultDeploymentUniqueLabelKey, hash),
			Template: spec.Template,
		},
	}
}

// hasPods reports whether any of sets wants a pod, or has one that is still ending.
func (c *Cluster) hasPods(sets []*entry) bool {
	return slices.ContainsFunc(sets, func(set *entry) bool {
		return *replicaSet(set).Spec.Replicas > 0 || len(unfinished(c.controlled(set, pods))) > 0
	})
}

// rollOut moves replicas from the old sets to the current one, as far as the
// strategy allows for now.
func (c *Cluster) rollOut(r rollout) {
	surge, unavailable, err := builtin.RolloutLimits(r.Deployment)
	must(err)
	want := *r.Spec.Replicas
	needed := max(0, want-unavailable-replicaSet(r.current).Status.AvailableReplicas)
	room := want + surge
	for _, e := range slices.Backward(r.old) {
		set := replicaSet(e)
		keep := min(needed, set.Status.AvailableReplicas, *set.Spec.Replicas)
		c.scale(e, keep)
		needed -= keep
		room -= keep
	}
	c.scale(r.current, min(want, max(room, *replicaSet(r.current).Spec.Replicas)))
	if replicaSet(r.current).Spec.MinReadySeconds != r.Spec.MinReadySeconds {
		edit(c, r.current, func(s *appsv1.ReplicaSet) {
			s.Spec.MinReadySeconds = r.Spec.MinReadySeconds
			s.Generation++
		})
	}
	c.trimHistory(r.old, *r.Spec.RevisionHistoryLimit, func(set *entry) bool { return c.hasPods([]*entry{set}) })
}

// scalePaused leaves a rollout where it is, and has the newest set in use take up any change in replicas.
func (c *Cluster) scalePaused(r rollout) {
	var newest *entry
	var total int32
	for _, set := range r.sets() {
		n := *replicaSet(set).Spec.Replicas
		if n > 0 || total == 0 {
			newest = set
		}
		total += n
	}
	if newest == nil {
		return
	}
	surge, _, err := builtin.RolloutLimits(r.Deployment)
	must(err)
	own, want := *replicaSet(newest).Spec.Replicas, *r.Spec.Replicas
	if own == total {
		surge = 0
	}
	allowed := min(max(total, want), want+surge)
	c.scale(newest, max(0, own+allowed-total))
}

func (c *Cluster) scale(set *entry, replicas int32) {
	if *replicaSet(set).Spec.Replicas != replicas {
		edit(c, set, func(s *appsv1.ReplicaSet) {
			s.Spec.Replicas = &replicas
			s.Generation++
		})
	}
}
