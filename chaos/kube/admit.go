package kube

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shakedown/shakedown/chaos/kube/internal/builtin"
)

var metadataPath = field.NewPath("metadata")

// admit completes o, and checks that it may be stored. Before is nil for a new object.
func (c *Cluster) admit(res *resource, o, before object) error {
	if before == nil {
		initialize(o)
	}
	res.setDefaults(o)
	if errs := res.validate(o, before); len(errs) > 0 {
		return apierrors.NewInvalid(res.GroupKind(), o.GetName(), errs)
	}
	if err := checkSimulated(o); err != nil {
		return err
	}
	switch {
	case res == services:
		was, _ := before.(*corev1.Service)
		return c.allocate(o.(*corev1.Service), was)
	case res == pods && before == nil:
		return cmp.Or(c.checkAccount(o.(*corev1.Pod)), c.admitToQuota(o))
	}
	return nil
}

// initialize sets what only a new object is given.
func initialize(o object) {
	switch o := o.(type) {
	case *corev1.Pod:
		o.Spec.ServiceAccountName = cmp.Or(o.Spec.ServiceAccountName, o.Spec.DeprecatedServiceAccount, defaultAccount)
	case *corev1.PersistentVolumeClaim:
		if !slices.Contains(o.Finalizers, claimProtection) {
			o.Finalizers = append(o.Finalizers, claimProtection)
		}
	case *batchv1.Job:
		builtin.SelectOwnPods(o)
	}
}

func (r *resource) setDefaults(o object) {
	if u, ok := o.(*unstructured.Unstructured); ok {
		r.schema.Default(u)
	} else {
		builtin.Default(o)
	}
}

func (r *resource) validate(o, before object) field.ErrorList {
	errs := validation.ValidateObjectMetaAccessor(o, !r.is(clusterScoped), r.nameRule(), metadataPath)
	if before != nil {
		errs = slices.Concat(errs, validation.ValidateObjectMetaAccessorUpdate(o, before, metadataPath), builtin.ValidateUpdate(o, before))
	}
	if u, ok := o.(*unstructured.Unstructured); ok {
		return append(errs, r.schema.Validate(u)...)
	}
	return append(errs, builtin.Validate(o)...)
}

func (r *resource) nameRule() validation.ValidateNameFunc {
	switch {
	case r == namespaces, r == services, r == statefulSets:
		return validation.NameIsDNSLabel
	case r == events, r.Group == rbacv1.GroupName, r.Group == "certificates.k8s.io", r.name() == schema.GroupResource{Group: "networking.k8s.io", Resource: "ipaddresses"}:
		return func(string, bool) []string { return nil } // such as "system:reader"
	}
	return validation.NameIsDNSSubdomain
}

// checkSimulated refuses a valid object that the controllers would get wrong.
func checkSimulated(o object) error {
	switch o := o.(type) {
	case *corev1.Pod:
		return checkPods(1, &o.Spec)
	case *corev1.ResourceQuota:
		return checkQuota(o)
	case *corev1.Service:
		if slices.Contains(o.Spec.IPFamilies, corev1.IPv6Protocol) {
			return notSimulated("a Service with IPv6")
		}
	case *appsv1.ReplicaSet:
		return checkPods(*o.Spec.Replicas, &o.Spec.Template.Spec)
	case *appsv1.Deployment:
		return checkPods(*o.Spec.Replicas, &o.Spec.Template.Spec)
	case *appsv1.StatefulSet:
		return checkPods(*o.Spec.Replicas, &o.Spec.Template.Spec)
	case *appsv1.DaemonSet:
		return checkPods(1, &o.Spec.Template.Spec)
	case *batchv1.Job:
		if *o.Spec.CompletionMode != batchv1.NonIndexedCompletion {
			return notSimulated("an indexed Job")
		}
		return checkPods(*o.Spec.Parallelism, &o.Spec.Template.Spec)
	}
	return nil
}

// maxReplicas keeps a mistaken count from using up the memory of the test.
const maxReplicas = 1000

func checkPods(replicas int32, spec *corev1.PodSpec) error {
	switch {
	case replicas > maxReplicas:
		return notSimulated(fmt.Sprintf("a workload of more than %d pods", maxReplicas))
	case len(spec.SchedulingGates)+len(spec.ReadinessGates) > 0:
		return notSimulated("a pod with scheduling or readiness gates")
	}
	return nil
}
