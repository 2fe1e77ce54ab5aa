package kube

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// An object has its Go type if it is built in, and is unstructured if it is custom.
type object interface {
	metav1.Object
	runtime.Object
}

func clone[T object](o T) T { return o.DeepCopyObject().(T) }

// A resource is a kind of object that the cluster serves.
type resource struct {
	schema.GroupVersionKind
	plural string
	traits
}

type traits uint8

const (
	clusterScoped traits = 1 << iota
	hasStatus            // as a subresource
	hasGeneration
	custom

	workload = hasStatus | hasGeneration
)

func (t traits) is(u traits) bool { return t&u != 0 }

// The resources that have controllers.
var (
	namespaces  = builtIn("v1", "Namespace", clusterScoped|hasStatus)
	pods        = builtIn("v1", "Pod", workload)
	quotas      = builtIn("v1", "ResourceQuota", hasStatus)
	deployments = builtIn("apps/v1", "Deployment", workload)
	replicaSets = builtIn("apps/v1", "ReplicaSet", workload)
)

var builtIns = []*resource{
	namespaces, pods, quotas, deployments, replicaSets,
	builtIn("v1", "ConfigMap", 0),
	builtIn("v1", "Endpoints", 0),
	builtIn("v1", "Event", 0),
	builtIn("v1", "LimitRange", 0),
	builtIn("v1", "Node", clusterScoped|hasStatus),
	builtIn("v1", "PersistentVolume", clusterScoped|hasStatus),
	builtIn("v1", "PersistentVolumeClaim", hasStatus),
	builtIn("v1", "Secret", 0),
	builtIn("v1", "Service", hasStatus),
	builtIn("v1", "ServiceAccount", 0),
	builtIn("apps/v1", "ControllerRevision", 0),
	builtIn("apps/v1", "DaemonSet", workload),
	builtIn("apps/v1", "StatefulSet", workload),
	builtIn("autoscaling/v2", "HorizontalPodAutoscaler", hasStatus),
	builtIn("batch/v1", "CronJob", workload),
	builtIn("batch/v1", "Job", workload),
	builtIn("coordination.k8s.io/v1", "Lease", 0),
	builtIn("discovery.k8s.io/v1", "EndpointSlice", 0),
	builtIn("events.k8s.io/v1", "Event", 0),
	builtIn("networking.k8s.io/v1", "Ingress", workload),
	builtIn("networking.k8s.io/v1", "IngressClass", clusterScoped|hasGeneration),
	builtIn("networking.k8s.io/v1", "NetworkPolicy", hasGeneration),
	builtIn("policy/v1", "PodDisruptionBudget", workload),
	builtIn("rbac.authorization.k8s.io/v1", "ClusterRole", clusterScoped),
	builtIn("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", clusterScoped),
	builtIn("rbac.authorization.k8s.io/v1", "Role", 0),
	builtIn("rbac.authorization.k8s.io/v1", "RoleBinding", 0),
	builtIn("scheduling.k8s.io/v1", "PriorityClass", clusterScoped),
	builtIn("storage.k8s.io/v1", "StorageClass", clusterScoped),
}

func builtIn(apiVersion, kind string, t traits) *resource {
	return newResource(schema.FromAPIVersionAndKind(apiVersion, kind), "", t)
}

func newResource(kind schema.GroupVersionKind, plural string, t traits) *resource {
	if plural == "" {
		guess, _ := meta.UnsafeGuessKindToResource(kind)
		plural = guess.Resource
	}
	return &resource{kind, plural, t}
}

// withCRDs returns all the resources of a cluster that has these CRDs.
func withCRDs(crds []CRD) ([]*resource, error) {
	all := slices.Clone(builtIns)
	for _, crd := range crds {
		if crd.Group == "" || crd.Version == "" || crd.Kind == "" {
			return all, fmt.Errorf("kube: the CRD %+v needs a Group, a Version and a Kind", crd)
		}
		r := newResource(schema.GroupVersionKind{Group: crd.Group, Version: crd.Version, Kind: crd.Kind}, crd.Plural, custom|workload)
		if crd.ClusterScoped {
			r.traits |= clusterScoped
		}
		if slices.ContainsFunc(all, func(s *resource) bool { return s.name() == r.name() }) {
			return all, fmt.Errorf("kube: %s is defined twice, and only one version of a resource can be served", r.name())
		}
		all = append(all, r)
	}
	return all, nil
}

func (r *resource) name() schema.GroupResource {
	return schema.GroupResource{Group: r.Group, Resource: r.plural}
}

func (r *resource) empty() object {
	if r.is(custom) {
		return &unstructured.Unstructured{}
	}
	o, err := scheme.Scheme.New(r.GroupVersionKind)
	must(err)
	return o.(object)
}

// copyPart gives dst the "Spec" or "Status" of src, which they then share.
func copyPart(dst, src object, part string) {
	u, ok := dst.(*unstructured.Unstructured)
	if !ok {
		partOf(dst, part).Set(partOf(src, part))
		return
	}
	part = strings.ToLower(part)
	delete(u.Object, part)
	if v, ok := src.(*unstructured.Unstructured).Object[part]; ok {
		u.Object[part] = v
	}
}

func partOf(typed object, part string) reflect.Value {
	return reflect.ValueOf(typed).Elem().FieldByName(part)
}
