package kube

import (
	"fmt"
	"net/http"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var scaleKind = autoscalingv1.SchemeGroupVersion.WithKind("Scale")

func emptyScale() *autoscalingv1.Scale {
	s := &autoscalingv1.Scale{}
	s.SetGroupVersionKind(scaleKind)
	return s
}

func (c *Cluster) serveScale(in *call) (*http.Response, error) {
	e, err := c.get(in.key)
	if err != nil {
		return nil, err
	}
	o := clone(in.served.convert(e.object))
	scale, hasReplicas := in.served.scaleOf(o)
	if in.verb == "get" && !hasReplicas {
		return nil, fmt.Errorf("the spec replicas field %q does not exist", in.served.scale.SpecReplicasPath)
	}
	if in.verb == "get" {
		return respondJSON(http.StatusOK, scale), nil
	}
	sent, err := in.decodeScale(scale)
	if err != nil {
		return nil, err
	}
	if err := in.served.setReplicas(o, sent.Spec.Replicas); err != nil {
		return nil, err
	}
	o.SetUID(sent.UID)
	if sent.ResourceVersion != "" {
		o.SetResourceVersion(sent.ResourceVersion)
	}
	updated, err := c.update(in, e, o, in.author())
	if err != nil {
		return nil, err
	}
	scale, _ = in.served.scaleOf(updated.object)
	return respondJSON(http.StatusOK, scale), nil
}

// decodeScale returns what an update or a patch makes of current.
func (in *call) decodeScale(current *autoscalingv1.Scale) (_ *autoscalingv1.Scale, err error) {
	data := in.body
	switch {
	case in.verb == "patch" && types.PatchType(in.mediaType) == types.ApplyYAMLPatchType:
		err = notSimulated("server-side apply to a scale")
	case in.verb == "patch":
		data, err = in.patch(marshal(current), emptyScale())
	case in.verb != "update":
		err = apierrors.NewMethodNotSupported(in.served.name(), in.verb)
	}
	if err != nil {
		return nil, err
	}
	o, err := in.decodeAs(emptyScale(), data)
	if err != nil {
		return nil, err
	}
	sent := o.(*autoscalingv1.Scale)
	if n := sent.Spec.Replicas; n < 0 {
		return nil, apierrors.NewInvalid(scaleKind.GroupKind(), in.name, field.ErrorList{
			field.Invalid(field.NewPath("spec", "replicas"), n, "must be greater than or equal to 0"),
		})
	}
	return sent, nil
}

func (r *resource) scaleOf(o object) (s *autoscalingv1.Scale, hasReplicas bool) {
	s = emptyScale()
	s.ObjectMeta = metav1.ObjectMeta{
		Namespace: o.GetNamespace(), Name: o.GetName(), UID: o.GetUID(),
		ResourceVersion: o.GetResourceVersion(), CreationTimestamp: o.GetCreationTimestamp(),
	}
	u, ok := o.(*unstructured.Unstructured)
	if !ok {
		s.Spec.Replicas = *replicasOf(o)
		s.Status.Replicas = int32(partOf(o, "Status").FieldByName("Replicas").Int())
		s.Status.Selector = metav1.FormatLabelSelector(selectorOf(o))
		return s, true
	}
	wanted, hasReplicas, _ := unstructured.NestedInt64(u.Object, splitPath(r.scale.SpecReplicasPath)...)
	actual, _, _ := unstructured.NestedInt64(u.Object, splitPath(r.scale.StatusReplicasPath)...)
	s.Spec.Replicas, s.Status.Replicas = int32(wanted), int32(actual)
	if path := r.scale.LabelSelectorPath; path != nil {
		s.Status.Selector, _, _ = unstructured.NestedString(u.Object, splitPath(*path)...)
	}
	return s, hasReplicas
}

func (r *resource) setReplicas(o object, n int32) error {
	if u, ok := o.(*unstructured.Unstructured); ok {
		return unstructured.SetNestedField(u.Object, int64(n), splitPath(r.scale.SpecReplicasPath)...)
	}
	*replicasOf(o) = n
	return nil
}

// replicasOf is for a Deployment, a ReplicaSet or a StatefulSet that has its defaults.
func replicasOf(o object) *int32 {
	return partOf(o, "Spec").FieldByName("Replicas").Interface().(*int32)
}

// splitPath reads a CRD's path to a field, such as ".spec.replicas".
func splitPath(path string) []string { return strings.Split(strings.TrimPrefix(path, "."), ".") }
