// Package fission_test runs Fission's executor, unchanged. It is a module of its own because
// Fission does not compile beside a controller-runtime later than v0.22.
package fission_test

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	fv1 "github.com/fission/fission/pkg/apis/core/v1"
	"github.com/fission/fission/pkg/crd"
	"github.com/fission/fission/pkg/executor"
	"github.com/fission/fission/pkg/executor/client"
	"github.com/fission/fission/pkg/generated/clientset/versioned"
	"github.com/fission/fission/pkg/utils"
	"github.com/fission/fission/pkg/utils/loggerfactory"
	"github.com/fission/fission/pkg/utils/manager"
	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/chaos/kube"
)

var experiment = chaos.Experiment{
	Name: "fission", Main: runExecutor, Setup: deploy, Work: call,
	CRDs: []kube.CRD{{Group: "fission.io", Version: "v1", Kind: "Function"}, {Group: "fission.io", Version: "v1", Kind: "Environment"}},
	Pods: &chaos.Pods{Spare: 1, IdleTimeout: 2 * time.Minute, IsWork: func(r *http.Request) bool { return r.URL.Port() == "8888" }},
	Waive: map[string]string{
		"service.late-namespace":    "it serves a fixed list of namespaces",
		"service.namespace-cleanup": "it watches those on the list for good",
	},
}

func runExecutor() {
	utils.DefaultNSResolver().FissionResourceNS = map[string]string{"early": "early", "late": "late"}
	tasks := manager.New()
	if executor.StartExecutor(signals.SetupSignalHandler(), crd.NewClientGenerator(), loggerfactory.GetLogger(), tasks, 8888) == nil {
		tasks.Wait()
	}
}

func deploy(ctx context.Context, env *chaos.Env, ns string) error {
	api, hello := versioned.NewForConfigOrDie(env.Config).CoreV1(), metav1.ObjectMeta{Name: "hello"}
	fn := &fv1.Function{ObjectMeta: hello, Spec: fv1.FunctionSpec{Environment: fv1.EnvironmentReference{Namespace: ns, Name: hello.Name}}}
	fn.Spec.InvokeStrategy.ExecutionStrategy.ExecutorType = fv1.ExecutorTypePoolmgr
	runtime := &fv1.Environment{ObjectMeta: hello, Spec: fv1.EnvironmentSpec{Version: 3, Poolsize: 1, Runtime: fv1.Runtime{Image: "runtime"}}}
	_, err1 := env.Kube.CoreV1().ServiceAccounts(ns).Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: fv1.FissionFetcherSA}}, metav1.CreateOptions{})
	_, err2 := api.Environments(ns).Create(ctx, runtime, metav1.CreateOptions{})
	_, err3 := api.Functions(ns).Create(ctx, fn, metav1.CreateOptions{})
	return errors.Join(err1, err2, err3)
}

// call does what Fission's router does: it leases a pod, calls it, and gives it back.
func call(ctx context.Context, env *chaos.Env, ns string) error {
	fn, err := versioned.NewForConfigOrDie(env.Config).CoreV1().Functions(ns).Get(ctx, "hello", metav1.GetOptions{})
	if err != nil {
		return err
	}
	leases := client.MakeClient(zap.NewNop(), env.URL+":8888")
	address, err := leases.GetServiceForFunction(ctx, fn)
	if err != nil {
		return err
	}
	defer func() {
		_ = leases.UnTapService(context.WithoutCancel(ctx), fn.ObjectMeta, fv1.ExecutorTypePoolmgr, &url.URL{Scheme: "http", Host: address})
	}()
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address, nil)
	resp, err := env.HTTP.Do(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}
