package kube

import (
	"cmp"
	"reflect"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/shakedown/shakedown/chaos/kube/internal/crd"
)

// An object has its Go type if it is built in, and is unstructured if it is custom.
type object interface {
	metav1.Object
	runtime.Object
}

func clone[T object](o T) T { return o.DeepCopyObject().(T) }

// A resource is one version of a kind of object. Clusters share it, and never change it.
type resource struct {
	schema.GroupVersionKind
	plural string
	traits
	// stored is the resource that its objects are kept as, which for most is itself.
	stored *resource

	// Only a custom resource has these.
	definition *crd.Definition
	schema     *crd.Schema
	scale      *extv1.CustomResourceSubresourceScale
	selectable []extv1.SelectableField
}

type traits uint16

const (
	clusterScoped traits = 1 << iota
	hasStatus            // as a subresource
	hasScale
	hasGeneration
	custom
	needsVersion    // an update must have a resourceVersion
	createdByUpdate // an update of a missing object creates it
	review          // it is a question, which is created and not stored
	unserved        // its CRD says so
	lacking         // a real cluster serves it, and this one does not

	workload = hasStatus | hasGeneration
)

func (t traits) is(u traits) bool { return t&u != 0 }

func newResource(kind schema.GroupVersionKind, plural string, t traits) *resource {
	r := &resource{GroupVersionKind: kind, plural: pluralOf(kind, plural), traits: t}
	r.stored = r
	return r
}

func pluralOf(kind schema.GroupVersionKind, given string) string {
	guess, _ := meta.UnsafeGuessKindToResource(kind)
	return cmp.Or(given, guess.Resource)
}

func (r *resource) name() schema.GroupResource {
	return schema.GroupResource{Group: r.Group, Resource: r.plural}
}

// empty returns an object that has nothing but its kind.
func (r *resource) empty() object {
	var o runtime.Object = &unstructured.Unstructured{}
	if !r.is(custom) && r != definitions {
		var err error
		o, err = scheme.Scheme.New(r.GroupVersionKind)
		must(err)
	}
	o.GetObjectKind().SetGroupVersionKind(r.GroupVersionKind)
	return o.(object)
}

// convert returns o as an object of r. That is o itself, if it is one already.
func (r *resource) convert(o object) object {
	if o.GetObjectKind().GroupVersionKind() == r.GroupVersionKind {
		return o
	}
	o = clone(o)
	if u, ok := o.(*unstructured.Unstructured); ok {
		r.schema.Prune(u)
	} else {
		o = convertEvent(o)
	}
	o.GetObjectKind().SetGroupVersionKind(r.GroupVersionKind)
	return o
}

// copyPart gives dst the "Spec" or "Status" of src, which they then share.
func copyPart(dst, src object, part string) {
	u, ok := dst.(*unstructured.Unstructured)
	if !ok {
		partOf(dst, part).Set(partOf(src, part))
		return
	}
	part = strings.ToLower(part)
	delete(u.Object, part)
	if v, ok := src.(*unstructured.Unstructured).Object[part]; ok {
		u.Object[part] = v
	}
}

func partOf(typed object, part string) reflect.Value {
	return reflect.ValueOf(typed).Elem().FieldByName(part)
}
