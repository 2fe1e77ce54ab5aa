package kube_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/shakedown/shakedown/chaos/kube"
)

func TestServicesLeadToReadyPods(t *testing.T) {
	network := kube.NewNetwork()
	serve := func(pod *corev1.Pod) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, pod.Name) })
	}
	inCluster(t, kube.Options{Network: network, Serve: serve}, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
		succeed(t, c, "POST", core+"services", `{metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}`)
		succeed(t, c, "POST", core+"services", `{metadata: {name: peers}, spec: {selector: {app: web}, clusterIP: None}}`)
		for name, target := range map[string]string{"alias": "web.default.svc", "outside": "example.invalid", "loop": "loop.default"} {
			succeed(t, c, "POST", core+"services", `{metadata: {name: `+name+`}, spec: {type: ExternalName, externalName: `+target+`}}`)
		}
		succeed(t, c, "POST", apps+"statefulsets", `{metadata: {name: a}, spec: {replicas: 2, serviceName: peers, `+workload+`}}`)
		expect := func(want string, known bool, hosts ...string) {
			t.Helper()
			for _, host := range hosts {
				if ip, got := c.Resolve(host); ip != want || got != known {
					t.Errorf("%s resolves to %q, %v; want %q, %v", host, ip, got, want, known)
				}
			}
		}
		const first, second = "10.0.0.1", "10.0.0.2"
		service := []string{"10.96.0.1", "web.default", "web.default.svc", "web.default.svc.cluster.local", "Web.default.svc.cluster.local.", "alias.default"}
		expect("", true, append(service, first, "a-0.peers.default")...)
		contains(t, "with no ready pod", fetch(t.Context(), network, "http://web.default"), "refused")

		time.Sleep(time.Minute)
		expect(first, true, append(service, first, "peers.default", "a-0.peers.default.svc")...)
		expect(second, true, second, "10-0-0-2.default.pod.cluster.local", "a-1.peers.default", "a-1.peers.default.svc.cluster.local")
		expect("", false, "", "web", "web.other", "10.0.0.3", "10.96.0.2", "example.invalid", "outside.default", "loop.default")
		contains(t, "by name", fetch(t.Context(), network, "http://web.default.svc:80"), "200 a-0")

		succeed(t, c, "DELETE", core+"pods/a-0", "")
		contains(t, "while a pod ends", fetch(t.Context(), network, "http://10.96.0.1"), "200 a-1")
		network.Serve("web.default", http.NotFoundHandler())
		contains(t, "a host that is served by name", fetch(t.Context(), network, "http://web.default"), "404")
	})
}
