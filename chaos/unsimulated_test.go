package chaos_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

// An api reaches the cluster by paths and YAML.
type api struct {
	ctx context.Context
	rest.Interface
}

func apiOf(ctx context.Context, env *chaos.Env) api { return api{ctx, env.Kube.CoreV1().RESTClient()} }

func (a api) send(req *rest.Request, path, body string) error {
	data, err := yaml.YAMLToJSON([]byte(body))
	return errors.Join(err, req.AbsPath(path).Body(data).Do(a.ctx).Error())
}

func (a api) create(path, body string) error { return a.send(a.Post(), path, body) }

func (a api) patch(path, body string) error {
	return a.send(a.Patch("application/merge-patch+json"), path, body)
}

// get returns the value of a field, or "" if it or its object is missing.
func (a api) get(path string, fields ...string) string {
	var content map[string]any
	data, err := a.Get().AbsPath(path).DoRaw(a.ctx)
	if err != nil || yaml.Unmarshal(data, &content) != nil {
		return ""
	}
	if value, found, _ := unstructured.NestedFieldNoCopy(content, fields...); found {
		return fmt.Sprint(value)
	}
	return ""
}

// polling is a service that calls reconcile every 20s, and so tries a failed write again.
func polling(reconcile func(api) error) func(context.Context, *chaos.Env) (http.Handler, error) {
	return func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
		go func() {
			for ctx.Err() == nil {
				_ = reconcile(apiOf(ctx, env))
				select {
				case <-ctx.Done():
				case <-time.After(20 * time.Second):
				}
			}
		}()
		return nil, nil
	}
}

func working(f func(api) error) func(context.Context, *chaos.Env, string) error {
	return func(ctx context.Context, env *chaos.Env, _ string) error { return f(apiOf(ctx, env)) }
}

func creating(path, body string) func(api) error {
	return func(a api) error { return a.create(path, body) }
}

func doNothing(api) error { return nil }

func replay(t *testing.T, e chaos.Experiment, steps ...string) *report.Report {
	t.Helper()
	var scenario corpus.Scenario
	for _, step := range steps {
		words := strings.Fields(step)
		next := corpus.Step{Do: words[0], Args: corpus.Values{}}
		for _, arg := range words[1:] {
			name, value, _ := strings.Cut(arg, "=")
			next.Args[name] = value
		}
		scenario.Steps = append(scenario.Steps, next)
	}
	return chaos.Replay(t, e, scenario, props.InProcess())
}

const (
	configMaps  = "/api/v1/namespaces/default/configmaps"
	widgets     = "/apis/example.com/v1/namespaces/default/widgets"
	cronJobs    = "/apis/batch/v1/namespaces/default/cronjobs"
	autoscalers = "/apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers"
	backend     = "/apis/apps/v1/namespaces/default/deployments/backend"

	widgetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations: [rule: "self.metadata.name.size() < 20 && has(self.spec)"]
          properties:
            spec: {type: object, properties: {size: {type: integer}}}
            status:
              type: object
              properties:
                seen: {type: boolean}
                sizes: {type: array, items: {type: integer, x-kubernetes-validations: [rule: self > 0]}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 1}}
`
	webhook = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: defaults}
webhooks:
  - name: maps.example.com
    objectSelector: {matchLabels: {hooked: "yes"}}
    rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}]
`
	policy = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: small}
spec: {matchConstraints: {resourceRules: [{operations: ["*"], apiGroups: ["*"], apiVersions: ["*"], resources: ["*"]}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: small}
spec: {policyName: small, validationActions: [Deny]}
`
	cronJob = `{metadata: {name: backup}, spec: {schedule: "@hourly", jobTemplate: {spec: {template: {spec: {
  restartPolicy: Never, containers: [{name: backup, image: backup}]}}}}}}`
	autoscaler = `{metadata: {name: backend}, spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: backend}}}`
)

// mirroring creates an object, and then copies a field of its status to a ConfigMap.
func mirroring(path, object, name, field string) func(api) error {
	return func(a api) error {
		if value := a.get(path+"/"+name, "status", field); value != "" && value != "0" {
			return a.create(configMaps, fmt.Sprintf("{metadata: {name: mirror}, data: {value: %q}}", value))
		}
		return a.create(path, object)
	}
}

func TestRelyingOnWhatIsNotSimulatedIsInconclusive(t *testing.T) {
	deployment := strings.ReplaceAll(backendYAML, "shop", "default")
	patching := func(path, body string) func(api) error { return func(a api) error { return a.patch(path, body) } }
	hooked := creating(configMaps, `metadata: {name: a, labels: {hooked: "yes"}}`)
	for name, c := range map[string]struct {
		install       string
		service, work func(api) error
		// lacks is empty for a service that loses nothing.
		lacks kube.Feature
		cause string
	}{
		"a rule on a status":              {widgetCRD, patching(widgets+"/a/status", "status: {sizes: [0]}"), doNothing, kube.CELRules, `"self > 0" on .status.sizes[0]`},
		"a rule on the workload's edit":   {widgetCRD, doNothing, patching(widgets+"/a", "spec: {size: 2}"), kube.CELRules, "Widget default/a"},
		"rules on other fields":           {widgetCRD, patching(widgets+"/a/status", "status: {seen: true}"), doNothing, "", ""},
		"a webhook":                       {webhook, hooked, doNothing, kube.AdmissionWebhooks, "maps.example.com of MutatingWebhookConfiguration defaults"},
		"a webhook for other objects":     {webhook, creating(configMaps, "metadata: {name: a}"), doNothing, "", ""},
		"a policy":                        {policy, hooked, doNothing, kube.AdmissionPolicies, "ValidatingAdmissionPolicy small"},
		"a CronJob's status":              {deployment, mirroring(cronJobs, cronJob, "backup", "lastScheduleTime"), doNothing, kube.CronJobs, "by writing ConfigMap default/mirror"},
		"a CronJob that is only made":     {deployment, creating(cronJobs, cronJob), doNothing, "", ""},
		"an autoscaler's status":          {deployment, mirroring(autoscalers, autoscaler, "backend", "currentReplicas"), doNothing, kube.Autoscalers, "HorizontalPodAutoscaler default/backend"},
		"an autoscaler that is only made": {deployment, creating(autoscalers, autoscaler), doNothing, "", ""},
		"an autoscaler that is fought": {deployment, func(a api) error {
			return errors.Join(a.create(autoscalers, autoscaler), a.patch(backend, "spec: {replicas: 1}"))
		}, doNothing, kube.Autoscalers, "undo its scaling of Deployment default/backend"},
	} {
		t.Run(name, func(t *testing.T) {
			e := chaos.Experiment{Name: "reliant", Install: file(t, c.install), Start: polling(c.service), Work: working(c.work), Recovery: 30 * time.Second}
			if c.lacks != "" {
				r := replay(t, e, "work")
				reason := r.Result("service.steady-state").Reason
				if len(r.With(contract.Held, contract.Violated)) > 0 || !strings.Contains(reason, c.cause) || !strings.Contains(reason, "kube."+string(c.lacks)) {
					t.Errorf("got %v, want all inconclusive for %s", r.Results, c.cause)
				}
				e.Without = []kube.Feature{c.lacks}
			}
			r := replay(t, e, "work")
			if bad := r.With(contract.Violated, contract.Inconclusive); len(bad) > 0 || r.Result("service.steady-state").Verdict != contract.Held {
				t.Errorf("without %v, got %v, want it to hold", e.Without, r.Results)
			}
		})
	}
}

func TestWorkThatWaitsForACronJobIsNotBlamed(t *testing.T) {
	r := replay(t, chaos.Experiment{Name: "backups", Start: polling(creating(cronJobs, cronJob)), Work: working(func(a api) error {
		if a.get(cronJobs+"/backup", "status", "lastSuccessfulTime") == "" {
			return errors.New("there is no backup")
		}
		return nil
	})}, "work")
	if result := r.Result("service.steady-state"); result.Verdict != contract.Inconclusive || !strings.Contains(result.Reason, "CronJob default/backup") {
		t.Error(result)
	}
}
