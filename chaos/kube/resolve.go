package kube

import (
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/shakedown/shakedown/chaos/kube/internal/builtin"
)

// Resolve returns the IP of the pod that would answer at a host, and whether the host
// is the cluster's at all. The IP is empty for a pod that has not started, and for a
// Service with no ready pod. Of several, it is always the oldest. A host is one of:
//
//	10.0.0.1                       a pod's IP, or a Service's cluster IP
//	10-0-0-1.ns.pod.cluster.local  a pod
//	name.ns.svc.cluster.local      a Service
//	pod.name.ns.svc.cluster.local  a pod of a headless Service
//
// A name may leave out ".cluster.local" or ".svc.cluster.local".
func (c *Cluster) Resolve(host string) (ip string, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return "", false
	}
	// Services of type ExternalName may name each other in a circle.
	const maxAliases = 8
	for range maxAliases {
		hostname, svc := c.lookUp(host)
		switch {
		case svc == nil:
			return c.resolvePod(hostname)
		case svc.Spec.Type != corev1.ServiceTypeExternalName:
			return c.backend(svc, hostname), true
		}
		host = svc.Spec.ExternalName
	}
	return "", false
}

// lookUp returns the Service that host names, and the host name of one of its pods if
// it names that too. With no Service, it returns what may be the IP of a pod.
func (c *Cluster) lookUp(host string) (string, *corev1.Service) {
	if _, err := netip.ParseAddr(host); err == nil {
		if e := c.serviceAt(host); e != nil {
			return "", e.object.(*corev1.Service)
		}
		return host, nil
	}
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(host), "."), ".cluster.local")
	parts := strings.Split(strings.TrimSuffix(name, ".svc"), ".")
	if len(parts) == 3 && parts[2] == "pod" {
		return strings.ReplaceAll(parts[0], "-", "."), nil
	}
	if len(parts) == 2 {
		parts = slices.Insert(parts, 0, "")
	}
	if len(parts) != 3 {
		return "", nil
	}
	e := c.objects[key{services, parts[2], parts[1]}]
	if e == nil {
		return "", nil
	}
	return parts[0], e.object.(*corev1.Service)
}

func (c *Cluster) resolvePod(address string) (ip string, known bool) {
	for _, p := range c.running {
		if p.IP == address {
			return p.entry.object.(*corev1.Pod).Status.PodIP, true
		}
	}
	return "", false
}

// backend reads the Endpoints, which for a Service with no selector are its user's to write.
func (c *Cluster) backend(svc *corev1.Service, hostname string) string {
	e := c.objects[key{endpoints, svc.Namespace, svc.Name}]
	if e == nil {
		return ""
	}
	for _, subset := range e.object.(*builtin.Endpoints).Subsets {
		for _, a := range subset.Addresses {
			if hostname == "" || hostname == a.Hostname || hostname == strings.ReplaceAll(a.IP, ".", "-") {
				return a.IP
			}
		}
	}
	return ""
}
