package spec

import (
	"cmp"
	"slices"

	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
)

// serverSet holds the keys of metadata that the API server fills in, and that an export has.
var serverSet = []string{
	"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid",
}

// skipRecovery has Chaos Mesh let go of a deleted fault that it has not undone.
const skipRecovery = "chaos-mesh.chaos-mesh.org/cleanFinalizer"

// metadata is what a run keeps of a manifest's.
type metadata struct {
	name                string
	namespace           value
	labels, annotations map[string]string
}

func isObjectName(s string) bool { return len(s) <= 63 && len(validation.IsDNS1123Subdomain(s)) == 0 }

func readMetadata(v value, name string) metadata {
	m := v.mapping("metadata")
	defer m.done()
	if pause := v.find("annotations", v1alpha1.PauseAnnotationKey); pause.peek() == "true" {
		pause.fail("a paused fault would never act; remove this")
	}
	meta := metadata{
		name:        cmp.Or(m.get("name").matching("at most 63 lower-case letters, digits, inner hyphens and dots", isObjectName), name),
		namespace:   m.get("namespace"),
		labels:      m.get("labels").texts(),
		annotations: m.get("annotations").texts(),
	}
	for _, key := range slices.Concat(serverSet, []string{"finalizers", "generateName"}) {
		m.get(key)
	}
	// The Schedule or Workflow that made the original finds its own by these.
	if m.get("ownerReferences").set() {
		for _, label := range []string{v1alpha1.LabelManagedBy, v1alpha1.LabelControlledBy, v1alpha1.LabelWorkflow} {
			delete(meta.labels, label)
		}
	}
	delete(meta.annotations, corev1.LastAppliedConfigAnnotation)
	delete(meta.annotations, skipRecovery)
	return meta
}

// object returns a fault that still lacks its spec. Where the manifest has no
// namespace and several are listed, it goes in the first that it selects.
func (meta metadata) object(kind string, body value) *unstructured.Unstructured {
	namespace := meta.namespace
	if selected := body.find("selector", "namespaces").list(); !namespace.set() && len(selected) > 0 {
		namespace = selected[0]
	}
	o := &unstructured.Unstructured{}
	o.SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind(kind))
	o.SetName(meta.name)
	o.SetNamespace(namespace.namespace())
	if len(meta.labels) > 0 {
		o.SetLabels(meta.labels)
	}
	if len(meta.annotations) > 0 {
		o.SetAnnotations(meta.annotations)
	}
	return o
}
