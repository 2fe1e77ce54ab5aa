package kube

import (
	"errors"
	"fmt"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// create is the cluster's own write of a new object, which it takes over.
func (c *Cluster) create(res *resource, o object) (*entry, error) {
	o, err := c.prepareCreate(res, o)
	if err != nil {
		return nil, err
	}
	return c.insert(res, o, author{manager: controllerManager}), nil
}

// prepareCreate returns a new object of res as it is to be stored.
func (c *Cluster) prepareCreate(res *resource, o object) (object, error) {
	if o.GetResourceVersion() != "" {
		return nil, apierrors.NewInternalError(errors.New("resourceVersion should not be set on objects to be created"))
	}
	if err := c.admitToNamespace(res, o); err != nil {
		return nil, err
	}
	if o.GetName() == "" && o.GetGenerateName() != "" {
		o.SetName(c.freeName(res.stored, o))
	}
	o.GetObjectKind().SetGroupVersionKind(res.GroupVersionKind)
	o.SetUID(types.UID(fmt.Sprintf("00000000-0000-4000-8000-%012x", c.serial+1)))
	o.SetCreationTimestamp(now())
	o.SetDeletionTimestamp(nil)
	o.SetDeletionGracePeriodSeconds(nil)
	if res.is(hasGeneration) {
		o.SetGeneration(1)
	}
	if res.is(hasStatus) {
		copyPart(o, res.empty(), "Status")
	}
	if err := c.admit(res, o, nil); err != nil {
		return nil, err
	}
	if c.objects[key{res.stored, o.GetNamespace(), o.GetName()}] != nil {
		return nil, apierrors.NewAlreadyExists(res.name(), o.GetName())
	}
	return res.forStorage(o), nil
}

// forStorage converts o. The stored version's defaults are those that every reader sees.
func (r *resource) forStorage(o object) object {
	if r.stored != r {
		o = r.stored.convert(o)
		r.stored.setDefaults(o)
	}
	return o
}

// update is a client's write of o over e: of its status alone, or of all the rest.
func (c *Cluster) update(in *call, e *entry, o object, by author) (revision, error) {
	if err := checkCurrent(e, o); err != nil {
		return revision{}, err
	}
	res, status := in.served, in.subresource == "status"
	before := res.convert(e.object)
	o = keepUnwritable(res, o, before, status)
	if err := c.admit(res, o, before); err != nil {
		return revision{}, err
	}
	o = res.forStorage(o)
	if !status && res.is(hasGeneration) && specChanged(e.object, o) {
		o.SetGeneration(e.GetGeneration() + 1)
	}
	if in.dryRun {
		return encode(o), nil
	}
	return c.replace(e, o, by), nil
}

// keepUnwritable returns o with the parts of before that its write cannot change.
func keepUnwritable(res *resource, o, before object, status bool) object {
	o.SetUID(before.GetUID())
	o.SetResourceVersion(before.GetResourceVersion())
	o.SetCreationTimestamp(before.GetCreationTimestamp())
	o.SetGeneration(before.GetGeneration())
	if before.GetDeletionTimestamp() != nil {
		o.SetDeletionTimestamp(before.GetDeletionTimestamp())
		o.SetDeletionGracePeriodSeconds(before.GetDeletionGracePeriodSeconds())
	}
	switch {
	case status && res.is(custom):
		sent := o
		o = clone(before)
		copyPart(o, sent, "Status")
		o.SetManagedFields(sent.GetManagedFields())
	case status: // The built-in kinds take metadata along with a status.
		copyPart(o, clone(before), "Spec")
	case res.is(hasStatus):
		copyPart(o, clone(before), "Status")
	}
	if ns, ok := o.(*corev1.Namespace); ok {
		ns.Spec = *before.(*corev1.Namespace).Spec.DeepCopy()
	}
	return o
}

// checkCurrent refuses an update that was made from anything but e as it is now.
func checkCurrent(e *entry, o object) error {
	if uid := o.GetUID(); uid != "" {
		if err := checkPreconditions(e, &metav1.Preconditions{UID: &uid}); err != nil {
			return err
		}
	}
	switch version := o.GetResourceVersion(); {
	case version == "" && e.res.is(needsVersion):
		return apierrors.NewInvalid(e.res.GroupKind(), e.name, field.ErrorList{
			field.Invalid(field.NewPath("metadata", "resourceVersion"), version, "must be specified for an update"),
		})
	case version != "" && version != e.GetResourceVersion():
		return apierrors.NewConflict(e.res.name(), e.name,
			errors.New("the object has been modified; please apply your changes to the latest version and try again"))
	}
	return nil
}

// specChanged reports whether a write that leaves the status alone makes a new generation.
func specChanged(before, after object) bool {
	if _, ok := after.(*appsv1.Deployment); ok && !maps.Equal(before.GetAnnotations(), after.GetAnnotations()) {
		return true // Its ReplicaSets get them.
	}
	return !equality.Semantic.DeepEqual(withoutMetadata(before), withoutMetadata(after))
}

func withoutMetadata(o object) object {
	if u, ok := o.(*unstructured.Unstructured); ok {
		rest := maps.Clone(u.Object)
		delete(rest, "metadata")
		return &unstructured.Unstructured{Object: rest}
	}
	o = clone(o)
	partOf(o, "ObjectMeta").SetZero()
	return o
}

// now is as precise as a timestamp that has been through JSON.
func now() metav1.Time { return metav1.Now().Rfc3339Copy() }
