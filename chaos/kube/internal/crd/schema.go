package crd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	openapierrors "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
)

// A Schema is that of one version of a custom resource.
type Schema struct {
	structure *structural.Structural
	validator *validate.SchemaValidator
	hasRules  bool
}

func newSchema(source *extv1.CustomResourceValidation) (*Schema, error) {
	if source == nil || source.OpenAPIV3Schema == nil {
		return nil, errors.New("it has no schema.openAPIV3Schema")
	}
	var props apiextensions.JSONSchemaProps
	if err := extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(source.OpenAPIV3Schema, &props, nil); err != nil {
		return nil, err
	}
	structure, err := structural.NewStructural(&props)
	if err != nil {
		return nil, err
	}
	if errs := structural.ValidateStructural(field.NewPath("openAPIV3Schema"), structure); len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	openAPI := structure.ToKubeOpenAPI()
	hasRules := false
	walk(openAPI, func(s *spec.Schema) {
		hasRules = hasRules || s.Extensions["x-kubernetes-validations"] != nil
		if either, _ := s.Extensions.GetBool("x-kubernetes-int-or-string"); either {
			s.Type = spec.StringOrArray{"integer", "string"}
		}
	})
	return &Schema{structure, validate.NewSchemaValidator(openAPI, nil, "", strfmt.Default), hasRules}, nil
}

// walk visits the schema of each field below s, and then s.
func walk(s *spec.Schema, visit func(*spec.Schema)) {
	for name, property := range s.Properties {
		walk(&property, visit)
		s.Properties[name] = property
	}
	if s.Items != nil && s.Items.Schema != nil {
		walk(s.Items.Schema, visit)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		walk(s.AdditionalProperties.Schema, visit)
	}
	visit(s)
}

// CoerceMetadata gives the metadata of u the form that a built-in kind's has. It
// returns the paths of the unknown fields that it dropped.
func CoerceMetadata(u *unstructured.Unstructured) (unknown []string, err error) {
	sent, ok := u.Object["metadata"].(map[string]any)
	if !ok && u.Object["metadata"] != nil {
		return nil, errors.New("metadata must be an object")
	}
	var meta metav1.ObjectMeta
	err = runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(sent, &meta, true)
	if strict, ok := runtime.AsStrictDecodingError(err); ok {
		for _, e := range strict.Errors() {
			unknown = append(unknown, "metadata."+strings.Trim(strings.TrimPrefix(e.Error(), "unknown field "), `"`))
		}
	} else if err != nil {
		return nil, fmt.Errorf("metadata: %w", err)
	}
	u.Object["metadata"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(&meta)
	return unknown, err
}

// Prune drops the fields that the schema does not have, and returns their paths.
func (s *Schema) Prune(u *unstructured.Unstructured) []string {
	return pruning.PruneWithOptions(u.Object, s.structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
}

// Default fills in the fields that are missing and have a default. A null counts
// as missing, unless the field is nullable.
func (s *Schema) Default(u *unstructured.Unstructured) { withDefaults(u.Object, s.structure) }

// withDefaults returns what a value of JSON becomes under s, which may be nil.
func withDefaults(value any, s *structural.Structural) any {
	if s == nil {
		return value
	}
	if value == nil && !s.Nullable {
		value = runtime.DeepCopyJSONValue(s.Default.Object)
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = withDefaults(item, s.Items)
		}
	case map[string]any:
		defaultFields(value, s)
	}
	return value
}

func defaultFields(fields map[string]any, s *structural.Structural) {
	for name, property := range s.Properties {
		if _, set := fields[name]; !set && property.Default.Object != nil {
			fields[name] = runtime.DeepCopyJSONValue(property.Default.Object)
		}
	}
	for name, value := range fields {
		schema := fieldSchema(s, name)
		fields[name] = withDefaults(value, schema)
		if fields[name] == nil && schema != nil && !schema.Nullable {
			delete(fields, name)
		}
	}
}

// fieldSchema returns nil for a field that s does not describe.
func fieldSchema(s *structural.Structural, name string) *structural.Structural {
	if property, ok := s.Properties[name]; ok {
		return &property
	}
	if s.AdditionalProperties != nil {
		return s.AdditionalProperties.Structural
	}
	return nil
}

// Validate checks all that the schema asks for but its CEL rules.
func (s *Schema) Validate(u *unstructured.Unstructured) field.ErrorList {
	errs := listtype.ValidateListSetsAndMaps(nil, s.structure, u.Object)
	for _, err := range s.validator.Validate(u.Object).Errors {
		errs = append(errs, fieldError(err))
	}
	// The validator goes through maps, in no fixed order.
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}

func fieldError(err error) *field.Error {
	v, ok := errors.AsType[*openapierrors.Validation](err)
	if !ok {
		return field.Invalid(nil, "", err.Error())
	}
	path := field.NewPath(strings.TrimPrefix(v.Name, "."))
	switch v.Code() {
	case openapierrors.RequiredFailCode:
		return field.Required(path, "")
	case openapierrors.InvalidTypeCode:
		return field.TypeInvalid(path, v.Value, v.Error())
	case openapierrors.EnumFailCode:
		var allowed []string
		for _, value := range v.Values {
			allowed = append(allowed, fmt.Sprint(value))
		}
		return field.NotSupported(path, v.Value, allowed)
	}
	return field.Invalid(path, v.Value, v.Error())
}
