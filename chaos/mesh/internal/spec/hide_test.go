package spec

import (
	"fmt"
	"strings"
	"testing"
)

func TestPlanShowsNoValueOfARequest(t *testing.T) {
	t.Setenv("TOKEN", "hunter2")
	plan := planOf(t, `version: 1
name: e
namespaces: [staging]
workload:
  url: http://localhost/{namespace}?code=hunter2&hunter2&hunter2==#hunter2
  query: {sig: {env: TOKEN}}
  headers: {X-Functions-Key: hunter2}
  body: hunter2
invariants: {metric: {url: 'http://localhost/metrics?token=hunter2', name: up, min: 1}}
faults:
  - name: http
    duration: 1s
    chaosMesh:
      apiVersion: chaos-mesh.org/v1alpha1
      kind: HTTPChaos
      spec:
        {mode: one, selector: {}, target: Request, port: 80, path: '/a?b=hunter2', request_headers: {A: hunter2}, response_headers: {A: hunter2},
         replace: {path: '/a?b=hunter2', body: hunter22, headers: {A: hunter2}, queries: {a: hunter2}},
         patch: {body: {type: JSON, value: hunter2}, headers: [[A, hunter2]], queries: [[a, hunter2]]}}
  - name: churn
    duration: 1s
    namespaceChurn:
      template:
        apiVersion: v1
        kind: Pod
        metadata: {name: p, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}}
        spec: {containers: [{livenessProbe: {httpGet: {path: '/?a=hunter2', httpHeaders: [{name: A, value: hunter2}]}}}]}
`)
	if strings.Contains(plan, "hunter2") || !strings.Contains(plan, "/{namespace}?code=(not shown)&") || !strings.Contains(plan, "&sig=$TOKEN") {
		t.Errorf("want the names and none of the values in:\n%s", plan)
	}
}

func TestMistakesQuoteNoValueOfARequest(t *testing.T) {
	workload := func(more string) string { return strings.Replace(head, "/'}", "/', "+more+"}", 1) }
	for _, text := range []string{
		workload("headers: {X-Key:hunter2}"), workload("headers: {Authorization Bearer hunter2}"), workload("body:hunter2"),
		workload("token=hunter2"), workload("query: {code: hunter2}"), workload("query: {code=hunter2}"),
		meshFault("HTTPChaos", onePod+"target: Request, port: 80, replace: {body: hunter2}"),
	} {
		if _, err := loadText(t, text); err == nil || strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("got %v, want an error without the value, for:\n%s", err, text)
		}
	}
}
