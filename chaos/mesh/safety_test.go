package mesh_test

import (
	"fmt"
	"os"
	"os/signal"

	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shakedown/shakedown/contract"
)

// longChurn is an entry of faults whose one namespace can be found by its marker.
func longChurn(finalizers string) string {
	return fmt.Sprintf(`
  - name: churn
    at: 0s
    duration: 10m
    namespaceChurn:
      count: 1
      template:
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: marker, labels: {stage: $NAME}, finalizers: [%s]}}
`, finalizers)
}

// longFaults outlasts patience, so a run of it that ends has ended early.
var longFaults = healthyWorkload + longChurn("") + podFailure("10m", "web")

// midFault waits until churn has made a namespace and a PodChaos has taken hold,
// and returns their names.
func (s *stage) midFault() (namespace, podChaos string) {
	s.t.Helper()
	var markers corev1.ConfigMapList
	var faults v1alpha1.PodChaosList
	s.await("both faults", func() bool {
		must(s.t, s.objects.List(s.t.Context(), &markers, client.MatchingLabels{"stage": s.name}))
		must(s.t, s.objects.List(s.t.Context(), &faults, client.InNamespace(s.name)))
		return len(markers.Items) > 0 && len(faults.Items) > 0 && len(faults.Items[0].Status.Experiment.Records) > 0
	})
	return markers.Items[0].Namespace, faults.Items[0].Name
}

func (s *stage) hasNamespace(name string) bool {
	s.t.Helper()
	_, err := s.Client.CoreV1().Namespaces().Get(s.t.Context(), name, metav1.GetOptions{})
	must(s.t, client.IgnoreNotFound(err))
	return !apierrors.IsNotFound(err)
}

func (s *stage) isCleanedUp(namespace string, before map[string]string) {
	s.t.Helper()
	if s.hasNamespace(namespace) {
		s.t.Errorf("the namespace %s is still there", namespace)
	}
	s.unchangedSince(before)
}

func stoppedBy(sent os.Signal) func(*stage) {
	return func(s *stage) {
		s.serveHealthy()
		standIn{stage: s, kinds: []string{"PodChaos"}}.start()
		before := s.versions()
		// Under nohup the command would inherit that the signal is ignored, unless it is handled here.
		handled := make(chan os.Signal, 1)
		signal.Notify(handled, sent)
		run := s.start(longFaults)
		signal.Stop(handled)
		namespace, _ := s.midFault()
		must(s.t, run.cmd.Process.Signal(sent))
		if !run.exits(exitInconclusive).report().Partial {
			s.t.Error("the report is not marked as partial")
		}
		run.finds(contract.Held, cleanedUp)
		s.isCleanedUp(namespace, before)
	}
}

func killedAndCleanedUp(s *stage) {
	s.serveHealthy()
	standIn{stage: s, kinds: []string{"PodChaos"}}.start()
	before := s.versions()
	run := s.start(longFaults)
	namespace, podChaos := s.midFault()
	s.start(longFaults, "--cleanup").exits(exitRefused).says(namespace, "podchaos/"+podChaos, "is still going")
	must(s.t, run.cmd.Process.Kill())
	<-run.done
	if !s.hasNamespace(namespace) || s.versions()["PodChaos "+podChaos] == "" {
		s.t.Fatal("the killed run left nothing to clean up")
	}
	s.start(longFaults, "--cleanup").exits(exitHeld).says(namespace, "podchaos/"+podChaos)
	s.isCleanedUp(namespace, before)
	s.start(longFaults, "--cleanup").exits(exitHeld)
}

func stuckFinalizer(s *stage) {
	s.serveHealthy()
	standIn{stage: s, kinds: []string{"PodChaos"}, stuck: true}.start()
	run := s.start(healthyWorkload+longChurn("example.com/stuck")+podFailure("10m", "web"), "--cleanup-timeout", "10s")
	namespace, podChaos := s.midFault()
	must(s.t, run.cmd.Process.Signal(os.Interrupt))
	run.exits(exitInconclusive).admitsLeaving(namespace, "podchaos/"+podChaos, recordsFinalizer)
	// Taking the finalizer off would hide a fault that may still be acting.
	if !s.hasNamespace(namespace) || s.versions()["PodChaos "+podChaos] == "" {
		s.t.Error("the run forced its way past a finalizer")
	}
}

func apiServerGone(s *stage) {
	s.serveHealthy()
	standIn{stage: s, kinds: []string{"PodChaos"}}.start()
	// An abort condition that can no longer be watched must stop the run.
	run := s.start(longFaults+"invariants: {pods: {selector: app=web, max: 5}}\nabort: {podsAbove: 5}\n", "--cleanup-timeout", "5s")
	namespace, podChaos := s.midFault()
	s.StopAPIServer()
	run.exits(exitInconclusive).admitsLeaving(namespace, "podchaos/"+podChaos, "--cleanup")
}

func meshMissing(s *stage) {
	s.serveHealthy()
	s.isRefused("Chaos Mesh is not installed")
}

// The user may do all that the run needs, except create a PodChaos.
func permissionMissing(s *stage) {
	s.serveHealthy()
	named := metav1.ObjectMeta{Name: s.name}
	s.create(&rbacv1.ClusterRole{ObjectMeta: named, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"*"}, Verbs: []string{"*"}},
		{APIGroups: []string{"chaos-mesh.org"}, Resources: []string{"*"}, Verbs: []string{"get", "list", "watch", "patch", "update", "delete"}},
	}})
	s.create(&rbacv1.ClusterRoleBinding{
		ObjectMeta: named, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: s.name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: s.name}},
	})
	s.kubeconfig = s.KubeconfigFor(s.t, s.name)
	s.isRefused("missing permission: create podchaos")
}

// isRefused watches the namespaces, to see even one that is made and removed again.
func (s *stage) isRefused(phrases ...string) {
	before, namespaces := s.versions(), s.Client.CoreV1().Namespaces()
	list, err := namespaces.List(s.t.Context(), metav1.ListOptions{})
	must(s.t, err)
	changes, err := namespaces.Watch(s.t.Context(), metav1.ListOptions{ResourceVersion: list.ResourceVersion})
	must(s.t, err)
	defer changes.Stop()

	s.start(longFaults).exits(exitRefused).says(phrases...)
	s.unchangedSince(before)
	last := s.name + "-last"
	s.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: last}})
	for change := range changes.ResultChan() {
		if namespace, ok := change.Object.(*corev1.Namespace); ok && namespace.Name == last {
			return
		} else if !ok || change.Type == watch.Added {
			s.t.Fatalf("the refused run led to %s %v", change.Type, change.Object)
		}
	}
	s.t.Error("the watch ended early")
}
