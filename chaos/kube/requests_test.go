package kube_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/restmapper"
	"sigs.k8s.io/yaml"

	"github.com/shakedown/shakedown/chaos/kube"
)

// send makes a request whose body is YAML, and returns the reply's code and body. A
// PATCH is a merge patch, and APPLY is a server-side apply.
func send(t testing.TB, c *kube.Cluster, method, path, body string) string {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(body))
	check(t, err)
	if body == "" {
		data = nil
	}
	mediaType := map[string]string{"PATCH": "application/merge-patch+json", "APPLY": "application/apply-patch+yaml"}[method]
	if method == "APPLY" {
		method, path = "PATCH", path+"?fieldManager=test"
	}
	req, err := http.NewRequestWithContext(t.Context(), method, "http://cluster"+path, bytes.NewReader(data))
	check(t, err)
	req.Header.Set("Content-Type", cmp.Or(mediaType, "application/json"))
	resp, err := c.RoundTrip(req)
	check(t, err)
	defer func() { _ = resp.Body.Close() }()
	reply, err := io.ReadAll(resp.Body)
	check(t, err)
	return fmt.Sprintf("%d %s", resp.StatusCode, reply)
}

// succeed is send for a request that must not be refused.
func succeed(t testing.TB, c *kube.Cluster, method, path, body string) string {
	t.Helper()
	reply := send(t, c, method, path, body)
	if reply[0] != '2' {
		t.Fatalf("%s %s: %s", method, path, reply)
	}
	return reply
}

func contains(t *testing.T, what, got string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(got, part) {
			t.Errorf("%s: got %s, want %s in it", what, got, part)
		}
	}
}

const (
	core    = "/api/v1/namespaces/default/"
	apps    = "/apis/apps/v1/namespaces/default/"
	batch   = "/apis/batch/v1/namespaces/default/"
	widgets = "/apis/suite.example.com/v1/namespaces/default/widgets"

	containers = `containers: [{name: main, image: first}]`
	workload   = `selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {` + containers + `}}`
	jobPods    = `template: {spec: {restartPolicy: Never, ` + containers + `}}`
)

func TestRefusalsOfWhatARealClusterServesAreReported(t *testing.T) {
	var reported []string
	opts := kube.Options{CRDs: load(t, suiteCRDs, "testdata/webhook.yaml"), Unsupported: func(request string) { reported = append(reported, request) }}
	inCluster(t, opts, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
		succeed(t, c, "POST", apps+"deployments", `{metadata: {name: a}, spec: {`+workload+`}}`)
		for _, tt := range []struct{ method, path, body, want string }{
			{"GET", core + "pods/a/log", "", "pods/log"},
			{"GET", core + "pods?fieldSelector=spec.restartPolicy=Never", "", "selecting pods by spec.restartPolicy"},
			{"GET", "/openapi/v3", "", "/openapi/v3"},
			{"GET", "/api/v1/watch/pods", "", "deprecated path"},
			{"GET", "/apis/autoscaling/v1/horizontalpodautoscalers", "", "of autoscaling/v1"},
			{"GET", "/apis/example.com/v2/hooks", "", "from v1 to v2 by a webhook"},
			{"POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "{}", "writing a CRD"},
			{"POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", "{}", "subjectaccessreviews"},
			{"POST", core + "pods", `{metadata: {name: a}, spec: {schedulingGates: [{name: a}], ` + containers + `}}`, "gates"},
			{"POST", core + "resourcequotas", `{metadata: {name: a}, spec: {hard: {cpu: 1}}}`, "quota"},
			{"POST", core + "services", `{metadata: {name: a}, spec: {clusterIP: None, ipFamilies: [IPv6]}}`, "IPv6"},
			{"POST", batch + "jobs", `{metadata: {name: a}, spec: {completionMode: Indexed, ` + jobPods + `}}`, "indexed"},
			{"PATCH", apps + "deployments/a/scale", `spec: {replicas: 1001}`, "more than 1000"},
			{"APPLY", apps + "deployments/a/scale", `spec: {replicas: 2}`, "apply to a scale"},
			{"APPLY", "/apis/events.k8s.io/v1/namespaces/default/events/a", `{}`, "apply to events.events.k8s.io"},
		} {
			reported = nil
			contains(t, tt.path, send(t, c, tt.method, tt.path, tt.body), "400 ", tt.want, "not supported by the simulated cluster")
			path, _, _ := strings.Cut(tt.path, "?")
			contains(t, "the report", strings.Join(reported, "\n"), path, tt.want)
		}
	})
}

func TestTheCallersMistakesAreNotReported(t *testing.T) {
	opts := kube.Options{CRDs: load(t, suiteCRDs), Unsupported: func(request string) { t.Errorf("reported: %s", request) }}
	inCluster(t, opts, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
		c.DropWatches(true)
		const widget = `apiVersion: suite.example.com/v1, kind: Widget`
		for _, tt := range []struct{ method, path, body, want string }{
			{"GET", "/api/v1/pods?watch=true&resourceVersion=1", "", `"code":410`},
			{"GET", "/apis/example.com/v1/widgets", "", "must be listed in CRDs"},
			{"GET", "/apis/example.com", "", "404 "},
			{"GET", widgets + "/a/log", "", "widgets have no log"},
			{"GET", widgets + "?fieldSelector=spec.size=1", "", "field label not supported: spec.size"},
			{"POST", widgets, `{` + widget + `}`, "metadata.name: Required"},
			{"POST", widgets, `{` + widget + `, metadata: 1}`, "metadata must be an object"},
			{"POST", widgets, `{` + widget + `, metadata: {labels: 1}}`, "400 "},
			{"POST", widgets + "?dryRun=Some", `{}`, "dryRun: Unsupported value"},
			{"APPLY", widgets + "/a", `[]`, "the patch cannot be read"},
			{"APPLY", widgets + "/a", ``, "400 "},
			{"APPLY", widgets + "/a", `{` + widget + `, metadata: {name: b}}`, "but the URL names"},
			{"POST", apps + "deployments", `{metadata: {name: a}, spec: {replicas: -1, ` + workload + `}}`, "spec.replicas: Invalid"},
		} {
			contains(t, tt.path+" "+tt.body, send(t, c, tt.method, tt.path, tt.body), tt.want)
		}
	})
}

func TestEveryDiscoveredResourceIsListedOrReported(t *testing.T) {
	reported := false
	inCluster(t, kube.Options{Unsupported: func(string) { reported = true }}, func(t *testing.T, c *kube.Cluster, client kubernetes.Interface) {
		groups, err := restmapper.GetAPIGroupResources(client.Discovery())
		check(t, err)
		mapper, listed := restmapper.NewDiscoveryRESTMapper(groups), 0
		for _, group := range groups {
			for version, resources := range group.VersionedResources {
				for _, r := range resources {
					if !slices.Contains(r.Verbs, "list") {
						continue
					}
					reported = false
					prefix := strings.Replace("/apis/"+group.Group.Name+"/"+version, "/apis//", "/api/", 1)
					if reply := send(t, c, "GET", prefix+"/"+r.Name, ""); !reported {
						contains(t, r.Name, reply, "200 ", `"kind":"`+r.Kind+`List"`)
						listed++
					}
				}
			}
		}
		for _, kind := range []string{"PodTemplate", "CSIDriver.storage.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io"} {
			_, err := mapper.RESTMapping(schema.ParseGroupKind(kind))
			check(t, err)
		}
		if listed < 55 {
			t.Errorf("only %d resources could be listed", listed)
		}
	})
}
