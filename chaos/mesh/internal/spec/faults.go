package spec

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const maxFaults = 100

func faults(v value) []Fault {
	items := v.list()
	if len(items) > maxFaults {
		v.fail("there are %d faults, want at most %d; split the experiment", len(items), maxFaults)
		return nil
	}
	var all []Fault
	names := map[string]bool{}
	for _, item := range items {
		name := item.find("name")
		if name.peek() != "" && names[name.peek()] {
			name.fail("another fault is named %.60q; rename one", name.peek())
		}
		names[name.peek()] = true
		all = append(all, fault(item)...)
	}
	if len(all) > maxFaults {
		v.fail("with the steps of its Workflows there are %d faults, want at most %d; split the experiment", len(all), maxFaults)
	}
	slices.SortStableFunc(all, func(a, b Fault) int { return cmp.Compare(a.At, b.At) })
	return all
}

// fault returns one, or for a Workflow one for each step that acts.
func fault(v value) []Fault {
	m := v.mapping("fault")
	f := Fault{
		Name:     m.need("name", "the fault a name, such as kill-web").label(20),
		At:       m.get("at").durationFrom(0, 0),
		Duration: m.need("duration", "the time for which the fault lasts, such as 30s").duration(0),
	}
	var meshFaults []Fault
	kinds := 0
	given := func(key string) (value, bool) {
		v := m.get(key)
		if v.set() {
			kinds++
		}
		return v, v.set()
	}
	if v, ok := given("chaosMesh"); ok {
		// The manifest may have the duration, and one that cannot be read gets the benefit of the doubt.
		timed := true
		if doc := manifestAt(v); doc.set() {
			meshFaults, timed = chaosMesh(doc, f)
		}
		if timed {
			m.missing = slices.DeleteFunc(m.missing, func(miss [2]string) bool { return miss[0] == "duration" })
		}
	}
	if v, ok := given("namespaceChurn"); ok {
		f.NamespaceChurn = namespaceChurn(v)
	}
	if v, ok := given("podKill"); ok {
		f.PodKill = podKill(v)
	}
	if v, ok := given("handlerPanic"); ok {
		f.HandlerPanic = handlerPanic(v)
	}
	if allKnown := m.done(); kinds > 1 || kinds == 0 && allKnown && v.is(yaml.MappingNode) {
		v.fail("give exactly one of chaosMesh, namespaceChurn, podKill and handlerPanic")
	}
	if meshFaults != nil {
		return meshFaults
	}
	return []Fault{f}
}

func podKill(v value) *PodKill {
	m := v.mapping("podKill")
	defer m.done()
	return &PodKill{
		Namespace: m.get("namespace").namespace(),
		Selector:  m.need("selector", "the labels of the pods to kill, such as app=web").selector(),
		Count:     m.get("count").integer(1, 1, 1000),
	}
}

var panicSite = regexp.MustCompile(`^(entry|first-write|mid-body|point:[!-~]+)$`)

func handlerPanic(v value) *HandlerPanic {
	m := v.mapping("handlerPanic")
	defer m.done()
	p := &HandlerPanic{
		Where: cmp.Or(m.get("where").matching("entry, first-write, mid-body or point:NAME", panicSite.MatchString), "entry"),
		Share: m.get("share").share(0.1),
	}
	if secret := m.need("secret", "{env: NAME}, the variable with the secret of the service's fault middleware"); secret.set() {
		p.Secret = secret.secret()
	}
	return p
}

func namespaceChurn(v value) *NamespaceChurn {
	m := v.mapping("namespaceChurn")
	defer m.done()
	churn := &NamespaceChurn{Count: m.get("count").integer(1, 1, maxNamespaces), Labels: m.get("labels").texts()}
	for _, key := range slices.Sorted(maps.Keys(churn.Labels)) {
		if _, err := labels.ValidatedSelectorFromSet(labels.Set{key: churn.Labels[key]}); err != nil {
			m.find("labels", key).fail("this is not a valid label; use at most 63 letters, digits and inner hyphens, dots or underscores")
		}
	}
	for _, item := range m.get("template").list() {
		docs := []value{item}
		if item.is(yaml.ScalarNode) {
			docs = expandLists(item.include(item.peek()))
		}
		for _, doc := range docs {
			churn.Template = append(churn.Template, templateObject(doc))
		}
	}
	return churn
}

// clusterScoped holds the built-in kinds that are in no namespace.
var clusterScoped = strings.Fields(`
	APIService CSIDriver CSINode CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle
	ComponentStatus CustomResourceDefinition DeviceClass FlowSchema IPAddress IngressClass
	MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration Namespace Node
	PersistentVolume PriorityClass PriorityLevelConfiguration ResourceSlice RuntimeClass ServiceCIDR StorageClass
	ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration
	VolumeAttachment VolumeAttributesClass`)

func templateObject(v value) *unstructured.Unstructured {
	content, ok := v.plain().(map[string]any)
	if !ok {
		v.fail("want a Kubernetes object, with apiVersion, kind and metadata")
		return nil
	}
	apiVersion, kind := v.find("apiVersion"), v.find("kind")
	for _, required := range []value{apiVersion, kind, v.find("metadata", "name")} {
		if required.peek() == "" {
			required.fail("this is missing; every object of a template needs apiVersion, kind and metadata.name")
		}
	}
	switch gv, err := schema.ParseGroupVersion(apiVersion.peek()); {
	case err != nil:
		apiVersion.want("a version or group/version, such as apps/v1")
	case gv.Group == "chaos-mesh.org":
		kind.fail("a template may hold no Chaos Mesh object, which could reach other namespaces; make it a chaosMesh fault")
	case slices.Contains(clusterScoped, kind.peek()) && (gv.Group == "" || strings.HasSuffix(gv.Group, ".k8s.io")):
		kind.fail("a %s is in no namespace, and a template may only fill the one that the run makes; remove it", kind.peek())
	}
	if ns := v.find("metadata", "namespace"); ns.set() && ns.peek() != Placeholder {
		ns.fail("a template's objects go in the namespace that the run makes; remove this, or write %s", Placeholder)
	}
	unstructured.RemoveNestedField(content, "metadata", "namespace")
	unstructured.RemoveNestedField(content, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	for _, key := range serverSet {
		unstructured.RemoveNestedField(content, "metadata", key)
	}
	return &unstructured.Unstructured{Object: content}
}
