package clustersuite

import (
	"fmt"
	"net/netip"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func serviceAddress(p *probe) {
	services := p.collection("v1", "Service")
	svc := must(services.add("a", `spec: {ports: [{port: 80}]}`))
	ip := at(svc, "spec.clusterIP")
	must(netip.ParseAddr(strings.Trim(ip, `"`)))
	stored := `{type: ClusterIP, clusterIP: ` + ip + `, clusterIPs: [` + ip + `], ipFamilies: [IPv4], ipFamilyPolicy: SingleStack,
  internalTrafficPolicy: Cluster, sessionAffinity: None, ports: [{port: 80, protocol: TCP, targetPort: 80}]}`
	has("a new Service", svc, "spec", stored)
	has("an update with no address", must(services.Update(p.ctx, services.object("a", `spec: {ports: [{port: 80}]}`), update)), "spec", stored)
	refused("another address", metav1.StatusReasonInvalid, errorOf(services.merge("a", `spec: {clusterIP: None, clusterIPs: [None]}`)))
	refused("an address in use", metav1.StatusReasonInvalid, errorOf(services.add("b", `spec: {clusterIP: `+ip+`, ports: [{port: 80}]}`)))
	refused("no port", metav1.StatusReasonInvalid, errorOf(services.add("b", `spec: {}`)))
	has("a headless Service", must(services.add("b", `spec: {clusterIP: None}`)), "spec.clusterIPs", `[None]`)
	has("an alias", must(services.add("c", `spec: {type: ExternalName, externalName: example.invalid}`)), "spec",
		`{type: ExternalName, externalName: example.invalid, sessionAffinity: None}`)

	ports := at(must(services.merge("a", `spec: {type: NodePort}`)), "spec.ports")
	want(strings.Contains(ports, `"nodePort":3`), "a NodePort Service has the ports %s", ports)
	has("a patch with no node port", must(services.merge("a", `spec: {ports: [{port: 80}]}`)), "spec.ports", ports)
	has("back to a cluster IP", must(services.merge("a", `spec: {type: ClusterIP}`)), "spec", stored)
}

func endpointsFollowPods(p *probe) {
	services, endpoints, pods := p.collection("v1", "Service"), p.collection("v1", "Endpoints"), p.collection("v1", "Pod")
	// A real controller lists only the pods whose node it knows.
	node := must(p.CoreV1().Nodes().Create(p.ctx, &corev1.Node{ObjectMeta: named(p.namespace), Spec: corev1.NodeSpec{
		Taints: []corev1.Taint{{Key: "suite", Effect: corev1.TaintEffectNoSchedule}},
	}}, create)).Name
	defer func() { _ = p.CoreV1().Nodes().Delete(p.ctx, node, remove) }()
	must(services.add("a", `spec: {selector: {suite: "yes"}, ports: [{port: 80, targetPort: web}]}`))
	endpoints.await("a", "subsets", "null")
	pod := must(pods.add("a", `{metadata: {labels: {suite: "yes"}},
  spec: {nodeName: `+node+`, hostname: first, subdomain: a, containers: [{name: a, image: a, ports: [{name: web, containerPort: 8080}]}]}}`))
	address := `[{ip: 192.0.2.7, hostname: first, nodeName: ` + node + `,
  targetRef: {kind: Pod, name: a, namespace: ` + p.namespace + `, uid: "` + string(pod.GetUID()) + `"}}]`
	expect := func(list, inSlices string) {
		endpoints.await("a", "subsets", `[{`+list+`: `+address+`, ports: [{port: 8080, protocol: TCP}]}]`)
		p.eventually("the slices have "+inSlices, func() bool { return p.sliced("a") == inSlices })
	}
	p.start("a")
	expect("addresses", "192.0.2.7:8080 true")
	must(pods.merge("a", `status: {conditions: [{type: Ready, status: "False"}]}`, "status"))
	expect("notReadyAddresses", "192.0.2.7:8080 false")
	ok(services.Delete(p.ctx, "a", remove))
	p.eventually("both go with the Service", func() bool { return endpoints.gone("a") && p.sliced("a") == "" })
	p.finish("a", corev1.PodSucceeded) // or the namespace would wait for its node
}

// sliced lists the addresses in the EndpointSlices of a Service, and whether each is ready.
func (p *probe) sliced(service string) (all string) {
	opts := metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service}
	for _, slice := range must(p.DiscoveryV1().EndpointSlices(p.namespace).List(p.ctx, opts)).Items {
		for _, e := range slice.Endpoints {
			all += fmt.Sprintf("%s:%d %t", e.Addresses[0], *slice.Ports[0].Port, *e.Conditions.Ready)
		}
	}
	return all
}

// claimIsBound brings its own volume, since a bare control plane makes none.
func claimIsBound(p *probe) {
	claims, volumes, name := p.collection("v1", "PersistentVolumeClaim"), p.CoreV1().PersistentVolumes(), p.namespace
	// Its class keeps the claims of other behaviours off it.
	class := `storageClassName: ` + name + `, accessModes: [ReadWriteOnce]`
	var volume corev1.PersistentVolume
	ok(yaml.Unmarshal([]byte(`{metadata: {name: `+name+`}, spec: {`+class+`, capacity: {storage: 2Gi}, hostPath: {path: /unused}}}`), &volume))
	must(volumes.Create(p.ctx, &volume, create))
	defer func() { _ = volumes.Delete(p.ctx, name, remove) }()
	p.eventually("the volume is available", func() bool { return must(volumes.Get(p.ctx, name, get)).Status.Phase == corev1.VolumeAvailable })
	claim := must(claims.add("a", `spec: {`+class+`, resources: {requests: {storage: 1Gi}}}`))
	has("a new claim", claim, "status", `{phase: Pending}`)
	has("a new claim", claim, "metadata.finalizers", `[kubernetes.io/pvc-protection]`)
	claims.await("a", "status", `{phase: Bound, accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}}`)
	has("a bound claim", claims.read("a"), "spec.volumeName", name)
	ok(claims.Delete(p.ctx, "a", remove))
	p.eventually("the volume is released", func() bool { return must(volumes.Get(p.ctx, name, get)).Status.Phase == corev1.VolumeReleased })
}
