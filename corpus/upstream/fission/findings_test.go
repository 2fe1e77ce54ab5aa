package fission_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	fv1 "github.com/fission/fission/pkg/apis/core/v1"
	"github.com/fission/fission/pkg/executor"
	"github.com/fission/fission/pkg/executor/executortype"
	"github.com/fission/fission/pkg/executor/executortype/poolmgr"
	fetcher "github.com/fission/fission/pkg/fetcher/config"
	fissionfake "github.com/fission/fission/pkg/generated/clientset/versioned/fake"
	"github.com/fission/fission/pkg/generated/informers/externalversions"
	"github.com/fission/fission/pkg/utils"
	"github.com/fission/fission/pkg/utils/manager"
	"go.uber.org/zap"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/features"
	featuretesting "k8s.io/client-go/features/testing"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	metricsfake "k8s.io/metrics/pkg/client/clientset/versioned/fake"
)

// These show what the search reports without the framework, on client-go's fakes and the real clock.

// A rig is Fission's pool manager and its HTTP handler, with one function.
type rig struct {
	kube    *fake.Clientset
	fission *fissionfake.Clientset
	fn      *fv1.Function
	pool    executortype.ExecutorType
	handler http.Handler
}

func newRig() *rig {
	hello := metav1.ObjectMeta{Namespace: "default", Name: "hello", UID: "hello", ResourceVersion: "1"}
	fn := &fv1.Function{ObjectMeta: hello, Spec: fv1.FunctionSpec{Environment: fv1.EnvironmentReference{Namespace: "default", Name: "hello"}}}
	fn.Spec.InvokeStrategy.ExecutionStrategy.ExecutorType = fv1.ExecutorTypePoolmgr
	env := &fv1.Environment{ObjectMeta: hello, Spec: fv1.EnvironmentSpec{Version: 3, Poolsize: 3, Runtime: fv1.Runtime{Image: "runtime"}}}
	r := &rig{kube: fake.NewClientset(), fission: fissionfake.NewSimpleClientset(fn, env), fn: fn}
	r.kube.PrependReactor("create", "deployments", func(a clienttesting.Action) (bool, runtime.Object, error) {
		template := a.(clienttesting.CreateAction).GetObject().(*appsv1.Deployment).Spec.Template
		for i := range 3 {
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint("pod-", i), Labels: template.Labels}}
			pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, PodIP: fmt.Sprint("192.0.2.", i+1), ContainerStatuses: []corev1.ContainerStatus{{Ready: true}}}
			if err := r.kube.Tracker().Add(pod); err != nil {
				return true, nil, err
			}
		}
		return false, nil, nil
	})
	return r
}

// agreeable stands in for the pods.
type agreeable struct{}

func (agreeable) RoundTrip(*http.Request) (*http.Response, error) {
	return httptest.NewRecorder().Result(), nil
}

func (r *rig) start(t *testing.T) {
	featuretesting.SetFeatureDuringTest(t, features.WatchListClient, false) // the fakes cannot stream a list
	transport := http.DefaultTransport
	http.DefaultTransport = agreeable{}
	t.Cleanup(func() { http.DefaultTransport = transport })
	utils.DefaultNSResolver().FissionResourceNS = map[string]string{"default": "default"}
	fission, kube := externalversions.NewSharedInformerFactory(r.fission, 0), informers.NewSharedInformerFactory(r.kube, 0)
	config, err := fetcher.MakeFetcherConfig("/userfunc")
	if err == nil {
		r.pool, err = poolmgr.MakeGenericPoolManager(t.Context(), zap.NewNop(), r.fission, r.kube, metricsfake.NewSimpleClientset(), config, "test",
			map[string]externalversions.SharedInformerFactory{"default": fission}, map[string]informers.SharedInformerFactory{"default": kube}, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	fission.Start(t.Context().Done())
	kube.Start(t.Context().Done())
	fission.WaitForCacheSync(t.Context().Done())
	e, err := executor.MakeExecutor(t.Context(), zap.NewNop(), manager.New(), nil, r.fission, map[fv1.ExecutorType]executortype.ExecutorType{fv1.ExecutorTypePoolmgr: r.pool})
	if err != nil {
		t.Fatal(err)
	}
	r.handler = e.GetHandler()
}

func (r *rig) ask(w http.ResponseWriter) {
	body, _ := json.Marshal(r.fn)
	r.handler.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/v2/getServiceForFunction", bytes.NewReader(body)))
}

// use leases a pod and gives it back, and returns its address.
func (r *rig) use(t *testing.T) string {
	reply := httptest.NewRecorder()
	r.ask(reply)
	if reply.Code != http.StatusOK {
		t.Fatal(reply.Body)
	}
	r.pool.UnTapService(t.Context(), &r.fn.ObjectMeta, reply.Body.String())
	return reply.Body.String()
}

type panickingWriter struct{ http.ResponseWriter }

func (panickingWriter) Write([]byte) (int, error) { panic("in a middleware, say") }

// The pod is counted as busy before the reply is written, and nothing undoes that.
func TestFindingAPanicLeaksALease(t *testing.T) {
	r := newRig()
	r.start(t)
	first := r.use(t)
	if again := r.use(t); again != first {
		t.Fatalf("with no panic it went from %s to %s", first, again)
	}
	func() {
		defer func() { _ = recover() }() // as net/http does
		r.ask(panickingWriter{httptest.NewRecorder()})
	}()
	if r.use(t) == first {
		t.Error("the pod is free again, so the finding is out of date")
	}
}

// The reaper forgets an idle pod before it deletes it, and does not try again.
func TestFindingAFailedDeletionLeavesAPod(t *testing.T) {
	t.Setenv("POOLMGR_OBJECT_REAPER_INTERVAL", "1")
	r := newRig()
	r.fn.Spec.IdleTimeout = new(0)
	if err := r.fission.Tracker().Update(fv1.SchemeGroupVersion.WithResource("functions"), r.fn, "default"); err != nil {
		t.Fatal(err)
	}
	var tries atomic.Int32
	r.kube.PrependReactor("delete", "pods", func(clienttesting.Action) (bool, runtime.Object, error) {
		return tries.Add(1) == 1, nil, apierrors.NewInternalError(errors.New("etcd is electing a leader"))
	})
	r.start(t)
	r.use(t)
	for deadline := time.Now().Add(time.Minute); tries.Load() == 0 && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	time.Sleep(3 * time.Second) // for more rounds of the reaper
	if n := tries.Load(); n != 1 {
		t.Errorf("it tried %d times, so the finding is out of date", n)
	}
}

// An informer that lists again and misses a function reports a tombstone, which handleFuncDelete
// takes for the function.
func TestFindingATombstoneCrashesTheExecutor(t *testing.T) {
	crashed, handlers := make(chan string, 1), utilruntime.PanicHandlers
	utilruntime.ReallyCrash = false
	utilruntime.PanicHandlers = []func(context.Context, any){func(_ context.Context, v any) { crashed <- fmt.Sprint(v) }}
	t.Cleanup(func() { utilruntime.ReallyCrash, utilruntime.PanicHandlers = true, handlers })

	r, deaf := newRig(), watch.NewFake()
	r.fission.PrependWatchReactor("functions", clienttesting.DefaultWatchReactor(deaf, nil))
	r.start(t)
	if err := r.fission.CoreV1().Functions("default").Delete(t.Context(), "hello", metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	deaf.Error(&apierrors.NewResourceExpired("too old resource version").ErrStatus)
	select {
	case v := <-crashed:
		if !strings.Contains(v, "DeletedFinalStateUnknown, not *v1.Function") {
			t.Error(v)
		}
	case <-time.After(time.Minute):
		t.Error("it did not crash, so the finding is out of date")
	}
}
