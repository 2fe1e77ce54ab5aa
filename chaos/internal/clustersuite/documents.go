package clustersuite

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"
)

// A collection is a resource in the probe's namespace, whose objects are written as YAML.
type collection struct {
	dynamic.ResourceInterface
	p    *probe
	kind schema.GroupVersionKind
}

func (p *probe) collection(apiVersion, kind string) collection {
	gvk := schema.FromAPIVersionAndKind(apiVersion, kind)
	resource, _ := meta.UnsafeGuessKindToResource(gvk)
	return collection{must(dynamic.NewForConfig(p.config)).Resource(resource).Namespace(p.namespace), p, gvk}
}

func (c collection) object(name, fields string) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	ok(utilyaml.Unmarshal([]byte(fields), &u.Object))
	u.SetGroupVersionKind(c.kind)
	u.SetName(name)
	return u
}

func (c collection) add(name, fields string) (*unstructured.Unstructured, error) {
	return c.Create(c.p.ctx, c.object(name, fields), create)
}

func (c collection) read(name string, subresource ...string) *unstructured.Unstructured {
	return must(c.Get(c.p.ctx, name, get, subresource...))
}

func (c collection) gone(name string) bool {
	return apierrors.IsNotFound(errorOf(c.Get(c.p.ctx, name, get)))
}

func (c collection) merge(name, fields string, subresource ...string) (*unstructured.Unstructured, error) {
	return c.Patch(c.p.ctx, name, types.MergePatchType, must(yaml.YAMLToJSON([]byte(fields))), metav1.PatchOptions{FieldManager: "editor"}, subresource...)
}

func (c collection) apply(manager, name, fields string, subresource ...string) (*unstructured.Unstructured, error) {
	return c.Apply(c.p.ctx, name, c.object(name, fields), metav1.ApplyOptions{FieldManager: manager}, subresource...)
}

// await waits until an object exists, and has a value at a path.
func (c collection) await(name, path, value string) {
	c.p.eventually(fmt.Sprintf("%s of the %s %s is %s", path, c.kind.Kind, name, value), func() bool {
		u, err := c.Get(c.p.ctx, name, get)
		return err == nil && at(u, path) == canonical(value)
	})
}

// awaitCondition waits until a condition has a status and a reason, such as "True Ready", that is one of states.
func (c collection) awaitCondition(name, kind string, states ...string) {
	c.p.eventually(fmt.Sprintf("%s of the %s %s is %q", kind, c.kind.Kind, name, states), func() bool {
		var conditions []metav1.Condition
		ok(json.Unmarshal([]byte(at(c.read(name), "status.conditions")), &conditions))
		found := meta.FindStatusCondition(conditions, kind)
		return found != nil && slices.Contains(states, string(found.Status)+" "+found.Reason)
	})
}

// at returns the JSON at a path such as "spec.size", which is "null" if there is none.
func at(u *unstructured.Unstructured, path string) string {
	value, _, _ := unstructured.NestedFieldNoCopy(u.Object, strings.Split(path, ".")...)
	return string(must(json.Marshal(value)))
}

func canonical(value string) string { return string(must(yaml.YAMLToJSON([]byte(value)))) }

// has checks the value at a path against YAML.
func has(what string, u *unstructured.Unstructured, path, value string) {
	want(at(u, path) == canonical(value), "%s: %s is\n%s, want\n%s", what, path, at(u, path), canonical(value))
}
