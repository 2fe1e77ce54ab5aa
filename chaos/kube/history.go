package kube

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// revisionData is what a ControllerRevision holds.
type revisionData struct {
	Spec struct {
		Template *corev1.PodTemplateSpec `json:"template"`
	} `json:"spec"`
}

func hashOf(template *corev1.PodTemplateSpec) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(marshal(template)))
}

// recordTemplate returns the ControllerRevision of owner's template, or nil if it cannot be made.
func (c *Cluster) recordTemplate(owner *entry, template *corev1.PodTemplateSpec) *entry {
	name := owner.name + "-" + hashOf(template)
	history := c.claim(owner, controllerRevisions)
	if e := c.objects[key{controllerRevisions, owner.namespace, name}]; e != nil {
		return e
	}
	var data revisionData
	data.Spec.Template = template
	revision := &appsv1.ControllerRevision{Revision: 1, Data: runtime.RawExtension{Raw: marshal(data)}, ObjectMeta: metav1.ObjectMeta{
		Namespace: owner.namespace, Name: name, Labels: template.Labels, OwnerReferences: controlledBy(owner),
	}}
	for _, e := range history {
		revision.Revision = max(revision.Revision, e.object.(*appsv1.ControllerRevision).Revision+1)
	}
	return c.tryCreate(controllerRevisions, revision)
}

// templateIn returns nil for a revision that a client has spoiled.
func templateIn(revision *entry) *corev1.PodTemplateSpec {
	var data revisionData
	if json.Unmarshal(revision.object.(*appsv1.ControllerRevision).Data.Raw, &data) != nil {
		return nil
	}
	return data.Spec.Template
}

func madeFrom(pod, revision *entry) bool {
	return pod.GetLabels()[appsv1.ControllerRevisionHashLabelKey] == revision.name
}

func (c *Cluster) trimRevisions(owner *entry, limit int32, live ...*entry) {
	c.trimHistory(c.controlled(owner, controllerRevisions), limit, func(e *entry) bool { return slices.Contains(live, e) })
}

// trimHistory deletes the oldest unused revisions, until limit of them are left.
func (c *Cluster) trimHistory(history []*entry, limit int32, inUse func(*entry) bool) {
	if len(history) <= int(limit) {
		return
	}
	idle := slices.DeleteFunc(slices.Clone(history), inUse)
	for _, e := range idle[:max(0, len(idle)-int(max(0, limit)))] {
		c.delete(e, metav1.DeleteOptions{})
	}
}
