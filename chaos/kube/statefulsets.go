package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// A statefulSet is a StatefulSet as its controller finds it.
type statefulSet struct {
	*appsv1.StatefulSet
	entry *entry
	// pods is by ordinal, and includes Terminating pods.
	pods map[int]*entry
	// It wants the ordinals from first, and below end.
	first, end int
	// Its pods move from the current ControllerRevision to the update.
	current, update *entry
}

func (c *Cluster) syncStatefulSet(e *entry) {
	if e.GetDeletionTimestamp() != nil {
		return
	}
	s := statefulSet{StatefulSet: e.object.(*appsv1.StatefulSet), entry: e, pods: map[int]*entry{}}
	s.first = int(ptr.Deref(s.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
	s.end = s.first + int(*s.Spec.Replicas)
	s.update = c.recordTemplate(e, &s.Spec.Template)
	if s.update == nil {
		return
	}
	s.current = cmp.Or(c.objects[key{controllerRevisions, s.Namespace, s.Status.CurrentRevision}], s.update)
	c.claim(e, pods)
	for _, p := range c.controlled(e, pods) {
		if n, ok := ordinalAfter(s.Name+"-", p.name); ok {
			s.pods[n] = p
		}
	}
	if c.fillOrdinals(s) && c.dropOrdinals(s) {
		c.updateOrdinals(s)
	}
	c.retainClaims(s)
	if status := c.statefulSetStatus(s); !equality.Semantic.DeepEqual(status, s.Status) {
		editStatus(c, e, func(o *appsv1.StatefulSet) { o.Status = status })
	}
	c.trimRevisions(e, *s.Spec.RevisionHistoryLimit, s.current, s.update)
}

func ordinalAfter(prefix, name string) (int, bool) {
	suffix, ok := strings.CutPrefix(name, prefix)
	n, err := strconv.Atoi(suffix)
	return n, ok && err == nil
}

func (s statefulSet) wants(ordinal int) bool { return s.first <= ordinal && ordinal < s.end }

func (s statefulSet) ordered() bool {
	return s.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
}

// partition returns the lowest ordinal that is to have the update.
func (s statefulSet) partition() int {
	if rolling := s.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		return s.first + int(*rolling.Partition)
	}
	return s.first
}

func (c *Cluster) isUp(s statefulSet, ordinal int) bool {
	p := s.pods[ordinal]
	return p != nil && p.GetDeletionTimestamp() == nil && c.available(s.entry, p, s.Spec.MinReadySeconds)
}

// fillOrdinals makes the pods that are missing, lowest first. It reports whether it got to the end.
func (c *Cluster) fillOrdinals(s statefulSet) bool {
	for n := s.first; n < s.end; n++ {
		if p := s.pods[n]; p == nil {
			c.addOrdinal(s, n)
		} else if finished(p.object.(*corev1.Pod)) {
			c.delete(p, metav1.DeleteOptions{})
		}
		if s.ordered() && !c.isUp(s, n) {
			return false
		}
	}
	return true
}

// dropOrdinals deletes the pods that are not wanted, highest first. It reports whether it got to the end.
func (c *Cluster) dropOrdinals(s statefulSet) bool {
	for _, n := range slices.Backward(slices.Sorted(maps.Keys(s.pods))) {
		if s.wants(n) {
			continue
		}
		c.delete(s.pods[n], metav1.DeleteOptions{})
		if s.ordered() {
			return false
		}
	}
	return true
}

// updateOrdinals deletes the highest pod that is out of date, once those above it are up.
func (c *Cluster) updateOrdinals(s statefulSet) {
	if s.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return
	}
	for n := s.end - 1; n >= s.partition(); n-- {
		if p := s.pods[n]; p != nil && !madeFrom(p, s.update) {
			c.delete(p, metav1.DeleteOptions{})
			return
		}
		if !c.isUp(s, n) {
			return
		}
	}
}

func (c *Cluster) addOrdinal(s statefulSet, n int) {
	revision := s.update
	if n < s.partition() {
		revision = s.current
	}
	pod := newPod(s.entry, cmp.Or(templateIn(revision), &s.Spec.Template))
	pod.Name = fmt.Sprintf("%s-%d", s.Name, n)
	pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, s.Spec.ServiceName
	pod.Labels = labels.Merge(pod.Labels, labels.Set{
		appsv1.ControllerRevisionHashLabelKey: revision.name, appsv1.StatefulSetPodNameLabel: pod.Name, appsv1.PodIndexLabel: strconv.Itoa(n),
	})
	for _, template := range s.Spec.VolumeClaimTemplates {
		claim := &corev1.PersistentVolumeClaim{Spec: *template.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
			Namespace: s.Namespace, Name: template.Name + "-" + pod.Name,
			Labels: labels.Merge(template.Labels, s.Spec.Selector.MatchLabels), Annotations: template.Annotations,
		}}
		e := c.objects[key{claims, s.Namespace, claim.Name}]
		if e == nil {
			e = c.tryCreate(claims, claim)
		}
		if e == nil || e.GetDeletionTimestamp() != nil {
			return
		}
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == template.Name })
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: template.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name},
		}})
	}
	if p := c.tryCreate(pods, pod); p != nil {
		s.pods[n] = p
	}
}

// retainClaims carries out the retention policy.
func (c *Cluster) retainClaims(s statefulSet) {
	const deleted = appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	policy := s.Spec.PersistentVolumeClaimRetentionPolicy
	for _, template := range s.Spec.VolumeClaimTemplates {
		for _, e := range c.all(claims, s.Namespace) {
			switch n, ok := ordinalAfter(template.Name+"-"+s.Name+"-", e.name); {
			case !ok:
			case policy.WhenScaled == deleted && !s.wants(n) && s.pods[n] == nil:
				c.delete(e, metav1.DeleteOptions{})
			case policy.WhenDeleted == deleted && metav1.GetControllerOfNoCopy(e.object) == nil:
				c.adopt(s.entry, e)
			case policy.WhenDeleted != deleted && metav1.IsControlledBy(e.object, s):
				c.disown(s.entry, e)
			}
		}
	}
}

func (c *Cluster) statefulSetStatus(s statefulSet) appsv1.StatefulSetStatus {
	status := appsv1.StatefulSetStatus{
		ObservedGeneration: s.Generation, CurrentRevision: s.current.name, UpdateRevision: s.update.name, CollisionCount: new(int32(0)),
	}
	all := c.controlled(s.entry, pods)
	status.Replicas = int32(len(all))
	status.ReadyReplicas, status.AvailableReplicas = c.countReady(s.entry, all, s.Spec.MinReadySeconds)
	for _, p := range all {
		if p.GetDeletionTimestamp() == nil && madeFrom(p, s.current) {
			status.CurrentReplicas++
		}
		if p.GetDeletionTimestamp() == nil && madeFrom(p, s.update) {
			status.UpdatedReplicas++
		}
	}
	if want := *s.Spec.Replicas; status.Replicas == want && status.UpdatedReplicas == want && status.ReadyReplicas == want {
		status.CurrentRevision, status.CurrentReplicas = status.UpdateRevision, want
	}
	return status
}
