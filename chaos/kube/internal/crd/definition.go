// Package crd reads CustomResourceDefinitions, and applies their schemas to objects.
//
// It leaves out the packages of apiextensions-apiserver that import CEL or
// k8s.io/apiserver, because every user would have to compile those.
package crd

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
)

const kind = "CustomResourceDefinition"

// A Definition is a CRD as a server has it once it is established. It never
// changes, so clusters can share it.
type Definition struct {
	*extv1.CustomResourceDefinition
	// Schemas has each version's, by its name.
	Schemas map[string]*Schema
	// Types tells server-side apply how the fields of each version merge.
	Types func() (managedfields.TypeConverter, error)
	file  string
}

// Schemaless defines a kind that keeps whatever fields it is given, and has a status subresource.
func Schemaless(kind schema.GroupVersionKind, plural string, clusterScoped bool) (*Definition, error) {
	scope := extv1.NamespaceScoped
	if clusterScoped {
		scope = extv1.ClusterScoped
	}
	return define(&extv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + kind.Group},
		Spec: extv1.CustomResourceDefinitionSpec{
			Group: kind.Group, Scope: scope, Names: extv1.CustomResourceDefinitionNames{Kind: kind.Kind, Plural: plural},
			Versions: []extv1.CustomResourceDefinitionVersion{{
				Name: kind.Version, Served: true, Storage: true,
				Schema:       &extv1.CustomResourceValidation{OpenAPIV3Schema: &extv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}},
				Subresources: &extv1.CustomResourceSubresources{Status: &extv1.CustomResourceSubresourceStatus{}},
			}},
		},
	})
}

func define(source *extv1.CustomResourceDefinition) (*Definition, error) {
	source.SetGroupVersionKind(extv1.SchemeGroupVersion.WithKind(kind))
	source.Status = extv1.CustomResourceDefinitionStatus{}
	extv1.SetObjectDefaults_CustomResourceDefinition(source)
	if err := check(source); err != nil {
		return nil, err
	}
	source.Status.AcceptedNames = source.Spec.Names
	source.Status.Conditions = []extv1.CustomResourceDefinitionCondition{
		{Type: extv1.NamesAccepted, Status: extv1.ConditionTrue, Reason: "NoConflicts"},
		{Type: extv1.Established, Status: extv1.ConditionTrue, Reason: "InitialNamesAccepted"},
	}
	d := &Definition{CustomResourceDefinition: source, Schemas: map[string]*Schema{}}
	d.Types = sync.OnceValues(d.types)
	for _, v := range source.Spec.Versions {
		if d.Schemas[v.Name] != nil {
			return nil, fmt.Errorf("version %s is listed twice", v.Name)
		}
		s, err := newSchema(v.Schema)
		if err != nil {
			return nil, fmt.Errorf("version %s: %w", v.Name, err)
		}
		d.Schemas[v.Name] = s
	}
	return d, nil
}

func check(d *extv1.CustomResourceDefinition) error {
	stored := 0
	for _, v := range d.Spec.Versions {
		if v.Storage {
			stored++
		}
	}
	switch s := d.Spec; {
	case s.Group == "" || s.Names.Kind == "" || s.Names.Plural == "":
		return errors.New("it needs spec.group, spec.names.kind and spec.names.plural; a patch to a CRD cannot be loaded")
	case d.Name != s.Names.Plural+"."+s.Group:
		return fmt.Errorf("its name must be %s.%s", s.Names.Plural, s.Group)
	case s.Scope != extv1.NamespaceScoped && s.Scope != extv1.ClusterScoped:
		return fmt.Errorf("spec.scope is %q, and must be Namespaced or Cluster", s.Scope)
	case slices.ContainsFunc(s.Versions, func(v extv1.CustomResourceDefinitionVersion) bool { return v.Name == "" }):
		return errors.New("a version has no name")
	case stored != 1:
		return fmt.Errorf("%d versions have storage: true, and exactly one must", stored)
	}
	return nil
}

// Stored returns the name of the version that objects are stored in.
func (d *Definition) Stored() string { return d.Status.StoredVersions[0] }
