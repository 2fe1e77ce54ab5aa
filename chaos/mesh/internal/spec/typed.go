package spec

import (
	"encoding/base64"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// choices holds the words that only the API server would otherwise check.
var choices = map[reflect.Type][]string{
	reflect.TypeFor[v1alpha1.SelectorMode]():                  {"one", "all", "fixed", "fixed-percent", "random-max-percent"},
	reflect.TypeFor[v1alpha1.PodChaosAction]():                {"pod-kill", "pod-failure", "container-kill"},
	reflect.TypeFor[v1alpha1.NetworkChaosAction]():            {"netem", "delay", "loss", "duplicate", "corrupt", "partition", "bandwidth"},
	reflect.TypeFor[v1alpha1.NetworkChaosPartitionBehavior](): {"drop", "reject"},
	reflect.TypeFor[v1alpha1.IOChaosType]():                   {"latency", "fault", "attrOverride", "mistake"},
	reflect.TypeFor[v1alpha1.FillingType]():                   {"zero", "random"},
	reflect.TypeFor[v1alpha1.DNSChaosAction]():                {"error", "random"},
	reflect.TypeFor[v1alpha1.JVMChaosAction]():                {"latency", "return", "exception", "stress", "gc", "ruleData", "mysql"},
	reflect.TypeFor[v1alpha1.BlockChaosAction]():              {"delay"},
	reflect.TypeFor[v1alpha1.Direction]():                     {"to", "from", "both"},
	reflect.TypeFor[v1alpha1.PodHttpChaosTarget]():            {"Request", "Response"},
	reflect.TypeFor[metav1.LabelSelectorOperator]():           {"In", "NotIn", "Exists", "DoesNotExist"},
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
		return v.base64()
	case kind == reflect.Slice:
		items := []any{}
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
	default:
		return v.whole(t)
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
		case options == "omitempty" || optional(t, field):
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

// optional says that the CRD does not require a field, whatever its tag suggests.
func optional(t reflect.Type, field reflect.StructField) bool {
	_, parameter := reflect.TypeFor[v1alpha1.JVMParameter]().FieldByName(field.Name)
	return t == reflect.TypeFor[v1alpha1.JVMChaosSpec]() && parameter
}

// whole reads a number as kubectl does, for which the mode 0644 is octal.
func (v value) whole(t reflect.Type) int64 {
	lo, hi := int64(0), int64(math.MaxInt64>>(64-t.Bits()))
	if t.Kind() == reflect.Int {
		lo, hi = math.MinInt32, math.MaxInt32
	} else if t.Kind() == reflect.Uint16 || t.Kind() == reflect.Uint32 {
		hi = 2*hi + 1
	}
	return scalar(v, 0, fmt.Sprintf("a whole number from %d to %d", lo, hi), func(s string) (int64, bool) {
		n, err := strconv.ParseInt(s, 0, 64)
		return n, err == nil && lo <= n && n <= hi
	})
}

// base64 never quotes what it was given, which is a body.
func (v value) base64() string {
	if _, err := base64.StdEncoding.DecodeString(v.peek()); err != nil || !v.is(yaml.ScalarNode) {
		v.fail("want base64")
	}
	return v.peek()
}
