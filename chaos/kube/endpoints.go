package kube

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/shakedown/shakedown/chaos/kube/internal/builtin"
)

// The labels that tell the cluster's Endpoints and EndpointSlices from a user's.
const (
	endpointsManagedBy = "endpoints.kubernetes.io/managed-by"
	endpointsManager   = "endpoint-controller"
	slicesManager      = "endpointslice-controller.k8s.io"
)

// A podGroup is the pods of a Service that have the same numbers for its ports.
type podGroup struct {
	ports []corev1.EndpointPort
	pods  []*corev1.Pod
}

func (c *Cluster) syncService(e *entry) {
	svc := e.object.(*corev1.Service)
	if len(svc.Spec.Selector) == 0 || svc.Spec.Type == corev1.ServiceTypeExternalName {
		return
	}
	inherited := labels.Merge(svc.Labels, nil)
	if svc.Spec.ClusterIP == corev1.ClusterIPNone {
		inherited[corev1.IsHeadlessService] = ""
	}
	groups := c.podsOf(svc)
	c.writeEndpoints(svc, groups, inherited)
	c.writeSlices(e, groups, inherited)
}

func (c *Cluster) podsOf(svc *corev1.Service) (groups []podGroup) {
	selector := labels.ValidatedSetSelector(svc.Spec.Selector)
	for _, e := range c.all(pods, svc.Namespace) {
		pod := e.object.(*corev1.Pod)
		if pod.Status.PodIP == "" || finished(pod) || !selector.Matches(labels.Set(pod.Labels)) {
			continue
		}
		ports := portsOf(svc, pod)
		switch i := slices.IndexFunc(groups, func(g podGroup) bool { return reflect.DeepEqual(g.ports, ports) }); {
		case len(ports) == 0 && len(svc.Spec.Ports) > 0:
		case i < 0:
			groups = append(groups, podGroup{ports, []*corev1.Pod{pod}})
		default:
			groups[i].pods = append(groups[i].pods, pod)
		}
	}
	return groups
}

// portsOf leaves out the ports whose target is a name that the pod does not have.
func portsOf(svc *corev1.Service, pod *corev1.Pod) (ports []corev1.EndpointPort) {
	for _, p := range svc.Spec.Ports {
		if number := cmp.Or(p.TargetPort.IntVal, namedPort(pod, p.TargetPort.StrVal)); number != 0 {
			ports = append(ports, corev1.EndpointPort{Name: p.Name, Port: number, Protocol: p.Protocol, AppProtocol: p.AppProtocol})
		}
	}
	return ports
}

func namedPort(pod *corev1.Pod, name string) int32 {
	for _, container := range builtin.Containers(&pod.Spec) {
		for _, port := range container.Ports {
			if port.Name == name {
				return port.ContainerPort
			}
		}
	}
	return 0
}

func addressOf(svc *corev1.Service, pod *corev1.Pod) corev1.EndpointAddress {
	address := corev1.EndpointAddress{
		IP: pod.Status.PodIP, NodeName: &pod.Spec.NodeName,
		TargetRef: &corev1.ObjectReference{Kind: pods.Kind, Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
	}
	if pod.Spec.Subdomain == svc.Name {
		address.Hostname = pod.Spec.Hostname
	}
	return address
}

func takesTraffic(svc *corev1.Service, pod *corev1.Pod) bool {
	return svc.Spec.PublishNotReadyAddresses || ready(pod) && pod.DeletionTimestamp == nil
}

func (c *Cluster) writeEndpoints(svc *corev1.Service, groups []podGroup, inherited labels.Set) {
	want := &builtin.Endpoints{ObjectMeta: metav1.ObjectMeta{
		Namespace: svc.Namespace, Name: svc.Name, Labels: labels.Merge(inherited, labels.Set{endpointsManagedBy: endpointsManager}),
	}}
	for _, g := range groups {
		subset := builtin.EndpointSubset{Ports: g.ports}
		for _, pod := range g.pods {
			if takesTraffic(svc, pod) {
				subset.Addresses = append(subset.Addresses, addressOf(svc, pod))
			} else if pod.DeletionTimestamp == nil {
				subset.NotReadyAddresses = append(subset.NotReadyAddresses, addressOf(svc, pod))
			}
		}
		if len(subset.Addresses)+len(subset.NotReadyAddresses) > 0 {
			want.Subsets = append(want.Subsets, subset)
		}
	}
	e := c.objects[key{endpoints, svc.Namespace, svc.Name}]
	if e == nil {
		c.tryCreate(endpoints, want)
		return
	}
	if have := e.object.(*builtin.Endpoints); !maps.Equal(have.Labels, want.Labels) || !reflect.DeepEqual(have.Subsets, want.Subsets) {
		edit(c, e, func(o *builtin.Endpoints) { o.Labels, o.Subsets = want.Labels, want.Subsets })
	}
}

// dropEndpoints deletes Endpoints that have outlived their Service, which does not own them.
func (c *Cluster) dropEndpoints(e *entry) {
	if e.GetLabels()[endpointsManagedBy] == endpointsManager && c.objects[key{services, e.namespace, e.name}] == nil {
		c.delete(e, metav1.DeleteOptions{})
	}
}

func (c *Cluster) writeSlices(service *entry, groups []podGroup, inherited labels.Set) {
	if service.GetDeletionTimestamp() != nil {
		return // Its deletion may be waiting for them to go.
	}
	if len(groups) == 0 {
		groups = []podGroup{{}} // An empty slice says that the Service has been seen.
	}
	existing := slices.DeleteFunc(c.all(endpointSlices, service.namespace), func(e *entry) bool {
		return !metav1.IsControlledBy(e.object, service.object) || e.GetLabels()[discoveryv1.LabelManagedBy] != slicesManager
	})
	for i, g := range groups {
		want := newSlice(service, g, inherited)
		if i >= len(existing) {
			c.tryCreate(endpointSlices, want)
			continue
		}
		have := existing[i].object.(*discoveryv1.EndpointSlice)
		if !maps.Equal(have.Labels, want.Labels) || !reflect.DeepEqual(have.Ports, want.Ports) || !reflect.DeepEqual(have.Endpoints, want.Endpoints) {
			edit(c, existing[i], func(s *discoveryv1.EndpointSlice) {
				s.Labels, s.Ports, s.Endpoints = want.Labels, want.Ports, want.Endpoints
				s.Generation++
			})
		}
	}
	for _, spare := range existing[min(len(groups), len(existing)):] {
		c.delete(spare, metav1.DeleteOptions{})
	}
}

func newSlice(service *entry, g podGroup, inherited labels.Set) *discoveryv1.EndpointSlice {
	svc := service.object.(*corev1.Service)
	s := &discoveryv1.EndpointSlice{AddressType: discoveryv1.AddressTypeIPv4, ObjectMeta: metav1.ObjectMeta{
		Namespace: svc.Namespace, GenerateName: svc.Name + "-", OwnerReferences: controlledBy(service),
		Labels: labels.Merge(inherited, labels.Set{discoveryv1.LabelServiceName: svc.Name, discoveryv1.LabelManagedBy: slicesManager}),
	}}
	for _, p := range g.ports {
		s.Ports = append(s.Ports, discoveryv1.EndpointPort{Name: &p.Name, Port: &p.Port, Protocol: &p.Protocol, AppProtocol: p.AppProtocol})
	}
	for _, pod := range g.pods {
		address := addressOf(svc, pod)
		endpoint := discoveryv1.Endpoint{
			Addresses: []string{address.IP}, TargetRef: address.TargetRef, NodeName: address.NodeName,
			Conditions: discoveryv1.EndpointConditions{
				Ready: new(takesTraffic(svc, pod)), Serving: new(ready(pod)), Terminating: new(pod.DeletionTimestamp != nil),
			},
		}
		if address.Hostname != "" {
			endpoint.Hostname = &address.Hostname
		}
		s.Endpoints = append(s.Endpoints, endpoint)
	}
	return s
}
