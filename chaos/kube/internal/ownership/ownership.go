// Package ownership makes the field managers of server-side apply.
package ownership

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// BuiltInTypes describes the kinds of client-go. The first call parses a large schema.
var BuiltInTypes = sync.OnceValues(func() (managedfields.TypeConverter, error) {
	return applyconfigurations.NewTypeConverter(scheme.Scheme), nil
})

// Manager returns the field manager for writes to a kind, or to a subresource of it.
// With statusApart, only a write to the status owns any of that, and it owns none of the spec.
func Manager(types managedfields.TypeConverter, kind schema.GroupVersionKind, subresource string, statusApart bool) (*managedfields.FieldManager, error) {
	ignored := fieldpath.NewSet()
	switch {
	case subresource == "status" && scheme.Scheme.Recognizes(kind):
		ignored.Insert(fieldpath.MakePathOrDie("spec"))
	case subresource == "status":
		ignored.Insert(fieldpath.MakePathOrDie("spec"))
		ignored.Insert(fieldpath.MakePathOrDie("metadata"))
	case statusApart:
		ignored.Insert(fieldpath.MakePathOrDie("status"))
	}
	filters := map[fieldpath.APIVersion]fieldpath.Filter{
		fieldpath.APIVersion(kind.GroupVersion().String()): fieldpath.NewExcludeSetFilter(ignored),
	}
	return managedfields.NewDefaultCRDFieldManager(types, objects{}, objects{}, objects{}, kind, kind.GroupVersion(), subresource, filters)
}

// SameOwners reports whether two lists of managed fields differ only in their times, and the order that those give.
func SameOwners(a, b []metav1.ManagedFieldsEntry) bool {
	for _, x := range a {
		same := func(y metav1.ManagedFieldsEntry) bool {
			y.Time = x.Time
			return equality.Semantic.DeepEqual(x, y)
		}
		if !slices.ContainsFunc(b, same) {
			return false
		}
	}
	return len(a) == len(b)
}

// objects is all the scheme that a field manager needs, where versions differ only in name.
type objects struct{ runtime.ObjectConvertor }

func (objects) ConvertToVersion(in runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	from := in.GetObjectKind().GroupVersionKind()
	to, ok := target.KindForGroupVersionKinds([]schema.GroupVersionKind{from})
	switch {
	case !ok:
		return nil, runtime.NewNotRegisteredGVKErrForTarget("simulated", from, target)
	case to == from:
		return in, nil
	}
	out := in.DeepCopyObject()
	out.GetObjectKind().SetGroupVersionKind(to)
	return out, nil
}

// Default leaves defaults to the write that stores the result.
func (objects) Default(runtime.Object) {}

func (objects) New(kind schema.GroupVersionKind) (runtime.Object, error) {
	o, err := scheme.Scheme.New(kind)
	if runtime.IsNotRegisteredError(err) {
		o = &unstructured.Unstructured{}
	}
	o.GetObjectKind().SetGroupVersionKind(kind)
	return o, nil
}
