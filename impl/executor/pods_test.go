package executor_test

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shakedown/shakedown/internal/reference/fission"
)

func TestTenCallsUseOnePod(t *testing.T) {
	run(t, plain, func(r *rig) {
		r.wantPods("", 1)
		for range 10 {
			r.call(200, "hello")
		}
		r.wantPods("executorType=poolmgr,environmentName=go,managed=true", 1)
		r.wantPods("managed=false,functionName=hello,functionNamespace=default,functionUid="+string(r.fn.Metadata.UID), 1)
		sleep(110 * time.Second)
		r.wantPods("", 2)
		sleep(10 * time.Second)
		r.wantPods("", 1)
	})
}

func TestOnceOnly(t *testing.T) {
	run(t, fission.FunctionSpec{OnceOnly: true}, func(r *rig) {
		if a, b := r.call(200, "hello"), r.call(200, "hello"); a == b {
			r.Errorf("pod %s served twice", a)
		}
		r.wantPods("managed=false", 0)
	})
}

func TestRetainPods(t *testing.T) {
	run(t, fission.FunctionSpec{RetainPods: 1, IdleTimeout: 5}, func(r *rig) {
		a, b := r.acquire(200, ""), r.acquire(200, "")
		r.release(a, "")
		r.release(b, "")
		sleep(time.Minute)
		r.wantPods("managed=false", 1)
	})
}

func TestUpdatesAndDeletesRetirePods(t *testing.T) {
	run(t, plain, func(r *rig) {
		r.call(200, "hello")
		r.fn.Spec.Source = "new"
		r.store(r.fn.ConfigMap())
		r.wantPods("managed=false", 0)

		r.call(200, "hello")
		r.store(fission.Environment{Name: "go", Image: "go:2", PoolSize: 3}.ConfigMap())
		r.wantPods("managed=false", 0)
		r.wantPods("managed=true", 3)

		r.call(200, "hello")
		r.must(r.kube.CoreV1().ConfigMaps("default").Delete(r.Context(), "hello", metav1.DeleteOptions{}))
		r.wantPods("managed=false", 0)
		r.call(404, "hello")
		r.must(r.kube.CoreV1().ConfigMaps("default").Delete(r.Context(), "go", metav1.DeleteOptions{}))
		r.wantPods("", 0)
	})
}

func TestInvalidFunctionSaysWhy(t *testing.T) {
	run(t, plain, func(r *rig) {
		for spec, mention := range map[string]string{
			`{`:  "data.spec",
			`{}`: "no environment",
			`{"environment":{"name":"go"},"concurrency":-1}`: "negative",
			`{"environment":{"name":"go","namespace":"x"}}`:  "another namespace",
		} {
			cm := r.fn.ConfigMap()
			cm.Data["spec"] = spec
			r.store(cm)
			if got := r.call(503, "hello"); !strings.Contains(got, mention) {
				r.Errorf("%s: got %q, which lacks %q", spec, got, mention)
			}
		}
	})
}

func TestRestartAdoptsWarmPodsOnly(t *testing.T) {
	run(t, plain, func(r *rig) {
		r.acquire(200, "a")
		r.wantPods("", 2)
		warm := r.cluster.Pods()[1]
		r.crash()
		r.start()
		r.wantPods("", 1)
		if got := r.call(200, "hello"); got != warm.Name+" " {
			r.Errorf("pod %s answered, want %s", got, warm.Name)
		}
	})
}
