package mesh_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"sync"
	"syscall"
	"testing"

	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/reference/service"
	"github.com/shakedown/shakedown/internal/reference/servicebugs"
	"github.com/shakedown/shakedown/internal/repotest/controlplane"
	"github.com/shakedown/shakedown/internal/results/steady"
)

const tookHold, cleanedUp = "chaos.faults-took-hold", "chaos.cleaned-up"

// TestRealCluster runs the built command against one control plane, which the
// order of the subtests takes from bare to gone. Each can also be run alone.
func TestRealCluster(t *testing.T) {
	r := newRig(t)
	r.run(t, "mesh-missing", meshMissing)
	// The specimen puts pods in every namespace, so it has the cluster to itself.
	r.run(t, "late-lister", lateListerIsViolated)

	r.InstallChaosMesh(t)
	bystander := r.stage(t, "bystander")
	before := bystander.lookLikeATarget()
	r.run(t, "reference", referenceHolds)
	r.run(t, "field-missing", fieldMissing)
	r.run(t, "no-permission", permissionMissing)
	// These mostly wait, so they go together whatever -parallel says.
	var together sync.WaitGroup
	for name, test := range map[string]func(*stage){
		"every-kind": everyKindTakesHold, "passive-target": passiveTarget, "filtered": namespaceFiltered,
		"selects-nothing": selectsNothing, "no-controller": noController,
		"sigint": stoppedBy(os.Interrupt), "sigterm": stoppedBy(syscall.SIGTERM), "sighup": stoppedBy(syscall.SIGHUP),
		"killed": killedAndCleanedUp, "stuck-finalizer": stuckFinalizer,
	} {
		together.Go(func() { r.run(t, name, test) })
	}
	together.Wait()
	bystander.unchangedSince(before)

	r.run(t, "api-server-gone", apiServerGone)
}

// lookLikeATarget gives the namespace all that the experiments select in theirs,
// and labels as if they had been copied from one that a run made.
func (s *stage) lookLikeATarget() (versions map[string]string) {
	copied := []byte(`{"metadata": {"labels": {"shakedown-experiment": "killed", "shakedown-run": "copied"}}}`)
	_, err := s.Client.CoreV1().Namespaces().Patch(s.t.Context(), s.name, types.MergePatchType, copied, metav1.PatchOptions{})
	must(s.t, err)
	s.addPod("web", map[string]string{"app": "web", "executorType": "poolmgr", "managed": "false"})
	s.create(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "marker"}})
	theirs := &v1alpha1.PodChaos{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "theirs"}}
	theirs.Spec.Action, theirs.Spec.Mode = v1alpha1.PodFailureAction, v1alpha1.AllMode
	s.create(theirs)
	return s.versions()
}

const functionWorkload = `
workload: {url: "$URL/fission-function/{namespace}/hello", rate: 4, timeout: 30s}
steady: 2s
recovery: 5s
`

func referenceHolds(s *stage) {
	reference := service.Experiment()
	env := s.serve(reference.Start)
	must(s.t, reference.Setup(s.t.Context(), env, s.name))
	s.await("the service", func() bool { return reference.Work(s.t.Context(), env, s.name) == nil })

	run := s.start(functionWorkload + `
faults:
  - name: churn
    at: 0s
    duration: 6s
    namespaceChurn:
      count: 2
      template:
        - apiVersion: v1
          kind: ConfigMap
          metadata: {name: runtime, labels: {shakedown.dev/kind: environment}}
          data: {spec: '{"image": "runtime", "poolsize": 1}'}
        - apiVersion: v1
          kind: ConfigMap
          metadata: {name: hello, labels: {shakedown.dev/kind: function}}
          data: {spec: '{"environment": {"name": "runtime"}, "concurrency": 4}'}
  - name: kills
    at: 8s
    duration: 4s
    podKill: {namespace: $NAME, selector: executorType=poolmgr, count: 2}
  - name: panics
    at: 9s
    duration: 4s
    handlerPanic: {secret: {env: PANIC_SECRET}, where: "point:router.leased", share: 0.5}
invariants:
  successRate: {min: 1, when: afterRecovery}
  pods: {namespace: "{namespace}", selector: executorType=poolmgr, spare: 1, max: 4, reuse: true}
  metric: {url: $URL/metrics, name: fission_executor_pool_panics_total, max: 0}
`).exits(exitHeld)
	run.finds(contract.Held, steady.State.Name, steady.Recovers.Name, steady.LateNamespace.Name,
		steady.ReusesPods.Name, steady.PodsWithinBounds.Name, "service.success-rate", "service.metric")
	if n := run.fired(); n != 3 {
		s.t.Errorf("%d faults took hold, want 3", n)
	}
	run.keepsSecret()
	for _, invariant := range reference.Invariants {
		s.await(invariant.Name, func() bool { return invariant.Check(s.t.Context(), env) == nil })
	}
}

func lateListerIsViolated(s *stage) {
	must(s.t, servicebugs.Deploy(s.t.Context(), s.Client, s.name))
	env := s.serve(func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
		return servicebugs.StartLateLister(ctx, servicebugs.Config{Kube: env.Kube, HTTP: env.HTTP, URL: env.URL, PodPort: controlplane.PodPort})
	})
	s.await("the service", func() bool { return servicebugs.Call(s.t.Context(), env.HTTP, s.url, s.name) == nil })

	run := s.start(functionWorkload + `
faults:
  - name: churn
    at: 0s
    duration: 1s
    namespaceChurn:
      count: 1
      template:
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: hello}, data: {generation: "1"}}
invariants:
  pods: {namespace: "{namespace}", selector: executorType=poolmgr, spare: 1, max: 4, reuse: true}
`).exits(exitViolated)
	run.finds(contract.Held, steady.State.Name)
	run.finds(contract.Violated, steady.ReusesPods.Name, steady.LateNamespace.Name)
}

const healthyWorkload = `
workload: {url: $URL, rate: 5, timeout: 30s}
steady: 1s
recovery: 1s
faults:
`

// meshFault is an entry of faults that selects the pods with this app label.
func meshFault(name, duration, kind, app, spec string) string {
	return fmt.Sprintf(`
  - name: %s
    at: 0s
    duration: %s
    chaosMesh:
      apiVersion: chaos-mesh.org/v1alpha1
      kind: %s
      metadata: {name: %[1]s, namespace: $NAME}
      spec: {mode: all, selector: {namespaces: [$NAME], labelSelectors: {app: %[4]s}}, %s}
`, name, duration, kind, app, spec)
}

func podFailure(duration, app string) string {
	return meshFault("fail", duration, "PodChaos", app, "action: pod-failure")
}

func selectsNothing(s *stage) {
	s.serveHealthy()
	standIn{stage: s, kinds: []string{"PodChaos"}}.start()
	s.isInconclusive(podFailure("15s", "nothing"), "it selected nothing")
}

func noController(s *stage) {
	s.serveHealthy()
	s.isInconclusive(podFailure("15s", "web"), "is the Chaos Mesh controller running?")
}

func (s *stage) isInconclusive(fault, why string) {
	before := s.versions()
	run := s.start(healthyWorkload + fault).exits(exitInconclusive)
	run.says(why)
	run.finds(contract.Inconclusive, tookHold)
	if run.fired() != 0 {
		s.t.Error("the report says that the fault took hold")
	}
	s.unchangedSince(before)
}
