package kube

import "k8s.io/apimachinery/pkg/runtime/schema"

// The resources that the cluster itself reads or writes.
var (
	namespaces          = builtIn("v1", "Namespace", clusterScoped|hasStatus)
	nodes               = builtIn("v1", "Node", clusterScoped|hasStatus)
	pods                = builtIn("v1", "Pod", workload)
	quotas              = builtIn("v1", "ResourceQuota", hasStatus)
	configMaps          = builtIn("v1", "ConfigMap", 0)
	secrets             = builtIn("v1", "Secret", 0)
	serviceAccounts     = builtIn("v1", "ServiceAccount", 0)
	services            = builtIn("v1", "Service", hasStatus|createdByUpdate)
	endpoints           = builtIn("v1", "Endpoints", createdByUpdate)
	events              = builtIn("v1", "Event", createdByUpdate)
	volumes             = builtIn("v1", "PersistentVolume", clusterScoped|hasStatus)
	claims              = builtIn("v1", "PersistentVolumeClaim", hasStatus)
	deployments         = builtIn("apps/v1", "Deployment", workload|hasScale)
	replicaSets         = builtIn("apps/v1", "ReplicaSet", workload|hasScale)
	statefulSets        = builtIn("apps/v1", "StatefulSet", workload|hasScale)
	daemonSets          = builtIn("apps/v1", "DaemonSet", workload)
	controllerRevisions = builtIn("apps/v1", "ControllerRevision", 0)
	jobs                = builtIn("batch/v1", "Job", workload)
	endpointSlices      = builtIn("discovery.k8s.io/v1", "EndpointSlice", hasGeneration)
	admissionPolicies   = builtIn("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", clusterScoped|workload|needsVersion)
	definitions         = builtIn("apiextensions.k8s.io/v1", "CustomResourceDefinition", clusterScoped|hasStatus)
)

// builtIns are the resources that Kubernetes 1.34 serves by default.
var builtIns = []*resource{
	namespaces, nodes, pods, quotas, configMaps, secrets, serviceAccounts, services, endpoints, events, volumes, claims,
	deployments, replicaSets, statefulSets, daemonSets, controllerRevisions, jobs, endpointSlices, definitions,
	builtIn("v1", "Binding", lacking),
	builtIn("v1", "ComponentStatus", clusterScoped|lacking),
	builtIn("v1", "LimitRange", createdByUpdate),
	builtIn("v1", "PodTemplate", hasGeneration),
	builtIn("v1", "ReplicationController", workload),
	builtIn("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", clusterScoped|hasGeneration|needsVersion),
	admissionPolicies,
	builtIn("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", clusterScoped|hasGeneration|needsVersion),
	builtIn("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", clusterScoped|hasGeneration|needsVersion),
	builtIn("apiregistration.k8s.io/v1", "APIService", clusterScoped|lacking),
	builtIn("authentication.k8s.io/v1", "SelfSubjectReview", clusterScoped|review|lacking),
	builtIn("authentication.k8s.io/v1", "TokenReview", clusterScoped|review),
	builtIn("authorization.k8s.io/v1", "LocalSubjectAccessReview", review|lacking),
	builtIn("authorization.k8s.io/v1", "SelfSubjectAccessReview", clusterScoped|review),
	builtIn("authorization.k8s.io/v1", "SelfSubjectRulesReview", clusterScoped|review|lacking),
	builtIn("authorization.k8s.io/v1", "SubjectAccessReview", clusterScoped|review|lacking),
	builtIn("autoscaling/v2", "HorizontalPodAutoscaler", hasStatus),
	builtIn("autoscaling/v1", "HorizontalPodAutoscaler", lacking),
	builtIn("batch/v1", "CronJob", workload),
	builtIn("certificates.k8s.io/v1", "CertificateSigningRequest", clusterScoped|hasStatus),
	builtIn("coordination.k8s.io/v1", "Lease", needsVersion|createdByUpdate),
	builtIn("events.k8s.io/v1", "Event", createdByUpdate).storedAs(events),
	builtIn("flowcontrol.apiserver.k8s.io/v1", "FlowSchema", clusterScoped|workload),
	builtIn("flowcontrol.apiserver.k8s.io/v1", "PriorityLevelConfiguration", clusterScoped|workload),
	builtIn("networking.k8s.io/v1", "IPAddress", clusterScoped),
	builtIn("networking.k8s.io/v1", "Ingress", workload),
	builtIn("networking.k8s.io/v1", "IngressClass", clusterScoped|hasGeneration),
	builtIn("networking.k8s.io/v1", "NetworkPolicy", hasGeneration),
	builtIn("networking.k8s.io/v1", "ServiceCIDR", clusterScoped|hasStatus),
	builtIn("node.k8s.io/v1", "RuntimeClass", clusterScoped|needsVersion|createdByUpdate),
	builtIn("policy/v1", "PodDisruptionBudget", workload|needsVersion),
	builtIn("rbac.authorization.k8s.io/v1", "ClusterRole", clusterScoped|createdByUpdate),
	builtIn("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", clusterScoped|createdByUpdate),
	builtIn("rbac.authorization.k8s.io/v1", "Role", createdByUpdate),
	builtIn("rbac.authorization.k8s.io/v1", "RoleBinding", createdByUpdate),
	builtIn("resource.k8s.io/v1", "DeviceClass", clusterScoped|hasGeneration),
	builtIn("resource.k8s.io/v1", "ResourceClaim", hasStatus),
	builtIn("resource.k8s.io/v1", "ResourceClaimTemplate", 0),
	builtIn("resource.k8s.io/v1", "ResourceSlice", clusterScoped|hasGeneration),
	builtIn("scheduling.k8s.io/v1", "PriorityClass", clusterScoped),
	builtIn("storage.k8s.io/v1", "CSIDriver", clusterScoped|needsVersion),
	builtIn("storage.k8s.io/v1", "CSINode", clusterScoped|needsVersion),
	builtIn("storage.k8s.io/v1", "CSIStorageCapacity", needsVersion),
	builtIn("storage.k8s.io/v1", "StorageClass", clusterScoped),
	builtIn("storage.k8s.io/v1", "VolumeAttachment", clusterScoped|hasStatus|needsVersion),
	builtIn("storage.k8s.io/v1", "VolumeAttributesClass", clusterScoped),
}

func builtIn(apiVersion, kind string, t traits) *resource {
	return newResource(schema.FromAPIVersionAndKind(apiVersion, kind), "", t)
}

func (r *resource) storedAs(other *resource) *resource {
	r.stored = other
	return r
}
