package kube

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var (
	metadataPath = field.NewPath("metadata")
	specPath     = field.NewPath("spec")
)

// admit gives o its defaults, and checks it. Before is nil for a new object.
func (c *Cluster) admit(res *resource, o, before object) error {
	res.setDefaults(o)
	if err := validate(res, o, before); err != nil {
		return err
	}
	if res == pods && before == nil {
		return c.admitToQuota(o)
	}
	return nil
}

// setDefaults fills in the fields that the controllers read.
func (r *resource) setDefaults(o object) {
	switch o := o.(type) {
	case *unstructured.Unstructured:
		r.schema.Default(o)
	case *appsv1.StatefulSet:
		o.Spec.Replicas = cmp.Or(o.Spec.Replicas, new(int32(1)))
	case *corev1.Namespace:
		metav1.SetMetaDataLabel(&o.ObjectMeta, corev1.LabelMetadataName, o.Name)
		if o.DeletionTimestamp == nil {
			o.Spec.Finalizers = []corev1.FinalizerName{corev1.FinalizerKubernetes}
			o.Status.Phase = corev1.NamespaceActive
		}
	case *corev1.Pod:
		o.Spec.TerminationGracePeriodSeconds = cmp.Or(o.Spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
		o.Status.Phase = cmp.Or(o.Status.Phase, corev1.PodPending)
	case *corev1.Secret:
		o.Type = cmp.Or(o.Type, corev1.SecretTypeOpaque)
		if o.Data == nil {
			o.Data = map[string][]byte{}
		}
		for k, v := range o.StringData {
			o.Data[k] = []byte(v)
		}
		o.StringData = nil
	case *appsv1.ReplicaSet:
		o.Spec.Replicas = cmp.Or(o.Spec.Replicas, new(int32(1)))
	case *appsv1.Deployment:
		o.Spec.Replicas = cmp.Or(o.Spec.Replicas, new(int32(1)))
		s := &o.Spec.Strategy
		if s.Type = cmp.Or(s.Type, appsv1.RollingUpdateDeploymentStrategyType); s.Type == appsv1.RollingUpdateDeploymentStrategyType {
			s.RollingUpdate = cmp.Or(s.RollingUpdate, &appsv1.RollingUpdateDeployment{})
			s.RollingUpdate.MaxSurge = cmp.Or(s.RollingUpdate.MaxSurge, new(intstr.FromString("25%")))
			s.RollingUpdate.MaxUnavailable = cmp.Or(s.RollingUpdate.MaxUnavailable, new(intstr.FromString("25%")))
		}
	}
}

// validate checks an object's metadata, and what the controllers rely on. Before
// is nil for a new object.
func validate(res *resource, o, before object) error {
	errs := validation.ValidateObjectMetaAccessor(o, !res.is(clusterScoped), nameRule(res), metadataPath)
	if before != nil {
		errs = append(errs, validation.ValidateObjectMetaAccessorUpdate(o, before, metadataPath)...)
		errs = append(errs, validation.ValidateImmutableField(selectorOf(o), selectorOf(before), specPath.Child("selector"))...)
	}
	switch o := o.(type) {
	case *unstructured.Unstructured:
		errs = append(errs, res.schema.Validate(o)...)
	case *corev1.Pod:
		errs = append(errs, validatePod(&o.Spec, specPath)...)
	case *appsv1.ReplicaSet:
		errs = append(errs, validateReplicas(*o.Spec.Replicas, o.Spec.Selector, &o.Spec.Template)...)
	case *appsv1.Deployment:
		errs = append(errs, validateReplicas(*o.Spec.Replicas, o.Spec.Selector, &o.Spec.Template)...)
		if _, _, err := rolloutLimits(o); err != nil {
			errs = append(errs, field.Invalid(specPath.Child("strategy"), o.Spec.Strategy, err.Error()))
		}
		if o.Spec.Paused || o.Spec.MinReadySeconds != 0 {
			return notSimulated("a Deployment that is paused or has minReadySeconds")
		}
	case *corev1.ResourceQuota:
		if err := checkQuota(o); err != nil {
			return err
		}
	}
	if len(errs) > 0 {
		return apierrors.NewInvalid(res.GroupKind(), o.GetName(), errs)
	}
	return nil
}

func nameRule(res *resource) validation.ValidateNameFunc {
	switch {
	case res == namespaces, res.Group == "" && res.Kind == "Service":
		return validation.NameIsDNSLabel
	case res.Group == rbacv1.GroupName, res.Group == "" && res.Kind == "Event":
		return func(string, bool) []string { return nil } // such as "system:reader"
	}
	return validation.NameIsDNSSubdomain
}

func selectorOf(o object) *metav1.LabelSelector {
	switch o := o.(type) {
	case *appsv1.ReplicaSet:
		return o.Spec.Selector
	case *appsv1.StatefulSet:
		return o.Spec.Selector
	case *appsv1.Deployment:
		return o.Spec.Selector
	}
	return nil
}

func validatePod(spec *corev1.PodSpec, path *field.Path) (errs field.ErrorList) {
	if len(spec.SchedulingGates)+len(spec.ReadinessGates) > 0 {
		errs = append(errs, field.Forbidden(path, "scheduling and readiness gates are not supported by the simulated cluster"))
	}
	path = path.Child("containers")
	if len(spec.Containers) == 0 {
		errs = append(errs, field.Required(path, ""))
	}
	for i, container := range spec.Containers {
		if container.Name == "" {
			errs = append(errs, field.Required(path.Index(i).Child("name"), ""))
		}
		if container.Image == "" {
			errs = append(errs, field.Required(path.Index(i).Child("image"), ""))
		}
	}
	return errs
}

// maxReplicas keeps a mistaken count from using up the memory of the test.
const maxReplicas = 1000

func validateReplicas(replicas int32, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) field.ErrorList {
	errs := validatePod(&template.Spec, specPath.Child("template", "spec"))
	errs = append(errs, metavalidation.ValidateLabels(template.Labels, specPath.Child("template", "metadata", "labels"))...)
	errs = append(errs, validation.ValidateAnnotations(template.Annotations, specPath.Child("template", "metadata", "annotations"))...)
	if replicas < 0 || replicas > maxReplicas {
		errs = append(errs, field.Invalid(specPath.Child("replicas"), replicas, "must be from 0 to 1000 in the simulated cluster"))
	}
	switch s, err := metav1.LabelSelectorAsSelector(selector); {
	case err != nil:
		errs = append(errs, field.Invalid(specPath.Child("selector"), selector, err.Error()))
	case selector == nil || s.Empty():
		errs = append(errs, field.Required(specPath.Child("selector"), ""))
	case !s.Matches(labels.Set(template.Labels)):
		errs = append(errs, field.Invalid(specPath.Child("template", "metadata", "labels"), template.Labels, "must match the selector"))
	}
	return errs
}
