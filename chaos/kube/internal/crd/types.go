package crd

import (
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

func (d *Definition) types() (managedfields.TypeConverter, error) {
	models := map[string]*spec.Schema{}
	for version, s := range d.Schemas {
		model := s.structure.ToKubeOpenAPI()
		walk(model, func(s *spec.Schema) {
			if embedded, _ := s.Extensions.GetBool("x-kubernetes-embedded-resource"); embedded {
				addObjectFields(s)
			}
		})
		addObjectFields(model)
		model.AddExtension("x-kubernetes-group-version-kind", []any{
			map[string]any{"group": d.Spec.Group, "version": version, "kind": d.Spec.Names.Kind},
		})
		models[version] = model
	}
	return managedfields.NewTypeConverter(models, false)
}

// addObjectFields adds the fields that every object has, and that a CRD leaves out.
func addObjectFields(s *spec.Schema) {
	open := func() *spec.Schema {
		object := new(spec.Schema).Typed("object", "")
		object.AddExtension("x-kubernetes-preserve-unknown-fields", true)
		return object
	}
	finalizers := spec.ArrayProperty(spec.StringProperty())
	finalizers.AddExtension("x-kubernetes-list-type", "set")

	owner := open().SetProperty("uid", *spec.StringProperty())
	owner.AddExtension("x-kubernetes-map-type", "atomic")
	owners := spec.ArrayProperty(owner)
	owners.AddExtension("x-kubernetes-list-type", "map")
	owners.AddExtension("x-kubernetes-list-map-keys", []any{"uid"})

	metadata := open().
		SetProperty("labels", *spec.MapProperty(spec.StringProperty())).
		SetProperty("annotations", *spec.MapProperty(spec.StringProperty())).
		SetProperty("finalizers", *finalizers).
		SetProperty("ownerReferences", *owners)
	s.SetProperty("apiVersion", *spec.StringProperty()).SetProperty("kind", *spec.StringProperty()).SetProperty("metadata", *metadata)
}
