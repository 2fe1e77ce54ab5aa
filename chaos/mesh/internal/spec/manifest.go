package spec

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// kinds are those that act on selected pods alone. The others reach nodes,
// machines or cloud accounts, or start further faults.
var kinds = map[string]func() Manifest{
	"PodChaos":     func() Manifest { return &v1alpha1.PodChaos{} },
	"NetworkChaos": func() Manifest { return &v1alpha1.NetworkChaos{} },
	"HTTPChaos":    func() Manifest { return &v1alpha1.HTTPChaos{} },
	"TimeChaos":    func() Manifest { return &v1alpha1.TimeChaos{} },
	"StressChaos":  func() Manifest { return &v1alpha1.StressChaos{} },
}

// choices holds the words that only the API server would otherwise check.
var choices = map[reflect.Type][]string{
	reflect.TypeFor[v1alpha1.SelectorMode]():                  {"one", "all", "fixed", "fixed-percent", "random-max-percent"},
	reflect.TypeFor[v1alpha1.PodChaosAction]():                {"pod-kill", "pod-failure", "container-kill"},
	reflect.TypeFor[v1alpha1.NetworkChaosAction]():            {"netem", "delay", "loss", "duplicate", "corrupt", "partition", "bandwidth"},
	reflect.TypeFor[v1alpha1.NetworkChaosPartitionBehavior](): {"drop", "reject"},
	reflect.TypeFor[v1alpha1.Direction]():                     {"to", "from", "both"},
	reflect.TypeFor[v1alpha1.PodHttpChaosTarget]():            {"Request", "Response"},
	reflect.TypeFor[metav1.LabelSelectorOperator]():           {"In", "NotIn", "Exists", "DoesNotExist"},
}

// manifestAt returns the manifest that v is or names: a further document, a file,
// or file#name for one of several in a file. It is not set after a mistake.
func manifestAt(v value) value {
	if !v.is(yaml.ScalarNode) {
		return v
	}
	if doc, ok := v.l.further[v.peek()]; ok {
		v.l.used[v.peek()] = true
		return doc
	}
	if near := nearest(v.peek(), slices.Sorted(maps.Keys(v.l.further))); near != "" && !strings.Contains(v.peek(), ".") {
		v.fail("no document is named %q; did you mean %q?", v.peek(), near)
		return value{}
	}
	path, name, _ := strings.Cut(v.peek(), "#")
	docs := v.include(path)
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

// chaosMesh gives f its manifest, and returns whether that had a duration of its own.
func chaosMesh(v value, f *Fault) bool {
	before := v.l.mistakes
	m := v.mapping("manifest")
	apiVersion := m.need("apiVersion", "chaos-mesh.org/v1alpha1").choice(v1alpha1.SchemeGroupVersion.String())
	kind := m.need("kind", "the kind of chaos, such as PodChaos").choice(slices.Sorted(maps.Keys(kinds))...)
	meta, body := metadata(m.get("metadata"), f.Name), m.need("spec", "what the fault selects and does")
	m.get("status") // an exported manifest has one, and it means nothing here
	m.done()

	own := body.find("duration")
	if d := own.duration(f.Duration); f.Duration != 0 && d != f.Duration {
		own.fail("this is %v, but the fault's duration is %v; give only one of them", d, f.Duration)
	} else {
		f.Duration = d
	}
	if kind == "" || !body.set() {
		return own.set()
	}
	obj := kinds[kind]()
	specField, _ := reflect.TypeOf(obj).Elem().FieldByName("Spec")
	content, ok := body.typed(specField.Type).(map[string]any)
	confineManifest(body)
	if !ok || v.l.mistakes > before {
		return own.set()
	}
	content["duration"] = f.Duration.String()
	data, err := json.Marshal(map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": meta, "spec": content})
	if err == nil {
		err = json.Unmarshal(data, obj)
	}
	if err == nil {
		err = obj.Default(context.Background(), obj)
	}
	if err != nil {
		body.fail("%v", err)
		return own.set()
	}
	validateManifest(v, obj)
	f.ChaosMesh = obj
	return own.set()
}

func metadata(v value, name string) metav1.ObjectMeta {
	m := v.mapping("metadata")
	defer m.done()
	if pause := v.find("annotations", v1alpha1.PauseAnnotationKey); pause.peek() == "true" {
		pause.fail("a paused fault would never act; remove this")
	}
	return metav1.ObjectMeta{
		Name:        cmp.Or(m.get("name").matching("at most 63 lower-case letters, digits, inner hyphens and dots", isObjectName), name),
		Namespace:   m.get("namespace").namespace(),
		Labels:      m.get("labels").texts(),
		Annotations: m.get("annotations").texts(),
	}
}

// typed returns v as the JSON of a t. It is as strict as the API server, but can
// say on which line a mistake is.
func (v value) typed(t reflect.Type) any {
	switch kind := t.Kind(); {
	case choices[t] != nil:
		return v.choice(choices[t]...)
	case kind == reflect.Pointer:
		return v.typed(t.Elem())
	case kind == reflect.String:
		return v.text()
	case kind == reflect.Bool:
		return v.boolean()
	case t == reflect.TypeFor[[]byte]():
		return v.matching("base64", func(s string) bool { _, err := base64.StdEncoding.DecodeString(s); return err == nil })
	case kind == reflect.Slice:
		var items []any
		for _, item := range v.list() {
			items = append(items, item.typed(t.Elem()))
		}
		return items
	case kind == reflect.Map:
		content := map[string]any{}
		for _, e := range v.entries() {
			content[e.key] = e.typed(t.Elem())
		}
		return content
	case kind == reflect.Struct:
		return v.typedStruct(t)
	case kind == reflect.Int:
		return v.integer(0, math.MinInt32, math.MaxInt32)
	default: // the sized numbers: ports, limits and periods
		return v.integer(0, 0, math.MaxInt32)
	}
}

func (v value) typedStruct(t reflect.Type) map[string]any {
	m, content := v.mapping(t.String()), map[string]any{}
	defer m.done()
	for _, field := range reflect.VisibleFields(t) {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == "" || key == "-" {
			continue
		}
		var child value
		switch {
		case options == "omitempty":
			child = m.get(key)
		case choices[field.Type] != nil:
			child = m.need(key, "one of "+strings.Join(choices[field.Type], ", "))
		default:
			child = m.need(key, "one, as Chaos Mesh requires")
		}
		// The duration has been read already.
		if child.set() && key != "duration" {
			content[key] = child.typed(field.Type)
		}
	}
	return content
}
