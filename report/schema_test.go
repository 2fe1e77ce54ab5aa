package report_test

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

const schemaPath = "../docs/report.schema.json"

func TestReportsMatchTheSchema(t *testing.T) {
	generous := limitertest.Target{Name: "generous", New: func(limitertest.Config) (limitertest.Ops, error) {
		return limitertest.Ops{AllowN: func(time.Time, int) bool { return true }}, nil
	}}
	searched := props.Search(t, generous, props.InProcess(), props.Effort(0.01))
	if len(searched.With(contract.Violated)) == 0 {
		t.Fatal("the search found no violation to validate")
	}
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	for name, tt := range map[string]struct {
		report *report.Report
		valid  bool
	}{
		"searched": {searched, true}, "full": {fullReport("text"), true}, "empty": {&report.Report{}, true},
		"unknown verdict": {reportOf("passed"), false},
	} {
		doc, err := jsonschema.UnmarshalJSON(strings.NewReader(forms(t, tt.report)["report.json"]))
		if err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(doc); (err == nil) != tt.valid {
			t.Errorf("%s: got error %v, want valid = %v", name, err, tt.valid)
		}
	}
}

type objectSchema struct {
	Required   []string
	Properties map[string]json.RawMessage
	Defs       map[string]objectSchema `json:"$defs"`
}

func TestTheSchemaHasTheModelsKeys(t *testing.T) {
	data, err := os.ReadFile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	var root objectSchema
	if err := json.Unmarshal(data, &root); err != nil {
		t.Fatal(err)
	}
	model := reflect.TypeFor[report.Report]()
	root.Defs["report"] = root
	seen := map[string]bool{}
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
			typ = typ.Elem()
		}
		name := strings.ToLower(typ.Name())
		if typ.Kind() != reflect.Struct || typ.PkgPath() != model.PkgPath() || seen[name] {
			return
		}
		seen[name] = true
		var keys, required []string
		for field := range typ.Fields() {
			key, _, optional := strings.Cut(field.Tag.Get("json"), ",omit")
			keys = append(keys, key)
			if !optional {
				required = append(required, key)
			}
			visit(field.Type)
		}
		def := root.Defs[name]
		want, got := [][]string{keys, required}, [][]string{slices.Collect(maps.Keys(def.Properties)), def.Required}
		if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: all keys, then the required (-model +schema):\n%s", name, diff)
		}
	}
	visit(model)
	if len(seen) != len(root.Defs) {
		t.Errorf("the model has %d types and the schema %d", len(seen), len(root.Defs))
	}
}
