package mesh_test

import (
	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/results/steady"
)

const scheduleAndWorkflow = `
  - name: schedule
    duration: 15s
    chaosMesh:
      apiVersion: chaos-mesh.org/v1alpha1
      kind: Schedule
      metadata: {name: nightly, resourceVersion: "12345", uid: 6f1c1a3e, generation: 5}
      spec: {schedule: "@every 1h", type: PodChaos, podChaos: &kill {action: pod-kill, mode: one, selector: {}}}
  - name: workflow
    chaosMesh:
      apiVersion: chaos-mesh.org/v1alpha1
      kind: Workflow
      spec:
        entry: all
        templates:
          - {name: all, templateType: Serial, children: [wait, kill]}
          - {name: wait, templateType: Suspend, deadline: 1s}
          - {name: kill, templateType: PodChaos, deadline: 14s, podChaos: *kill}
`

// Only the API server judges these manifests. Nothing here can make them act.
func everyKindTakesHold(s *stage) {
	s.serveHealthy()
	controller, experiment := standIn{stage: s}, healthyWorkload+scheduleAndWorkflow
	for _, f := range []struct{ name, kind, spec string }{
		{"fail", "PodChaos", "action: pod-failure"},
		{"network", "NetworkChaos", "action: delay, delay: {latency: 10ms}"},
		{"http", "HTTPChaos", "target: Request, port: 8888, abort: true"},
		{"time", "TimeChaos", "timeOffset: -10m"},
		{"stress", "StressChaos", "stressors: {cpu: {workers: 1, load: 10}}"},
		{"io", "IOChaos", "action: fault, errno: 5, volumePath: /data"},
		{"dns", "DNSChaos", "action: error"},
		{"jvm", "JVMChaos", "action: gc"},
		{"kernel", "KernelChaos", "failKernRequest: {failtype: 0}"},
		{"block", "BlockChaos", "action: delay, volumeName: data, delay: {latency: 1s}"},
	} {
		controller.kinds = append(controller.kinds, f.kind)
		experiment += meshFault(f.name, "15s", f.kind, "web", f.spec)
	}
	controller.start()
	before := s.versions()
	run := s.start(experiment).exits(exitHeld)
	run.finds(contract.Held, steady.Recovers.Name, tookHold, cleanedUp)
	if n := run.fired(); n != 12 {
		s.t.Errorf("%d faults took hold, want 12", n)
	}
	s.unchangedSince(before)
}

func passiveTarget(s *stage) {
	s.serveHealthy()
	s.addPod("db", map[string]string{"app": "db"})
	standIn{stage: s, kinds: []string{"NetworkChaos"}, daemonError: "unknown qdisc"}.start()
	const delay = "action: delay, delay: {latency: 10ms}, target: {mode: all, selector: {labelSelectors: {app: db}}}"
	s.isInconclusive(meshFault("slow", "15s", "NetworkChaos", "web", delay), s.name+"/web: unknown qdisc")
}

func namespaceFiltered(s *stage) {
	s.serveHealthy()
	standIn{stage: s, kinds: []string{"PodChaos"}, filter: true}.start()
	s.isInconclusive(podFailure("15s", "web"), "skips filtered for lack of the annotation chaos-mesh.org/inject=enabled")
}

// fieldMissing leaves NetworkChaos as Chaos Mesh 2.8.3 has it, with no partitionBehavior.
func fieldMissing(s *stage) {
	s.serveHealthy()
	crd := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}}
	crd.SetName("networkchaos.chaos-mesh.org")
	const remove = `[{"op": "remove", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/partitionBehavior"}]`
	must(s.t, s.objects.Patch(s.t.Context(), crd, client.RawPatch(types.JSONPatchType, []byte(remove))))
	s.await("the older schema", func() bool {
		probe := &v1alpha1.NetworkChaos{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "probe"}}
		probe.Spec.Action, probe.Spec.Mode, probe.Spec.PartitionBehavior = v1alpha1.PartitionAction, v1alpha1.AllMode, "reject"
		return apierrors.IsBadRequest(s.objects.Create(s.t.Context(), probe, client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict)))
	})
	s.start(healthyWorkload+meshFault("cut", "1s", "NetworkChaos", "web", "action: partition, partitionBehavior: reject")).
		exits(exitRefused).says("the installed Chaos Mesh lacks a field", "spec.partitionBehavior")
}
