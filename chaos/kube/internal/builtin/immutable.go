package builtin

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// ValidateUpdate checks that o has kept the fields of before that cannot change.
func ValidateUpdate(o, before runtime.Object) field.ErrorList {
	var errs field.ErrorList
	keep := func(path string, now, was any) {
		if !equality.Semantic.DeepEqual(now, was) {
			errs = append(errs, field.Forbidden(field.NewPath(path), "field is immutable"))
		}
	}
	switch o := o.(type) {
	case *corev1.Pod:
		if !equality.Semantic.DeepEqual(fixedInPod(o), fixedInPod(before.(*corev1.Pod))) {
			errs = append(errs, field.Forbidden(specPath, "pod updates may not change fields other than images, "+
				"activeDeadlineSeconds, tolerations and terminationGracePeriodSeconds"))
		}
	case *corev1.ConfigMap:
		if was := before.(*corev1.ConfigMap); ptr.Deref(was.Immutable, false) {
			keep("immutable", o.Immutable, was.Immutable)
			keep("data", o.Data, was.Data)
			keep("binaryData", o.BinaryData, was.BinaryData)
		}
	case *corev1.Secret:
		was := before.(*corev1.Secret)
		keep("type", o.Type, was.Type)
		if ptr.Deref(was.Immutable, false) {
			keep("immutable", o.Immutable, was.Immutable)
			keep("data", o.Data, was.Data)
		}
	case *corev1.Service:
		if was := before.(*corev1.Service); was.Spec.ClusterIP != "" && o.Spec.ClusterIP != "" {
			keep("spec.clusterIP", o.Spec.ClusterIP, was.Spec.ClusterIP)
		}
	case *corev1.PersistentVolumeClaim:
		was := before.(*corev1.PersistentVolumeClaim)
		keep("spec.accessModes", o.Spec.AccessModes, was.Spec.AccessModes)
		if was.Spec.StorageClassName != nil {
			keep("spec.storageClassName", o.Spec.StorageClassName, was.Spec.StorageClassName)
		}
		if was.Spec.VolumeName != "" {
			keep("spec.volumeName", o.Spec.VolumeName, was.Spec.VolumeName)
		}
	case *appsv1.ReplicaSet:
		keep("spec.selector", o.Spec.Selector, before.(*appsv1.ReplicaSet).Spec.Selector)
	case *appsv1.Deployment:
		keep("spec.selector", o.Spec.Selector, before.(*appsv1.Deployment).Spec.Selector)
	case *appsv1.DaemonSet:
		keep("spec.selector", o.Spec.Selector, before.(*appsv1.DaemonSet).Spec.Selector)
	case *appsv1.StatefulSet:
		was := before.(*appsv1.StatefulSet)
		keep("spec.selector", o.Spec.Selector, was.Spec.Selector)
		keep("spec.serviceName", o.Spec.ServiceName, was.Spec.ServiceName)
		keep("spec.podManagementPolicy", o.Spec.PodManagementPolicy, was.Spec.PodManagementPolicy)
		keep("spec.volumeClaimTemplates", o.Spec.VolumeClaimTemplates, was.Spec.VolumeClaimTemplates)
	case *batchv1.Job:
		was := before.(*batchv1.Job)
		keep("spec.selector", o.Spec.Selector, was.Spec.Selector)
		keep("spec.completions", o.Spec.Completions, was.Spec.Completions)
		keep("spec.completionMode", o.Spec.CompletionMode, was.Spec.CompletionMode)
		if *was.Spec.Suspend && was.Status.StartTime == nil {
			keep("spec.template", withoutPlacement(o.Spec.Template.Spec), withoutPlacement(was.Spec.Template.Spec))
		} else {
			keep("spec.template", o.Spec.Template, was.Spec.Template)
		}
	case *rbacv1.RoleBinding:
		keep("roleRef", o.RoleRef, before.(*rbacv1.RoleBinding).RoleRef)
	case *rbacv1.ClusterRoleBinding:
		keep("roleRef", o.RoleRef, before.(*rbacv1.ClusterRoleBinding).RoleRef)
	}
	return errs
}

func fixedInPod(pod *corev1.Pod) *corev1.PodSpec {
	spec := pod.Spec.DeepCopy()
	spec.ActiveDeadlineSeconds, spec.Tolerations, spec.TerminationGracePeriodSeconds = nil, nil, nil
	for _, c := range Containers(spec) {
		c.Image = ""
	}
	return spec
}

// withoutPlacement leaves out what a queue may change before it lets a Job start.
func withoutPlacement(spec corev1.PodSpec) corev1.PodSpec {
	spec.NodeSelector, spec.Affinity, spec.Tolerations = nil, nil, nil
	return spec
}
