package executor_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/impl/executor"
	"github.com/shakedown/shakedown/impl/registry"
	"github.com/shakedown/shakedown/impl/router"
	"github.com/shakedown/shakedown/internal/reference/fission"
)

// A rig is an executor and a router on a simulated cluster, with one function in "default".
type rig struct {
	*testing.T
	cluster  *kube.Cluster
	network  *kube.Network
	kube     kubernetes.Interface
	http     *http.Client
	fn       fission.Function
	executor *executor.Executor
	router   *router.Router
	crash    func()
}

func run(t *testing.T, spec fission.FunctionSpec, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, network: kube.NewNetwork()}
		r.http = &http.Client{Transport: r.network}
		r.cluster = kube.NewCluster(kube.Options{Network: r.network, Serve: servePod})
		var err error
		_, r.kube, err = kube.Connect(r.cluster)
		r.must(err)
		defer func() {
			r.crash()
			r.cluster.Close()
			sleep(time.Minute)
		}()
		r.start()
		r.fn = r.deploy("default", spec)
		test(r)
	})
}

// servePod echoes the body after its own name. The query may say how long to take.
func servePod(pod *corev1.Pod) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d, _ := time.ParseDuration(r.URL.Query().Get("take"))
		select {
		case <-time.After(d):
		case <-r.Context().Done():
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s", pod.Name, body)
	})
}

func (r *rig) start() {
	ctx, cancel := context.WithCancel(r.Context())
	log := slog.New(slog.DiscardHandler)
	namespaces, err := registry.Start(ctx, registry.Config{Kube: r.kube, Log: log})
	r.must(err)
	r.executor, err = executor.Start(ctx, executor.Config{Kube: r.kube, HTTP: r.http, Registry: namespaces, Log: log})
	r.must(err)
	r.router, err = router.Start(ctx, router.Config{HTTP: r.http, Registry: namespaces, ExecutorURL: "http://executor", MaxBody: 64, Log: log})
	r.must(err)
	stopExecutor, stopRouter := r.network.Serve("executor", r.executor), r.network.Serve("router", r.router)
	r.crash = func() { cancel(); stopExecutor(); stopRouter() }
}

func (r *rig) deploy(namespace string, spec fission.FunctionSpec) fission.Function {
	if !r.cluster.HasNamespace(namespace) {
		r.must(r.cluster.CreateNamespace(namespace))
	}
	specs := r.kube.CoreV1().ConfigMaps(namespace)
	_, err := specs.Create(r.Context(), fission.Environment{Name: "go", Image: "go:1", PoolSize: 1}.ConfigMap(), metav1.CreateOptions{})
	r.must(err)
	spec.Environment.Name = "go"
	stored, err := specs.Create(r.Context(), fission.Function{Metadata: fission.Metadata{Name: "hello"}, Spec: spec}.ConfigMap(), metav1.CreateOptions{})
	r.must(err)
	fn, err := fission.ParseFunction(stored)
	r.must(err)
	sleep(2 * time.Second)
	return fn
}

func (r *rig) store(cm *corev1.ConfigMap) {
	_, err := r.kube.CoreV1().ConfigMaps("default").Update(r.Context(), cm, metav1.UpdateOptions{})
	r.must(err)
	sleep(2 * time.Second)
}

func sleep(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// send returns the body of the reply, whose status must be want.
func (r *rig) send(want int, method, url, lease, body string) string {
	r.Helper()
	req, err := http.NewRequestWithContext(r.Context(), method, url, strings.NewReader(body))
	r.must(err)
	req.Header.Set(fission.LeaseHeader, lease)
	resp, err := r.http.Do(req)
	r.must(err)
	reply, err := io.ReadAll(resp.Body)
	r.must(err)
	r.must(resp.Body.Close())
	if resp.StatusCode != want {
		r.Errorf("%s %s: got %d %s, want %d", method, url, resp.StatusCode, reply, want)
	}
	return string(reply)
}

func text[B fission.Function | fission.Tap](body B) string {
	b, _ := json.Marshal(body)
	return string(b)
}

func (r *rig) acquire(want int, lease string) string {
	r.Helper()
	return r.send(want, "POST", "http://executor"+fission.AcquirePath, lease, text(r.fn))
}

func (r *rig) tap(address, lease string) string {
	return text(fission.Tap{FnMetadata: r.fn.Metadata, FnExecutorType: "poolmgr", ServiceURL: address, Lease: lease})
}

func (r *rig) release(address, lease string) {
	r.Helper()
	r.send(200, "POST", "http://executor"+fission.ReleasePath, "", r.tap(address, lease))
}

// call goes through the router, and returns the name of the pod that answered.
func (r *rig) call(want int, path string) string {
	r.Helper()
	return r.send(want, "GET", "http://router/fission-function/"+path, "", "")
}

func (r *rig) wantMetric(line string) {
	r.Helper()
	if got := r.send(200, "GET", "http://executor/metrics", "", ""); !strings.Contains(got, "\n"+line+"\n") {
		r.Errorf("the metrics lack %q:\n%s", line, got)
	}
}

func (r *rig) wantActive(n int) {
	r.Helper()
	r.wantMetric(fmt.Sprint("fission_executor_active_requests ", n))
}

func (r *rig) wantPods(selector string, n int) {
	r.Helper()
	sleep(2 * time.Second)
	list, err := r.kube.CoreV1().Pods("").List(r.Context(), metav1.ListOptions{LabelSelector: selector})
	r.must(err)
	got := 0
	for _, pod := range list.Items {
		if pod.DeletionTimestamp == nil {
			got++
		}
	}
	if got != n {
		r.Errorf("%d pods match %q, want %d", got, selector, n)
	}
}
