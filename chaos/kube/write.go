package kube

import (
	"errors"
	"fmt"
	"hash/crc32"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// create stores a new object, which it takes over.
func (c *Cluster) create(res *resource, o object) (*entry, error) {
	if o.GetResourceVersion() != "" {
		return nil, apierrors.NewInternalError(errors.New("resourceVersion should not be set on objects to be created"))
	}
	if err := c.admitToNamespace(res, o); err != nil {
		return nil, err
	}
	c.serial++
	if prefix := o.GetGenerateName(); o.GetName() == "" && prefix != "" {
		o.SetName(c.generateName(key{res, o.GetNamespace(), prefix}))
	}
	o.GetObjectKind().SetGroupVersionKind(res.GroupVersionKind)
	o.SetUID(types.UID(fmt.Sprintf("00000000-0000-4000-8000-%012x", c.serial)))
	o.SetCreationTimestamp(now())
	o.SetDeletionTimestamp(nil)
	o.SetDeletionGracePeriodSeconds(nil)
	if res.is(hasGeneration) {
		o.SetGeneration(1)
	}
	if res.is(hasStatus) {
		copyPart(o, res.empty(), "Status")
	}
	setDefaults(o)
	if err := validate(res, o, nil); err != nil {
		return nil, err
	}
	if res == pods {
		if err := c.admitToQuota(o); err != nil {
			return nil, err
		}
	}
	if c.objects[key{res, o.GetNamespace(), o.GetName()}] != nil {
		return nil, apierrors.NewAlreadyExists(res.name(), o.GetName())
	}
	return c.insert(res, o), nil
}

// generateName adds a suffix to k's name. It looks random, but depends only on how often
// k has been asked for, and comes again only after all the others have.
func (c *Cluster) generateName(k key) string {
	const (
		alphabet  = "bcdfghjklmnpqrstvwxz2456789"
		maxPrefix = 58
		stride    = 8868103 // coprime to the size of the alphabet
	)
	k.name = k.name[:min(len(k.name), maxPrefix)]
	c.generated[k]++
	name := []byte(k.name)
	n := (uint64(crc32.ChecksumIEEE([]byte(k.namespace+"/"+k.name))) + c.generated[k]) * stride
	for range 5 {
		name = append(name, alphabet[n%uint64(len(alphabet))])
		n /= uint64(len(alphabet))
	}
	return string(name)
}

// update is a client's write of o over e: of its status alone, or of all the rest.
func (c *Cluster) update(e *entry, o object, status bool) error {
	if err := checkCurrent(e, o); err != nil {
		return err
	}
	o.GetObjectKind().SetGroupVersionKind(e.res.GroupVersionKind)
	o.SetUID(e.GetUID())
	o.SetResourceVersion(e.GetResourceVersion())
	o.SetCreationTimestamp(e.GetCreationTimestamp())
	o.SetGeneration(e.GetGeneration())
	if e.GetDeletionTimestamp() != nil {
		o.SetDeletionTimestamp(e.GetDeletionTimestamp())
		o.SetDeletionGracePeriodSeconds(e.GetDeletionGracePeriodSeconds())
	}
	switch {
	case status && e.res.is(custom):
		sent := o
		o = clone(e.object)
		copyPart(o, sent, "Status")
		o.SetManagedFields(sent.GetManagedFields())
	case status: // The built-in kinds take metadata along with a status.
		copyPart(o, clone(e.object), "Spec")
	case e.res.is(hasStatus):
		copyPart(o, clone(e.object), "Status")
	}
	if ns, ok := o.(*corev1.Namespace); ok {
		ns.Spec = *e.object.(*corev1.Namespace).Spec.DeepCopy()
	}
	setDefaults(o)
	if !status && e.res.is(hasGeneration) && specChanged(e.object, o) {
		o.SetGeneration(e.GetGeneration() + 1)
	}
	if err := validate(e.res, o, e.object); err != nil {
		return err
	}
	c.replace(e, o)
	return nil
}

// checkCurrent refuses an update that was made from anything but e as it is now.
func checkCurrent(e *entry, o object) error {
	if uid := o.GetUID(); uid != "" {
		if err := checkPreconditions(e, &metav1.Preconditions{UID: &uid}); err != nil {
			return err
		}
	}
	switch version := o.GetResourceVersion(); {
	case version == "" && e.res.is(custom):
		return apierrors.NewInvalid(e.res.GroupKind(), e.name, field.ErrorList{
			field.Invalid(field.NewPath("metadata", "resourceVersion"), version, "must be specified for an update"),
		})
	case version != "" && version != e.GetResourceVersion():
		return apierrors.NewConflict(e.res.name(), e.name,
			errors.New("the object has been modified; please apply your changes to the latest version and try again"))
	}
	return nil
}

func specChanged(before, after object) bool {
	spec := func(o object) any {
		u, ok := o.(*unstructured.Unstructured)
		if !ok {
			return partOf(o, "Spec").Interface()
		}
		rest := maps.Clone(u.Object)
		delete(rest, "metadata")
		return rest
	}
	return !equality.Semantic.DeepEqual(spec(before), spec(after))
}

// now is as precise as a timestamp that has been through JSON.
func now() metav1.Time { return metav1.Now().Rfc3339Copy() }
