package builtin

import (
	"errors"
	"maps"
	"net/netip"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var (
	specPath     = field.NewPath("spec")
	templatePath = specPath.Child("template")
)

// Validate checks an object that has its defaults, apart from its metadata. It has
// the rules that the simulated controllers rely on, and a few that are often broken.
func Validate(o runtime.Object) field.ErrorList {
	switch o := o.(type) {
	case *corev1.Pod:
		return validatePod(&o.Spec, specPath)
	case *corev1.ConfigMap:
		return slices.Concat(validateKeys(o.Data, "data"), validateKeys(o.BinaryData, "binaryData"))
	case *corev1.Secret:
		return validateKeys(o.Data, "data")
	case *corev1.Service:
		return validateService(&o.Spec)
	case *corev1.PersistentVolumeClaim:
		return validateClaim(&o.Spec)
	case *appsv1.ReplicaSet:
		return validateReplicas(*o.Spec.Replicas, o.Spec.Selector, &o.Spec.Template)
	case *appsv1.Deployment:
		return slices.Concat(validateReplicas(*o.Spec.Replicas, o.Spec.Selector, &o.Spec.Template), validateStrategy(o))
	case *appsv1.StatefulSet:
		return validateReplicas(*o.Spec.Replicas, o.Spec.Selector, &o.Spec.Template)
	case *appsv1.DaemonSet:
		return validateTemplate(o.Spec.Selector, &o.Spec.Template, corev1.RestartPolicyAlways)
	case *batchv1.Job:
		return slices.Concat(
			validation.ValidateNonnegativeField(int64(*o.Spec.Parallelism), specPath.Child("parallelism")),
			validation.ValidateNonnegativeField(int64(ptr.Deref(o.Spec.Completions, 0)), specPath.Child("completions")),
			validateTemplate(o.Spec.Selector, &o.Spec.Template, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever),
		)
	}
	return nil
}

func validateKeys[V string | []byte](data map[string]V, name string) (errs field.ErrorList) {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		for _, problem := range utilvalidation.IsConfigMapKey(key) {
			errs = append(errs, field.Invalid(field.NewPath(name).Key(key), key, problem))
		}
	}
	return errs
}

func validateService(s *corev1.ServiceSpec) (errs field.ErrorList) {
	headless := s.ClusterIP == corev1.ClusterIPNone
	if _, err := netip.ParseAddr(s.ClusterIP); err != nil && !headless && s.ClusterIP != "" {
		errs = append(errs, field.Invalid(specPath.Child("clusterIP"), s.ClusterIP, "must be empty, None or an IP address"))
	}
	if len(s.Ports) == 0 && !headless && s.Type != corev1.ServiceTypeExternalName {
		errs = append(errs, field.Required(specPath.Child("ports"), ""))
	}
	for i, port := range s.Ports {
		path := specPath.Child("ports").Index(i)
		if port.Name == "" && len(s.Ports) > 1 {
			errs = append(errs, field.Required(path.Child("name"), ""))
		}
		for _, problem := range utilvalidation.IsValidPortNum(int(port.Port)) {
			errs = append(errs, field.Invalid(path.Child("port"), port.Port, problem))
		}
	}
	return errs
}

func validateClaim(c *corev1.PersistentVolumeClaimSpec) (errs field.ErrorList) {
	if len(c.AccessModes) == 0 {
		errs = append(errs, field.Required(specPath.Child("accessModes"), "at least 1 access mode is required"))
	}
	if c.Resources.Requests.Storage().Sign() <= 0 {
		errs = append(errs, field.Required(specPath.Child("resources").Key("storage"), "must be greater than zero"))
	}
	return errs
}

func validatePod(spec *corev1.PodSpec, path *field.Path) (errs field.ErrorList) {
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

func validateReplicas(replicas int32, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) field.ErrorList {
	return slices.Concat(
		validation.ValidateNonnegativeField(int64(replicas), specPath.Child("replicas")),
		validateTemplate(selector, template, corev1.RestartPolicyAlways),
	)
}

func validateTemplate(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, restarts ...corev1.RestartPolicy) field.ErrorList {
	errs := slices.Concat(
		validatePod(&template.Spec, templatePath.Child("spec")),
		metavalidation.ValidateLabels(template.Labels, templatePath.Child("metadata", "labels")),
		validation.ValidateAnnotations(template.Annotations, templatePath.Child("metadata", "annotations")),
	)
	if policy := template.Spec.RestartPolicy; !slices.Contains(restarts, policy) {
		errs = append(errs, field.NotSupported(templatePath.Child("spec", "restartPolicy"), policy, restarts))
	}
	switch s, err := metav1.LabelSelectorAsSelector(selector); {
	case err != nil:
		errs = append(errs, field.Invalid(specPath.Child("selector"), selector, err.Error()))
	case selector == nil || s.Empty():
		errs = append(errs, field.Required(specPath.Child("selector"), ""))
	case !s.Matches(labels.Set(template.Labels)):
		errs = append(errs, field.Invalid(templatePath.Child("metadata", "labels"), template.Labels, "must match the selector"))
	}
	return errs
}

func validateStrategy(d *appsv1.Deployment) field.ErrorList {
	if _, _, err := RolloutLimits(d); err != nil {
		return field.ErrorList{field.Invalid(specPath.Child("strategy"), d.Spec.Strategy, err.Error())}
	}
	return nil
}

// RolloutLimits returns how far a rolling update may go above and below the replicas.
func RolloutLimits(d *appsv1.Deployment) (surge, unavailable int32, err error) {
	limits, want := d.Spec.Strategy.RollingUpdate, int(*d.Spec.Replicas)
	switch recreate := d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType; {
	case recreate && limits != nil:
		return 0, 0, errors.New("rollingUpdate may not be specified when the type is Recreate")
	case recreate:
		return 0, 0, nil
	case d.Spec.Strategy.Type != appsv1.RollingUpdateDeploymentStrategyType:
		return 0, 0, errors.New("the type must be RollingUpdate or Recreate")
	}
	above, errAbove := intstr.GetScaledValueFromIntOrPercent(limits.MaxSurge, want, true)
	below, errBelow := intstr.GetScaledValueFromIntOrPercent(limits.MaxUnavailable, want, false)
	if above == 0 && below == 0 {
		below = 1
	}
	return int32(above), int32(below), errors.Join(errAbove, errBelow)
}
