package spec

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/chaos-mesh/chaos-mesh/api/genericwebhook"
	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// manifestAt returns the manifest that v is or names: a further document, a file,
// or file#name for one of several in a file. It is not set after a mistake.
func manifestAt(v value) value {
	if !v.is(yaml.ScalarNode) {
		return v
	}
	if doc, ok := v.l.extraDocs[v.peek()]; ok {
		v.l.used[v.peek()] = true
		return doc
	}
	if near := nearest(v.peek(), slices.Sorted(maps.Keys(v.l.extraDocs))); near != "" && !strings.Contains(v.peek(), ".") {
		v.fail("no document is named %q; did you mean %q?", v.peek(), near)
		return value{}
	}
	path, name, _ := strings.Cut(v.peek(), "#")
	docs := expandLists(v.include(path))
	var names []string
	for _, doc := range docs {
		names = append(names, doc.find("metadata", "name").peek())
	}
	switch i := slices.Index(names, name); {
	case len(docs) == 0:
	case name == "" && len(docs) == 1:
		return docs[0]
	case name == "":
		v.fail("%s holds %d manifests; choose one by its name, as in %s#%s", path, len(docs), path, names[0])
	case i < 0:
		v.fail("%s has no manifest named %q; %s", path, name, suggest(name, names))
	default:
		return docs[i]
	}
	return value{}
}

// expandLists puts the items in place of each List, which kubectl prints for several objects.
func expandLists(docs []value) (objects []value) {
	for _, doc := range docs {
		items := doc.find("items")
		switch {
		case !strings.HasSuffix(doc.find("kind").peek(), "List") || !items.set():
			objects = append(objects, doc)
		case items.empty():
			items.fail("this list is empty")
		default:
			objects = append(objects, items.list()...)
		}
	}
	return objects
}

// chaosMesh returns the faults that a manifest makes of f. Unless timed, f must
// have a duration. After a mistake there may be no faults, and then timed is true.
func chaosMesh(v value, f Fault) (all []Fault, timed bool) {
	m := v.mapping("manifest")
	version, given := m.need("apiVersion", "chaos-mesh.org/v1alpha1"), m.need("kind", "the kind of chaos, such as PodChaos")
	if group, _, _ := strings.Cut(version.peek(), "/"); given.set() && version.set() && nearest(group, []string{v1alpha1.SchemeGroupVersion.Group}) == "" {
		given.fail("%.60q of %.60q is no Chaos Mesh fault; want one of chaos-mesh.org/v1alpha1, such as a PodChaos", given.peek(), version.peek())
		return nil, true
	}
	version.choice(v1alpha1.SchemeGroupVersion.String())
	kind := given.kind("Schedule", "Workflow")
	if given.set() && kind == "" {
		return nil, true // all else would be beside the point
	}
	meta, body := readMetadata(m.get("metadata"), f.Name), m.need("spec", "what the fault selects and does")
	m.get("status") // an exported manifest has one, and it means nothing here
	m.done()
	if kind == "Schedule" {
		kind, body = scheduled(body, "Workflow")
	}
	switch {
	case kind == "" || !body.set():
		return nil, true
	case kind == "Workflow":
		return workflow(body, meta, f), true
	}
	own := body.find("duration")
	if d := own.duration(f.Duration); f.Duration != 0 && d != f.Duration {
		own.fail("this is %v, but the fault's duration is %v; give only one of them", d, f.Duration)
	} else {
		f.Duration = d
	}
	f.ChaosMesh = manifest(kind, meta, body, f)
	return []Fault{f}, own.set()
}

// scheduled returns the kind and the spec of what a Schedule would start again and again.
func scheduled(v value, others ...string) (kind string, body value) {
	m := v.mapping("v1alpha1.ScheduleSpec")
	for _, key := range []string{"schedule", "startingDeadlineSeconds", "concurrencyPolicy", "historyLimit"} {
		m.get(key)
	}
	given := m.need("type", "the kind of chaos, such as PodChaos")
	kind = given.kind(others...)
	if kind != "" {
		body = m.need(bodyKey(kind), "what the fault selects and does")
	} else if given.set() {
		return "", body
	}
	m.done()
	return kind, body
}

// manifest returns nil after a mistake. Chaos Mesh's types serve only to check it:
// what went through them would lose its zeros, and gain fields that the cluster may lack.
func manifest(kind string, meta metadata, body value, f Fault) *Manifest {
	before := body.l.mistakes
	typed := faultKinds[kind].new()
	specField, _ := reflect.TypeOf(typed).Elem().FieldByName("Spec")
	content := body.typedStruct(specField.Type)
	confineManifest(body)
	refuseWidening(body)
	object := meta.object(kind, body)
	if body.l.mistakes > before {
		return nil
	}
	content["duration"], object.Object["spec"] = f.Duration.String(), content
	selectors := []map[string]any{mapAt(content, "selector"), mapAt(content, "target", "selector")}
	for _, selector := range selectors {
		// With no namespaces a selector reaches all of them, unless a webhook steps in.
		if selector != nil && selector["namespaces"] == nil {
			selector["namespaces"] = []any{object.GetNamespace()}
		}
	}
	m := &Manifest{Object: object}
	err := convert(object.Object, typed)
	for _, selector := range selectors {
		if selector != nil {
			var s v1alpha1.PodSelectorSpec
			err = cmp.Or(err, convert(selector, &s))
			m.Selectors = append(m.Selectors, s)
		}
	}
	if err != nil {
		body.fail("%v", err)
		return nil
	}
	if jvm, ok := typed.(*v1alpha1.JVMChaos); ok {
		// Before Chaos Mesh 2.8 it was named value. Only the cluster knows which it wants.
		jvm.Spec.ReturnValue = cmp.Or(jvm.Spec.ReturnValue, jvm.Spec.Value)
	}
	genericwebhook.Default(typed)
	for _, err := range genericwebhook.Validate(typed) {
		body.near(strings.Split(err.Field, ".")).fail("Chaos Mesh refuses this: %s", err.Detail)
	}
	if body.l.mistakes == before {
		refuseIdle(body, typed)
	}
	m.Passive = passiveRecords(typed)
	return m
}

func convert[T any](content map[string]any, to T) error {
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}

// mapAt returns the mapping itself and no copy, or nil.
func mapAt(content map[string]any, keys ...string) map[string]any {
	found, _, _ := unstructured.NestedFieldNoCopy(content, keys...)
	m, _ := found.(map[string]any)
	return m
}

// passiveRecords knows that traffic is shaped only where it leaves, and cut at both ends.
func passiveRecords(obj chaosObject) string {
	network, ok := obj.(*v1alpha1.NetworkChaos)
	switch {
	case !ok || network.Spec.Action == v1alpha1.PartitionAction || network.Spec.Direction == v1alpha1.Both:
		return ""
	case network.Spec.Direction == v1alpha1.From:
		return "."
	}
	return ".Target"
}
