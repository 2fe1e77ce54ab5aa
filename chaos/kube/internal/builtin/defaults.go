// Package builtin has the defaults and the rules of Kubernetes' own kinds. The API
// server's code for them is in k8s.io/kubernetes, which is not meant to be imported.
package builtin

import (
	"cmp"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// These are deprecated, but clusters still keep them and programs still read them.
type (
	Endpoints      = corev1.Endpoints      //nolint:staticcheck // See above.
	EndpointSubset = corev1.EndpointSubset //nolint:staticcheck // See above.
)

// Default fills in what an API server would.
func Default(o runtime.Object) {
	switch o := o.(type) {
	case *corev1.Namespace:
		defaultNamespace(o)
	case *corev1.Pod:
		defaultPod(o)
	case *corev1.PodTemplate:
		defaultPodSpec(&o.Template.Spec)
	case *corev1.Secret:
		defaultSecret(o)
	case *corev1.Service:
		defaultService(&o.Spec)
	case *Endpoints:
		defaultEndpoints(o)
	case *corev1.PersistentVolumeClaim:
		defaultClaim(o)
	case *corev1.PersistentVolume:
		fill(&o.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
		fill(&o.Spec.VolumeMode, new(corev1.PersistentVolumeFilesystem))
		fill(&o.Status.Phase, corev1.VolumeAvailable)
	case *appsv1.ReplicaSet:
		fill(&o.Spec.Replicas, new(int32(1)))
		defaultPodSpec(&o.Spec.Template.Spec)
	case *appsv1.Deployment:
		defaultDeployment(&o.Spec)
	case *appsv1.StatefulSet:
		defaultStatefulSet(&o.Spec)
	case *appsv1.DaemonSet:
		defaultDaemonSet(&o.Spec)
	case *batchv1.Job:
		defaultJob(o)
	case *batchv1.CronJob:
		defaultCronJob(&o.Spec)
	case *rbacv1.RoleBinding:
		defaultBinding(&o.RoleRef, o.Subjects)
	case *rbacv1.ClusterRoleBinding:
		defaultBinding(&o.RoleRef, o.Subjects)
	}
}

// fill sets a field that is zero.
func fill[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

func defaultNamespace(ns *corev1.Namespace) {
	metav1.SetMetaDataLabel(&ns.ObjectMeta, corev1.LabelMetadataName, ns.Name)
	if ns.DeletionTimestamp == nil {
		ns.Spec.Finalizers = []corev1.FinalizerName{corev1.FinalizerKubernetes}
		ns.Status.Phase = corev1.NamespaceActive
	}
}

func defaultSecret(s *corev1.Secret) {
	fill(&s.Type, corev1.SecretTypeOpaque)
	if s.Data == nil {
		s.Data = map[string][]byte{}
	}
	for k, v := range s.StringData {
		s.Data[k] = []byte(v)
	}
	s.StringData = nil
}

func defaultService(s *corev1.ServiceSpec) {
	fill(&s.Type, corev1.ServiceTypeClusterIP)
	fill(&s.SessionAffinity, corev1.ServiceAffinityNone)
	if s.SessionAffinity == corev1.ServiceAffinityNone {
		s.SessionAffinityConfig = nil
	} else {
		fill(&s.SessionAffinityConfig, &corev1.SessionAffinityConfig{})
		fill(&s.SessionAffinityConfig.ClientIP, &corev1.ClientIPConfig{})
		fill(&s.SessionAffinityConfig.ClientIP.TimeoutSeconds, new(corev1.DefaultClientIPServiceAffinitySeconds))
	}
	for i := range s.Ports {
		port := &s.Ports[i]
		fill(&port.Protocol, corev1.ProtocolTCP)
		if port.TargetPort.IntVal == 0 && port.TargetPort.StrVal == "" {
			port.TargetPort = intstr.FromInt32(port.Port)
		}
	}
	if s.Type != corev1.ServiceTypeExternalName {
		fill(&s.InternalTrafficPolicy, new(corev1.ServiceInternalTrafficPolicyCluster))
	}
	if HasNodePorts(s) {
		fill(&s.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
	}
	if s.Type == corev1.ServiceTypeLoadBalancer {
		fill(&s.AllocateLoadBalancerNodePorts, new(true))
	}
}

// HasNodePorts reports whether a Service is of a type that is reached from outside.
func HasNodePorts(s *corev1.ServiceSpec) bool {
	return s.Type == corev1.ServiceTypeNodePort || s.Type == corev1.ServiceTypeLoadBalancer
}

func defaultEndpoints(e *Endpoints) {
	for _, subset := range e.Subsets {
		for i := range subset.Ports {
			fill(&subset.Ports[i].Protocol, corev1.ProtocolTCP)
		}
	}
}

func defaultClaim(c *corev1.PersistentVolumeClaim) {
	fill(&c.Spec.VolumeMode, new(corev1.PersistentVolumeFilesystem))
	fill(&c.Status.Phase, corev1.ClaimPending)
}

func defaultDeployment(d *appsv1.DeploymentSpec) {
	fill(&d.Replicas, new(int32(1)))
	fill(&d.RevisionHistoryLimit, new(int32(10)))
	fill(&d.ProgressDeadlineSeconds, new(int32(600)))
	fill(&d.Strategy.Type, appsv1.RollingUpdateDeploymentStrategyType)
	if s := &d.Strategy; s.Type == appsv1.RollingUpdateDeploymentStrategyType {
		fill(&s.RollingUpdate, &appsv1.RollingUpdateDeployment{})
		fill(&s.RollingUpdate.MaxSurge, new(intstr.FromString("25%")))
		fill(&s.RollingUpdate.MaxUnavailable, new(intstr.FromString("25%")))
	}
	defaultPodSpec(&d.Template.Spec)
}

func defaultStatefulSet(s *appsv1.StatefulSetSpec) {
	fill(&s.Replicas, new(int32(1)))
	fill(&s.RevisionHistoryLimit, new(int32(10)))
	fill(&s.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	if s.UpdateStrategy.Type == "" {
		s.UpdateStrategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
		fill(&s.UpdateStrategy.RollingUpdate, &appsv1.RollingUpdateStatefulSetStrategy{})
	}
	if rolling := s.UpdateStrategy.RollingUpdate; rolling != nil {
		fill(&rolling.Partition, new(int32(0)))
	}
	fill(&s.PersistentVolumeClaimRetentionPolicy, &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	fill(&s.PersistentVolumeClaimRetentionPolicy.WhenDeleted, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	fill(&s.PersistentVolumeClaimRetentionPolicy.WhenScaled, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	for i := range s.VolumeClaimTemplates {
		claim := &s.VolumeClaimTemplates[i]
		claim.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"}
		defaultClaim(claim)
	}
	defaultPodSpec(&s.Template.Spec)
}

func defaultDaemonSet(d *appsv1.DaemonSetSpec) {
	fill(&d.RevisionHistoryLimit, new(int32(10)))
	fill(&d.UpdateStrategy.Type, appsv1.RollingUpdateDaemonSetStrategyType)
	if s := &d.UpdateStrategy; s.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		fill(&s.RollingUpdate, &appsv1.RollingUpdateDaemonSet{})
		fill(&s.RollingUpdate.MaxSurge, new(intstr.FromInt32(0)))
		fill(&s.RollingUpdate.MaxUnavailable, new(intstr.FromInt32(1)))
	}
	defaultPodSpec(&d.Template.Spec)
}

func defaultJob(job *batchv1.Job) {
	s := &job.Spec
	if s.Parallelism == nil {
		fill(&s.Completions, new(int32(1)))
	}
	fill(&s.Parallelism, new(int32(1)))
	fill(&s.BackoffLimit, new(int32(6)))
	fill(&s.CompletionMode, new(batchv1.NonIndexedCompletion))
	fill(&s.Suspend, new(false))
	fill(&s.ManualSelector, new(false))
	if s.PodFailurePolicy != nil {
		fill(&s.PodReplacementPolicy, new(batchv1.Failed))
	}
	fill(&s.PodReplacementPolicy, new(batchv1.TerminatingOrFailed))
	if len(job.Labels) == 0 {
		job.Labels = maps.Clone(s.Template.Labels)
	}
	defaultPodSpec(&s.Template.Spec)
}

// SelectOwnPods gives a new Job a selector that matches no other's pods, unless it chooses its own.
func SelectOwnPods(job *batchv1.Job) {
	if ptr.Deref(job.Spec.ManualSelector, false) {
		return
	}
	generated := labels.Set{
		batchv1.JobNameLabel: job.Name, "job-name": job.Name,
		batchv1.ControllerUidLabel: string(job.UID), "controller-uid": string(job.UID),
	}
	job.Spec.Template.Labels = labels.Merge(generated, job.Spec.Template.Labels)
	fill(&job.Spec.Selector, &metav1.LabelSelector{})
	job.Spec.Selector.MatchLabels = labels.Merge(labels.Set{batchv1.ControllerUidLabel: string(job.UID)}, job.Spec.Selector.MatchLabels)
}

func defaultCronJob(c *batchv1.CronJobSpec) {
	fill(&c.ConcurrencyPolicy, batchv1.AllowConcurrent)
	fill(&c.Suspend, new(false))
	fill(&c.SuccessfulJobsHistoryLimit, new(int32(3)))
	fill(&c.FailedJobsHistoryLimit, new(int32(1)))
	defaultPodSpec(&c.JobTemplate.Spec.Template.Spec)
}

func defaultBinding(role *rbacv1.RoleRef, subjects []rbacv1.Subject) {
	fill(&role.APIGroup, rbacv1.GroupName)
	for i, s := range subjects {
		if s.Kind != rbacv1.ServiceAccountKind {
			fill(&subjects[i].APIGroup, rbacv1.GroupName)
		}
	}
}
