// Package kube simulates a Kubernetes 1.34 cluster and its network, in memory.
//
// A [Cluster] is an [net/http.RoundTripper], so the typed clientset, the dynamic
// client and controller-runtime all reach it by their ordinary code, and a fault
// is a wrapper around it. It answers at once and keeps time with package time,
// so it runs in a [testing/synctest] bubble as well as outside one.
//
// # What is simulated
//
// Built-in kinds are stored at their stable versions. They can be listed, watched,
// patched and applied, with dry runs and strict field validation. Custom resources
// from [LoadCRDs] also have defaults, pruning, validation, selectable fields, several
// versions, and the status and scale subresources. The CRDs can be read as objects.
//
// Controllers act within the write that provokes them:
//
//   - Namespaces get a default ServiceAccount, and are emptied once deleted. Owner
//     references, finalizers and quotas on pods work.
//   - Deployments, ReplicaSets, StatefulSets, DaemonSets and Jobs make pods, and
//     roll them out. They and their templates get the real defaults.
//   - A pod starts after a second, once the Secrets, ConfigMaps and claims that it
//     needs are there. The pod of a Job succeeds 3s later, and no pod fails by itself.
//   - A PersistentVolumeClaim is bound to a volume that suits it, or else to a new one.
//   - Services get addresses, Endpoints and EndpointSlices. See [Cluster.Resolve].
//
// # What is refused
//
// These get an error that names them, and are reported to [Options].Unsupported:
//
//   - subresources other than status and scale, such as a pod's log, an eviction or a token
//   - writing a CRD, and a version of a custom resource that needs a conversion webhook
//   - an apply to a scale, or to an Event through events.k8s.io
//   - scheduling and readiness gates, indexed Jobs, and workloads of over 1000 pods
//   - quotas on anything but pods, IPv6 Services, and the rarer field selectors
//   - OpenAPI, APIServices, Bindings, ComponentStatuses and the HorizontalPodAutoscaler of autoscaling/v1
//   - reviews other than SelfSubjectAccessReview, which allows all, and TokenReview, which knows no token
//
// A custom resource that is not among the CRDs is not found, as in a real cluster.
//
// # What is stored and not acted on
//
// Each [Feature] is missing. A write that a CEL rule, an admission webhook or an admission
// policy would have checked is accepted, and its [Change] lists the checks that were skipped.
// Package chaos gives no verdict on a service that relies on one of them.
//
// # What differs without an error
//
// Nothing acts on the other kinds. A ReplicationController makes no pod. RBAC, LimitRanges,
// NetworkPolicies and PodDisruptionBudgets are not enforced, and ClusterRoles are not
// aggregated. No Ingress or load balancer gets an address, no CertificateSigningRequest a
// certificate, and no ResourceClaim a device.
//
// The metadata of an embedded resource is not checked. A built-in kind is checked only as far
// as its controller needs, and for the commonest changes to immutable fields. No warnings are sent.
//
// An object shows managedFields only from its first apply. They are then worked out
// from its earlier writes, so an apply meets the real conflicts, but their entries have
// the time of that apply. A write also owns the fields that the server chose for it,
// such as a cluster IP.
//
// The one Node suits every pod, and does not depend on its object. A pod gets no token
// volume and no default tolerations. A Job replaces a deleted pod at once, and does not
// count it as failed. The controllers record no Events and no ReplicaFailure condition.
// There is no kube-system, no "kubernetes" Service and no kube-root-ca.crt to read. On the
// [Network], a Service sends all its requests to one pod, and ports are ignored.
package kube
