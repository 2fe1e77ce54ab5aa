package spec

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

const schemaPath = "../../../../docs/experiment.schema.json"

func compile(t *testing.T) *jsonschema.Schema {
	t.Helper()
	s, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// validate checks the first document of text.
func validate(t *testing.T, s *jsonschema.Schema, text string) error {
	t.Helper()
	var doc any
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
		t.Fatal(err)
	}
	return s.Validate(doc)
}

func TestSchemaAcceptsExamples(t *testing.T) {
	s := compile(t)
	for _, path := range examples(t) {
		data, err := os.ReadFile(path)
		if err == nil {
			err = validate(t, s, string(data))
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestSchemaAndLoaderRejectAlike(t *testing.T) {
	s := compile(t)
	if err := validate(t, s, head); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		strings.Replace(head, "version: 1", "version: 2", 1),
		strings.Replace(head, "name: e\n", "", 1),
		strings.Replace(head, "staging", "kube-system", 1),
		strings.Replace(head, "staging", "", 1),
		strings.Replace(head, "http://", "", 1),
		strings.Replace(head, "/'}", "/', rate: 0}", 1),
		head + "stedy: 1s",
		head + "steady: 10",
		head + "faults: [{name: f, duration: 1s}]",
		head + "faults: [{name: f, podKill: {selector: a=b}}]",
		head + "faults: [{name: f, duration: 1s, podKill: {selector: ''}}]",
		head + "faults: [{name: f, duration: 1s, podKill: {selector: a=b}, namespaceChurn: {}}]",
		head + "faults: [{name: f, duration: 1s, handlerPanic: {secret: open}}]",
		head + "faults: [{name: f, duration: 1s, handlerPanic: {secret: {env: S}, where: exit}}]",
		head + "invariants: {successRate: {min: 99}}",
		head + "invariants: {latency: {max: 1s, when: later}}",
		head + "invariants: {metric: {url: 'http://localhost/', name: m}}",
		head + "invariants: {waive: {service.nothing: why}}",
		meshFault("AWSChaos", ""),
	} {
		if validate(t, s, text) == nil {
			t.Errorf("the schema accepts:\n%s", text)
		}
		if _, err := loadText(t, text); err == nil {
			t.Errorf("the loader accepts:\n%s", text)
		}
	}
}

func TestSchemaHasTheKeysOfTheLoader(t *testing.T) {
	asked := map[string][]string{}
	for _, path := range examples(t) {
		l := newLoader()
		if _, err := l.load(path); err != nil {
			t.Fatal(err)
		}
		for kind, keys := range l.keys {
			if !strings.Contains(kind, ".") { // the others are Chaos Mesh's types
				asked[kind] = slices.Sorted(slices.Values(keys))
			}
		}
	}
	type object struct{ Properties map[string]yaml.Node }
	var schema struct {
		Root object            `yaml:",inline"`
		Defs map[string]object `yaml:"$defs"`
	}
	data, err := os.ReadFile(schemaPath)
	if err == nil {
		err = yaml.Unmarshal(data, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	schema.Defs["experiment"] = schema.Root
	published := map[string][]string{}
	for kind, def := range schema.Defs {
		if def.Properties != nil {
			published[kind] = slices.Sorted(maps.Keys(def.Properties))
		}
	}
	if diff := cmp.Diff(asked, published); diff != "" {
		t.Errorf("-loader +schema:\n%s", diff)
	}
}
