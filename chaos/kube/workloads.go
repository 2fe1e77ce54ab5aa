package kube

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// This file has what the controllers of pods share.

// selectorOf is for a kind that makes pods.
func selectorOf(o object) *metav1.LabelSelector {
	return partOf(o, "Spec").FieldByName("Selector").Interface().(*metav1.LabelSelector)
}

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
			c.adopt(owner, e)
		case !matches && controller != nil:
			c.disown(owner, e)
		}
		if matches {
			owned = append(owned, e)
		}
	}
	return owned
}

// controlled returns all the objects of res that owner controls, with those that are being deleted.
func (c *Cluster) controlled(owner *entry, res *resource) []*entry {
	return slices.DeleteFunc(c.all(res, owner.namespace), func(e *entry) bool { return !metav1.IsControlledBy(e.object, owner.object) })
}

func controlledBy(owner *entry) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner.object, owner.res.GroupVersionKind)}
}

func (c *Cluster) adopt(owner, e *entry) {
	edit(c, e, func(o object) { o.SetOwnerReferences(append(otherOwners(o, owner), controlledBy(owner)...)) })
}

func (c *Cluster) disown(owner, e *entry) {
	edit(c, e, func(o object) { o.SetOwnerReferences(otherOwners(o, owner)) })
}

func otherOwners(o object, owner *entry) []metav1.OwnerReference {
	return slices.DeleteFunc(o.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.UID == owner.GetUID() })
}

func newPod(owner *entry, template *corev1.PodTemplateSpec) *corev1.Pod {
	t := template.DeepCopy()
	return &corev1.Pod{Spec: t.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: owner.namespace, GenerateName: owner.name + "-", OwnerReferences: controlledBy(owner),
		Labels: t.Labels, Annotations: t.Annotations, Finalizers: t.Finalizers,
	}}
}

func unfinished(pods []*entry) []*entry {
	return slices.DeleteFunc(slices.Clone(pods), func(e *entry) bool { return finished(e.object.(*corev1.Pod)) })
}

// resize makes or deletes pods until owner has as many as it wants or may have, and returns them.
func (c *Cluster) resize(owner *entry, active []*entry, want int32, template *corev1.PodTemplateSpec) []*entry {
	var up, waiting []*entry
	for _, p := range active {
		if ready(p.object.(*corev1.Pod)) {
			up = append(up, p)
		} else {
			waiting = append(waiting, p)
		}
	}
	// Those that are not ready go first, and the newest of them first of all.
	active = slices.Concat(up, waiting)
	for len(active) > int(want) {
		c.delete(active[len(active)-1], metav1.DeleteOptions{})
		active = active[:len(active)-1]
	}
	for len(active) < int(want) {
		p := c.tryCreate(pods, newPod(owner, template))
		if p == nil {
			break
		}
		active = append(active, p)
	}
	return active
}

func (c *Cluster) countReady(owner *entry, pods []*entry, minReadySeconds int32) (up, available int32) {
	for _, p := range pods {
		if ready(p.object.(*corev1.Pod)) {
			up++
		}
		if c.available(owner, p, minReadySeconds) {
			available++
		}
	}
	return up, available
}

// available reports whether a pod has been ready for long enough. If it will have, owner is woken then.
func (c *Cluster) available(owner, pod *entry, minReadySeconds int32) bool {
	since, up := readySince(pod.object.(*corev1.Pod))
	return up && (minReadySeconds == 0 || c.reached(owner, since.Add(seconds(minReadySeconds))))
}

// seconds stops short of what would overflow.
func seconds[N int32 | int64](n N) time.Duration {
	return time.Duration(min(int64(n), math.MaxInt32)) * time.Second
}
