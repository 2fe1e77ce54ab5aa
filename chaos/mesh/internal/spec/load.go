package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Load reads an experiment file and those that it includes. Its error has a line
// for each mistake. It uses neither the network nor the environment.
func Load(path string) (*Experiment, error) { return newLoader().load(path) }

func newLoader() *loader {
	return &loader{reported: map[problem]bool{}, keys: map[string][]string{}, extraDocs: map[string]value{}, used: map[string]bool{}}
}

func (l *loader) load(path string) (*Experiment, error) {
	data, err := l.read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	docs, ok := l.parse(path, data)
	if !ok {
		return nil, l.problems
	}
	i := slices.IndexFunc(docs, func(doc value) bool { return !doc.find("kind").set() || doc.find("workload").set() })
	if i < 0 {
		l.report(path, 1, "there is no experiment here; one has version, name, namespaces and workload, and names manifests under faults")
		return nil, l.problems
	}
	if len(docs) > 1+maxFaults {
		l.report(path, docs[1+maxFaults].line, "there are over %d further documents, more than faults could name; split the experiment", maxFaults)
		return nil, l.problems
	}
	for _, doc := range slices.Concat(docs[:i], docs[i+1:]) {
		l.addExtraDoc(doc)
	}
	e := l.experiment(docs[i])
	// Another mistake may be the reason why no fault names a document.
	if len(l.problems) == 0 {
		for _, name := range slices.Sorted(maps.Keys(l.extraDocs)) {
			if !l.used[name] {
				l.extraDocs[name].fail("no fault uses this document; add one with chaosMesh: %s, or remove it", name)
			}
		}
	}
	if len(l.problems) > 0 {
		return nil, l.problems
	}
	return e, nil
}

func (l *loader) addExtraDoc(doc value) {
	name := doc.find("metadata", "name").peek()
	switch first, twice := l.extraDocs[name]; {
	case name == "":
		doc.fail("a file holds one experiment; each further document must be a Chaos Mesh manifest with a metadata.name")
	case twice:
		doc.fail("the document on line %d is also named %q; rename one", first.line, name)
	default:
		l.extraDocs[name] = doc
	}
}

func (l *loader) experiment(v value) *Experiment {
	m := v.mapping("experiment")
	// Such keys are a place to define anchors.
	m.given = slices.DeleteFunc(m.given, func(e entry) bool { return strings.HasPrefix(e.key, "x-") })
	m.need("version", "version: 1").matching("1, the only version that this runner reads", func(s string) bool { return s == "1" })
	e := &Experiment{Path: v.file, Name: m.need("name", "the experiment a name, such as checkout-survives").label(40)}
	l.listNamespaces(m.need("namespaces", "the list of those that may be touched, such as [staging]"))
	e.Namespaces = l.namespaces
	e.Workload = workload(m.need("workload", "a mapping with the url to call"))
	e.Steady = m.get("steady").duration(10 * time.Second)
	e.Recovery = m.get("recovery").duration(30 * time.Second)
	e.Faults = faults(m.get("faults"))
	e.Invariants = invariants(m.get("invariants"))
	e.Abort = abort(m.get("abort"), e.Invariants)
	m.done()
	// A mistake in a bound makes it look absent.
	if l.mistakes == 0 && e.Abort.PodsAbove == 0 {
		for i, item := range v.find("invariants", "pods").list() {
			if p := e.Invariants.Pods[i]; p.Max == 0 && !p.Reuse && p.IdleTimeout == 0 {
				item.fail("this would check nothing; give max, reuse or idleTimeout")
			}
		}
	}
	return e
}

func (v value) label(longest int) string {
	want := fmt.Sprintf("at most %d lower-case letters, digits and inner hyphens", longest)
	return v.matching(want, func(s string) bool { return len(s) <= longest && len(validation.IsDNS1123Label(s)) == 0 })
}

// isSystem says whether a namespace belongs to the cluster or to Chaos Mesh.
func isSystem(namespace string) bool {
	return strings.HasPrefix(namespace, "kube-") || strings.HasPrefix(namespace, "openshift-") ||
		slices.Contains([]string{"openshift", "chaos-mesh", "chaos-testing", "calico-system", "tigera-operator", "local-path-storage"}, namespace)
}

const maxNamespaces = 100

func (l *loader) listNamespaces(v value) {
	if v.is(yaml.SequenceNode) && (len(v.node.Content) == 0 || len(v.node.Content) > maxNamespaces) {
		v.fail("list from 1 to %d namespaces", maxNamespaces)
		return
	}
	for _, item := range v.list() {
		switch name := item.label(63); {
		case isSystem(name):
			item.fail("%s is a system namespace, which no experiment may touch; list those of the service", name)
		case name != "" && !slices.Contains(l.namespaces, name):
			l.namespaces = append(l.namespaces, name)
		}
	}
}

// confine reports a namespace that the experiment may not touch.
func (v value) confine(namespace string) {
	switch {
	case isSystem(namespace):
		v.fail("%s is a system namespace, which no experiment may touch; use one that is listed under namespaces", namespace)
	case len(v.l.namespaces) > 0 && !slices.Contains(v.l.namespaces, namespace):
		v.fail("%.70q is not listed under namespaces; list it there, or use %s", namespace, strings.Join(v.l.namespaces, " or "))
	}
}

// namespace returns a listed namespace. It may be left out where only one is listed.
func (v value) namespace() string {
	switch {
	case v.is(yaml.ScalarNode):
		v.confine(v.peek())
	case !v.set() && len(v.l.namespaces) == 1:
		return v.l.namespaces[0]
	case !v.set() && len(v.l.namespaces) > 1:
		v.fail("several namespaces are listed; say which one")
	}
	return v.text()
}

// selector reads a label selector as kubectl takes it, or a mapping of labels.
func (v value) selector() labels.Selector {
	const want = "a label selector that is not empty, such as app=web,tier!=cache"
	if v.is(yaml.MappingNode) {
		s, err := labels.ValidatedSelectorFromSet(v.texts())
		if err != nil || s.Empty() {
			v.want(want)
		}
		return s
	}
	return scalar(v, labels.Nothing(), want, func(text string) (labels.Selector, bool) {
		s, err := labels.Parse(text)
		return s, err == nil && !s.Empty()
	})
}
