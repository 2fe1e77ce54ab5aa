package spec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

const onePod = "mode: one, selector: {}, "

func onlyManifest(t *testing.T, text string, others ...string) *Manifest {
	t.Helper()
	e, err := loadText(t, text, others...)
	if err != nil || len(e.Faults) != 1 {
		t.Fatalf("got %+v and %v, want one fault", e, err)
	}
	return e.Faults[0].ChaosMesh
}

func wantObject(t *testing.T, m *Manifest, want string) {
	t.Helper()
	text, err := yaml.Marshal(m.Object.DeepCopy().Object)
	if err != nil {
		t.Fatal(err)
	}
	var got, wanted map[string]any
	if err := yaml.Unmarshal(text, &got); err != nil {
		t.Fatal(err)
	}
	if err := yaml.Unmarshal([]byte("{apiVersion: chaos-mesh.org/v1alpha1, "+want+"}"), &wanted); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestOnlyWhatWasWrittenIsSent(t *testing.T) {
	for kind, body := range map[string]string{
		"BlockChaos":   "action: delay, volumeName: data, delay: {latency: 1s}",
		"DNSChaos":     "action: error, patterns: [example.*]",
		"HTTPChaos":    "target: Request, port: 80, abort: false, delay: 1s",
		"IOChaos":      "action: attrOverride, volumePath: /data, attr: {perm: 0644, size: 5000000000}",
		"JVMChaos":     "action: return, class: C, method: m, value: nine",
		"KernelChaos":  "failKernRequest: {failtype: 0, probability: 5}",
		"NetworkChaos": "action: delay, delay: {latency: 1s}",
		"PodChaos":     "action: pod-kill, gracePeriod: 0",
		"StressChaos":  "stressors: {cpu: {workers: 1}}",
		"TimeChaos":    "timeOffset: 1h",
	} {
		want := "kind: " + kind + ", metadata: {name: f, namespace: staging}, spec: {duration: 1s, mode: one, selector: {namespaces: [staging]}, " + body + "}"
		wantObject(t, onlyManifest(t, meshFault(kind, onePod+body)), want)
		schedule := fmt.Sprintf("schedule: '@every 1m', type: %s, %s: {%s}", kind, bodyKey(kind), onePod+body)
		wantObject(t, onlyManifest(t, meshFault("Schedule", schedule)), want)

		for _, text := range []string{meshFault(kind, onePod+body), meshFault("Schedule", schedule)} {
			_, err := loadText(t, strings.Replace(text, "selector: {}", "selector: {namespaces: [prod]}", 1))
			wantError(t, err, `"prod" is not listed`)
		}
	}
}

func TestTargetIsConfinedAndMayBePassive(t *testing.T) {
	const delay = "action: delay, delay: {latency: 1s}"
	for body, want := range map[string]string{
		delay: ".Target", delay + ", direction: from": ".", delay + ", direction: both": "", "action: partition": "",
	} {
		m := onlyManifest(t, meshFault("NetworkChaos", onePod+"target: {mode: all, selector: {}}, "+body))
		if m.Passive != want || fmt.Sprint(m.Selectors[0].Namespaces, m.Selectors[1].Namespaces) != "[staging] [staging]" {
			t.Errorf("%s: got %+v, want %q passive and both selectors in staging", body, m, want)
		}
	}
}

func TestEmptyLimitsAreRefused(t *testing.T) {
	const io = onePod + "action: fault, errno: 5, volumePath: /data, "
	cases := [][2]string{
		{"NetworkChaos", onePod + "action: partition, target: "},
		{"NetworkChaos", onePod + "action: partition, externalTargets: []"},
		{"NetworkChaos", onePod + "action: partition, target: {mode: all, selector: {pods: {staging: []}}}"},
		{"HTTPChaos", onePod + "target: Request, port: 80, abort: true, request_headers: {}"},
		{"HTTPChaos", onePod + "target: Request, port: 80, abort: true, path: "},
		{"DNSChaos", onePod + "action: error, patterns: []"},
		{"TimeChaos", onePod + "timeOffset: 1h, containerNames: []"},
		{"KernelChaos", onePod + "failKernRequest: {failtype: 0, callchain: []}"},
		{"IOChaos", io + "methods: []"}, {"IOChaos", io + "path: ''"}, {"IOChaos", io + "percent: 0"},
	}
	for _, selector := range []string{
		"pods: {staging: []}", "pods: {staging: }", "pods: {}", "pods: ", "labelSelectors: {}", "labelSelectors: ",
		"expressionSelectors: []", "fieldSelectors: {}", "podPhaseSelectors: []", "namespaces: []", "nodes: []",
	} {
		cases = append(cases, [2]string{"PodChaos", "action: pod-kill, mode: all, selector: {" + selector + "}"})
	}
	for _, c := range cases {
		_, err := loadText(t, meshFault(c[0], c[1]))
		wantError(t, err, "as if it were absent")
	}
	_, err := loadText(t, meshFault("PodChaos", "action: pod-kill, mode: all, selector: {annotationSelectors: {'': a}}"))
	wantError(t, err, "would widen the fault")
}

func TestFaultsThatDoNothingAreRefused(t *testing.T) {
	const request = "target: Request, port: 80, "
	for _, c := range [][2]string{
		{"StressChaos", "stressngStressors: --cpu 1"},
		{"StressChaos", "stressngStressors: --cpu 1, stressors: {cpu: {workers: 1}}"},
		{"StressChaos", "stressors: {cpu: {workers: 0}}"},
		{"HTTPChaos", request + "abort: false"}, {"HTTPChaos", request + "delay: 0s"}, {"HTTPChaos", request + "replace: {}, patch: {headers: []}"},
		{"NetworkChaos", "action: delay, delay: {latency: 0s}"}, {"NetworkChaos", "action: netem, loss: {loss: 0}"},
		{"TimeChaos", "timeOffset: 0s"},
		{"BlockChaos", "action: delay, volumeName: data, delay: {}"},
		{"IOChaos", "volumePath: /data, action: latency"}, {"IOChaos", "volumePath: /data, action: attrOverride, attr: {}"},
		{"IOChaos", "volumePath: /data, action: mistake"},
	} {
		_, err := loadText(t, meshFault(c[0], onePod+c[1]))
		wantError(t, err, "would do nothing")
	}
}

func TestRefusedKindsSayWhy(t *testing.T) {
	for text, want := range map[string]string{
		meshFault("AWSChaos", "action: ec2-stop"):                            "AWSChaos acts on a cloud account",
		meshFault("Schedule", "type: PhysicalMachineChaos"):                  "acts on a whole machine",
		meshFault("IOChoas", ""):                                             `did you mean "IOChaos"?`,
		head + "faults: [{name: f, chaosMesh: {apiVersion: v1, kind: Pod}}]": `"Pod" of "v1" is no Chaos Mesh fault`,
	} {
		_, err := loadText(t, text)
		wantError(t, err, want)
	}
}

func TestExportedManifest(t *testing.T) {
	const exported = `{apiVersion: chaos-mesh.org/v1alpha1, kind: PodChaos, status: {experiment: {}},
  spec: {action: pod-failure, duration: 30s, mode: one, selector: {namespaces: [staging]}},
  metadata: {name: web, namespace: staging, uid: "1", resourceVersion: "2", generation: 3, creationTimestamp: "2026-01-05T10:00:00Z",
    finalizers: [chaos-mesh/records], managedFields: [{manager: kubectl}], ownerReferences: [{kind: Schedule, name: nightly}],
    labels: {managed-by: nightly, team: shop}, annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}}}`
	for _, text := range []string{exported, "{apiVersion: v1, kind: List, items: [" + exported + "]}"} {
		wantObject(t, onlyManifest(t, head+"faults: [{name: f, chaosMesh: m.yaml}]", "m.yaml", text),
			`kind: PodChaos, metadata: {name: web, namespace: staging, labels: {team: shop}},
			spec: {action: pod-failure, duration: 30s, mode: one, selector: {namespaces: [staging]}}`)
	}
}
