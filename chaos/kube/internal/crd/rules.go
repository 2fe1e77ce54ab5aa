package crd

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/utils/ptr"
)

// RuleFor returns a CEL rule that could refuse a write, with the path that it is on, or "" if
// there is none. Before is nil for a new object.
func (s *Schema) RuleFor(before, after map[string]any) string {
	if !s.hasRules {
		return ""
	}
	return write{creates: before == nil}.ruleAt("", s.structure, before, after)
}

type write struct{ creates bool }

// ruleAt looks only at values that the write changes, as the API server lets the others stand.
func (w write) ruleAt(path string, s *structural.Structural, before, after any) string {
	if s == nil || after == nil || reflect.DeepEqual(before, after) {
		return ""
	}
	oldFields, _ := before.(map[string]any)
	fields, _ := after.(map[string]any)
	for _, rule := range s.XValidations {
		if w.concerns(rule, s, oldFields, fields) {
			return fmt.Sprintf("%q on .%s", rule.Rule, strings.TrimPrefix(path, "."))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if rule := w.ruleAt(path+"."+name, fieldSchema(s, name), oldFields[name], fields[name]); rule != "" {
			return rule
		}
	}
	oldItems, _ := before.([]any)
	items, _ := after.([]any)
	for i, item := range items {
		if slices.ContainsFunc(oldItems, func(old any) bool { return reflect.DeepEqual(old, item) }) {
			continue
		}
		if rule := w.ruleAt(fmt.Sprintf("%s[%d]", path, i), s.Items, nil, item); rule != "" {
			return rule
		}
	}
	return ""
}

// selfUse matches each use of its value by a rule, with the field that it selects, if any.
var selfUse = regexp.MustCompile(`\b(?:self|oldSelf)\b(?:\.\??(\w+))?`)

// concerns reports whether a rule on a changed value reads a part that has changed.
func (w write) concerns(rule extv1.ValidationRule, s *structural.Structural, before, after map[string]any) bool {
	if w.creates {
		return !strings.Contains(rule.Rule, "oldSelf") || ptr.Deref(rule.OptionalOldSelf, false)
	}
	return before == nil || slices.ContainsFunc(selfUse.FindAllStringSubmatch(rule.Rule, -1), func(use []string) bool {
		name := use[1]
		if name == "metadata" && after["apiVersion"] != nil {
			return false // a rule sees only the name there, which never changes
		}
		_, declared := s.Properties[name]
		return !declared || !reflect.DeepEqual(before[name], after[name])
	})
}
