package mesh_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/chaos/fault"
	"github.com/shakedown/shakedown/internal/reference/fission"
	"github.com/shakedown/shakedown/internal/reference/service"
	"github.com/shakedown/shakedown/internal/repotest/controlplane"
)

// patience bounds every wait. Only a test that fails waits it out.
const patience = 3 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A rig is what the tests share.
type rig struct {
	*controlplane.Plane
	objects client.Client
	runner  string
}

func newRig(t *testing.T) *rig {
	ctrllog.SetLogger(logr.Discard())
	r := &rig{Plane: controlplane.Start(t), runner: buildRunner(t)}
	scheme := runtime.NewScheme()
	must(t, clientgoscheme.AddToScheme(scheme))
	must(t, v1alpha1.AddToScheme(scheme))
	var err error
	r.objects, err = client.New(r.Config, client.Options{Scheme: scheme})
	must(t, err)
	reference := service.Experiment().Pods.Serve
	r.RunPods(t, func(pod *corev1.Pod) http.Handler {
		if pod.Labels[fission.KindLabel] != "" {
			return reference(pod)
		}
		return answerOK
	})
	return r
}

var answerOK = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})

// A stage is one test's part of the rig. Its name is that of the test, of its
// namespace and of its experiment.
type stage struct {
	*rig
	t                     *testing.T
	name, url, kubeconfig string
	// tmp is the temporary folder of its commands, where they look for each other.
	tmp string
}

func (r *rig) run(t *testing.T, name string, test func(*stage)) {
	t.Run(name, func(t *testing.T) { test(r.stage(t, name)) })
}

func (r *rig) stage(t *testing.T, name string) *stage {
	s := &stage{rig: r, t: t, name: name, kubeconfig: r.Kubeconfig, tmp: t.TempDir()}
	s.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	// The controller manager adds this, and then leaves the namespace alone.
	s.await("the service account", func() bool {
		return s.objects.Get(t.Context(), client.ObjectKey{Namespace: name, Name: "default"}, &corev1.ServiceAccount{}) == nil
	})
	return s
}

func (s *stage) create(object client.Object) {
	s.t.Helper()
	must(s.t, s.objects.Create(s.t.Context(), object))
}

func (s *stage) await(what string, holds func() bool) {
	s.t.Helper()
	err := wait.PollUntilContextTimeout(s.t.Context(), 250*time.Millisecond, patience, true,
		func(context.Context) (bool, error) { return holds(), nil })
	if err != nil {
		s.t.Fatalf("gave up waiting for %s", what)
	}
}

// serve starts a service behind the fault middleware, on a socket at s.url.
func (s *stage) serve(start func(context.Context, *chaos.Env) (http.Handler, error)) *chaos.Env {
	s.t.Helper()
	server := httptest.NewUnstartedServer(nil)
	s.url = "http://" + server.Listener.Addr().String()
	env := &chaos.Env{Kube: s.Client, Config: s.Config, HTTP: &http.Client{Transport: &http.Transport{}}, URL: s.url}
	s.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		env.HTTP.CloseIdleConnections()
	})
	handler, err := start(s.t.Context(), env)
	must(s.t, err)
	server.Config.Handler = fault.Middleware(panicSecret, handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // its panics are meant
	server.Start()
	return env
}

// serveHealthy starts a service that no fault can harm, and gives it a running
// pod with the label app=web.
func (s *stage) serveHealthy() {
	s.t.Helper()
	s.serve(func(context.Context, *chaos.Env) (http.Handler, error) { return answerOK, nil })
	s.addPod("web", map[string]string{"app": "web"})
}

func (s *stage) addPod(name string, labels map[string]string) {
	s.t.Helper()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: name, Labels: labels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "example.invalid/main"}}},
	}
	s.create(pod)
	s.await("the pod to run", func() bool {
		must(s.t, s.objects.Get(s.t.Context(), client.ObjectKeyFromObject(pod), pod))
		return pod.Status.Phase == corev1.PodRunning
	})
}

// versions maps the namespace, and the objects in it, to their resource versions.
func (s *stage) versions() map[string]string {
	s.t.Helper()
	namespace, err := s.Client.CoreV1().Namespaces().Get(s.t.Context(), s.name, metav1.GetOptions{})
	must(s.t, err)
	found := map[string]string{"Namespace": namespace.ResourceVersion}
	for kind, apiVersion := range map[string]string{
		"Pod": "v1", "ConfigMap": "v1", "ServiceAccount": "v1", "PodChaos": v1alpha1.SchemeGroupVersion.String(),
	} {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: apiVersion, Kind: kind + "List"}}
		if err := s.objects.List(s.t.Context(), list, client.InNamespace(s.name)); !meta.IsNoMatchError(err) {
			must(s.t, err)
		}
		for _, item := range list.Items {
			found[kind+" "+item.Name] = item.ResourceVersion
		}
	}
	return found
}

func (s *stage) unchangedSince(before map[string]string) {
	s.t.Helper()
	if diff := cmp.Diff(before, s.versions()); diff != "" {
		s.t.Errorf("the namespace %s changed (-before +after):\n%s", s.name, diff)
	}
}
