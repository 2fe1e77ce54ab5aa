package kube

import (
	"cmp"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shakedown/shakedown/chaos/kube/internal/builtin"
)

// allocate gives a Service its address and node ports. Those that an update leaves
// out, it keeps. Was is nil for a new one.
func (c *Cluster) allocate(svc, was *corev1.Service) error {
	s, old := &svc.Spec, &corev1.ServiceSpec{}
	if was != nil {
		old = &was.Spec
	}
	c.allocateNodePorts(s, old)
	if !builtin.HasNodePorts(s) && builtin.HasNodePorts(old) {
		s.ExternalTrafficPolicy = ""
	}
	if s.Type != corev1.ServiceTypeLoadBalancer {
		s.AllocateLoadBalancerNodePorts = nil
	}
	if s.Type == corev1.ServiceTypeExternalName {
		s.ClusterIP, s.ClusterIPs, s.IPFamilies, s.IPFamilyPolicy, s.InternalTrafficPolicy = "", nil, nil, nil, nil
		return nil
	}
	if s.ClusterIP != old.ClusterIP && c.serviceAt(s.ClusterIP) != nil {
		return apierrors.NewInvalid(services.GroupKind(), svc.Name, field.ErrorList{
			field.Invalid(field.NewPath("spec", "clusterIPs"), s.ClusterIP, "provided IP is already allocated"),
		})
	}
	s.ClusterIP = cmp.Or(s.ClusterIP, old.ClusterIP)
	if s.ClusterIP == "" {
		s.ClusterIP = c.freeClusterIP()
	}
	s.ClusterIPs, s.IPFamilies = []string{s.ClusterIP}, []corev1.IPFamily{corev1.IPv4Protocol}
	s.IPFamilyPolicy = cmp.Or(s.IPFamilyPolicy, old.IPFamilyPolicy, new(corev1.IPFamilyPolicySingleStack))
	return nil
}

// freeClusterIP draws from 10.96.0.0/12, far above the addresses of pods.
func (c *Cluster) freeClusterIP() string {
	for {
		c.clusterIPs++
		n := c.clusterIPs
		ip := netip.AddrFrom4([4]byte{10, 96 + byte(n>>16), byte(n >> 8), byte(n)}).String()
		if c.serviceAt(ip) == nil {
			return ip
		}
	}
}

func (c *Cluster) allocateNodePorts(s, old *corev1.ServiceSpec) {
	const first, count = 30000, 2768
	for i := range s.Ports {
		port := &s.Ports[i]
		same := slices.IndexFunc(old.Ports, func(p corev1.ServicePort) bool { return p.Name == port.Name })
		switch {
		case !builtin.HasNodePorts(s):
			port.NodePort = 0
		case port.NodePort != 0:
		case same >= 0 && old.Ports[same].NodePort != 0:
			port.NodePort = old.Ports[same].NodePort
		case s.Type == corev1.ServiceTypeNodePort || *s.AllocateLoadBalancerNodePorts:
			c.nodePorts++
			port.NodePort = int32(first + c.nodePorts%count)
		}
	}
}

func (c *Cluster) serviceAt(ip string) *entry {
	if ip == "" || ip == corev1.ClusterIPNone {
		return nil
	}
	for _, ns := range c.all(namespaces, "") {
		for _, e := range c.all(services, ns.name) {
			if e.object.(*corev1.Service).Spec.ClusterIP == ip {
				return e
			}
		}
	}
	return nil
}
