package kube

import (
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/shakedown/shakedown/chaos/kube/internal/ownership"
)

// An author is who owns the fields that a write sets. It is zero for a write that
// takes no field, as a deletion, or that has worked out its own, as an apply.
type author struct{ manager, subresource string }

// controllerManager is the name that the cluster's own writes go by.
const controllerManager = "kube-controller-manager"

// A pastWrite is one that has not been worked into managedFields. Doing so is slow,
// so it waits for the object's first apply, which most never have.
type pastWrite struct {
	author
	before, after object // before is nil for the creation
}

// exactWrites is how many writes to an object are kept one by one. Later ones by one
// author in a row count as one, so that renewing a lease takes no more memory.
const exactWrites = 100

func (r *resource) fieldManager(subresource string) (*managedfields.FieldManager, error) {
	load := ownership.BuiltInTypes
	if r.is(custom) {
		load = r.definition.Types
	}
	types, err := load()
	if err != nil {
		return nil, notSimulated(fmt.Sprintf("server-side apply with the schema of %s (%v)", r.plural, err))
	}
	return ownership.Manager(types, r.GroupVersionKind, subresource, r.is(hasStatus))
}

// track returns the managed fields after w, given those before it. As in a real
// cluster, an object that does not fit its schema loses them, and the write goes on.
func (r *resource) track(w pastWrite, fields []metav1.ManagedFieldsEntry) []metav1.ManagedFieldsEntry {
	manager, err := r.fieldManager(w.subresource)
	if err != nil {
		return nil
	}
	before, after := r.empty(), clone(w.after)
	if w.before != nil {
		before = clone(w.before)
	}
	before.SetManagedFields(fields)
	tracked, err := manager.Update(before, after, w.manager)
	if err != nil {
		return nil
	}
	return tracked.(object).GetManagedFields()
}

// managedFields returns the managed fields of e, whether or not its object shows them.
func (e *entry) managedFields() (fields []metav1.ManagedFieldsEntry) {
	if e.tracked {
		return e.GetManagedFields()
	}
	for _, w := range e.untracked {
		fields = e.res.track(w, fields)
	}
	return fields
}

// attribute gives o, which is to replace e's object, its managed fields, if e has them.
// An object has them from the first write that brings some.
func (e *entry) attribute(o object, by author) {
	if by != (author{}) && (e.tracked || len(o.GetManagedFields()) > 0) {
		o.SetManagedFields(e.res.track(pastWrite{by, e.object, o}, e.managedFields()))
	}
}

// remember notes the write that has just been made to e.
func (e *entry) remember(before object, by author) {
	switch last := len(e.untracked) - 1; {
	case e.tracked || len(e.GetManagedFields()) > 0:
		e.tracked, e.untracked = true, nil
	case by == author{}:
	case last >= exactWrites && e.untracked[last].author == by:
		e.untracked[last].after = e.object
	default:
		e.untracked = append(e.untracked, pastWrite{by, before, e.object})
	}
}

// onlyTimesDiffer reports whether o is e's object but for the times of its managed fields.
// A real cluster stores no such write, or each apply would provoke the next.
func (e *entry) onlyTimesDiffer(o object) bool {
	if !e.tracked {
		return false
	}
	was := e.GetManagedFields()
	if !ownership.SameOwners(o.GetManagedFields(), was) {
		return false
	}
	o = clone(o)
	o.SetManagedFields(was)
	return e.equals(o)
}

func (c *Cluster) serveApply(in *call, opts metav1.PatchOptions) (*http.Response, error) {
	if in.served != in.res && !in.served.is(custom) {
		return nil, notSimulated("server-side apply to " + in.served.name().String())
	}
	e, err := c.get(in.key)
	if err != nil && in.subresource != "" {
		return nil, err
	}
	o, err := in.merge(e, opts)
	if err != nil {
		return nil, err
	}
	if e == nil {
		return c.createInstead(in, o, author{})
	}
	return c.finishUpdate(in, e, o, author{})
}

// merge applies the body to e, which is nil for an object that does not exist.
func (in *call) merge(e *entry, opts metav1.PatchOptions) (object, error) {
	applied, unmarshal := &unstructured.Unstructured{}, utilyaml.Unmarshal
	if opts.FieldValidation == metav1.FieldValidationStrict {
		unmarshal = utilyaml.UnmarshalStrict
	}
	if err := unmarshal(in.body, &applied.Object); err != nil {
		return nil, apierrors.NewBadRequest("the patch cannot be read: " + err.Error())
	}
	manager, err := in.served.fieldManager(in.subresource)
	if err != nil {
		return nil, err
	}
	live := in.served.empty()
	if e != nil {
		live = clone(in.served.convert(e.object))
		live.SetManagedFields(e.managedFields())
	}
	merged, err := manager.Apply(live, applied, opts.FieldManager, opts.Force != nil && *opts.Force)
	if err != nil {
		return nil, err
	}
	return in.decode(marshal(merged))
}
