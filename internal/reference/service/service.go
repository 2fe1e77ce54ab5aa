// Package service puts the reference executor and router under chaos.
package service

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/impl/executor"
	"github.com/shakedown/shakedown/impl/registry"
	"github.com/shakedown/shakedown/impl/router"
	"github.com/shakedown/shakedown/internal/reference/fission"
)

const (
	function    = "hello"
	environment = "runtime"
	warmPods    = 1
	maxPods     = 4
	idleSeconds = 120
)

// Experiment returns the reference service, with one function in each namespace.
func Experiment() chaos.Experiment {
	return chaos.Experiment{
		Name: "reference-executor", Start: start, Setup: setup, Update: update, Work: work,
		Pods: &chaos.Pods{
			Spare: warmPods, Max: maxPods, PerPod: 1, IdleTimeout: idleSeconds * time.Second,
			Serve:  newRuntime,
			IsWork: func(r *http.Request) bool { return r.URL.Path != fission.SpecializePath },
		},
		Invariants: []chaos.Invariant{{
			Name:      "executor.active-returns-to-zero",
			Guarantee: "When no request is running, no lease is held.",
			Check:     isZero("fission_executor_active_requests"),
		}, {
			// The pool contains these, so they cannot be seen from outside.
			Name:      "executor.no-pool-panic",
			Guarantee: "Nothing panics while a pod is made, validated or deleted.",
			Check:     isZero("fission_executor_pool_panics_total"),
		}},
	}
}

// start serves both at one URL. The router still reaches the executor over the network.
func start(ctx context.Context, env *chaos.Env) (http.Handler, error) {
	log := slog.New(slog.DiscardHandler)
	namespaces, err := registry.Start(ctx, registry.Config{Kube: env.Kube, Log: log})
	if err != nil {
		return nil, err
	}
	pods, err := executor.Start(ctx, executor.Config{Kube: env.Kube, HTTP: env.HTTP, Registry: namespaces, Queue: 64, Log: log})
	if err != nil {
		return nil, err
	}
	calls, err := router.Start(ctx, router.Config{HTTP: env.HTTP, Registry: namespaces, ExecutorURL: env.URL, Log: log})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/fission-function/", calls)
	mux.Handle("/", pods)
	return mux, nil
}

func hello(namespace, source string) fission.Function {
	return fission.Function{
		Metadata: fission.Metadata{Namespace: namespace, Name: function},
		Spec: fission.FunctionSpec{
			Environment: fission.EnvironmentRef{Name: environment},
			Source:      source, Concurrency: maxPods, IdleTimeout: idleSeconds,
		},
	}
}

func setup(ctx context.Context, env *chaos.Env, namespace string) error {
	specs := env.Kube.CoreV1().ConfigMaps(namespace)
	runtime := fission.Environment{Namespace: namespace, Name: environment, Image: "runtime", PoolSize: warmPods}
	if _, err := specs.Create(ctx, runtime.ConfigMap(), metav1.CreateOptions{}); err != nil {
		return err
	}
	_, err := specs.Create(ctx, hello(namespace, "first").ConfigMap(), metav1.CreateOptions{})
	return err
}

func update(ctx context.Context, env *chaos.Env, namespace string) error {
	specs := env.Kube.CoreV1().ConfigMaps(namespace)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		stored, err := specs.Get(ctx, function, metav1.GetOptions{})
		if err != nil {
			return err
		}
		stored.Data = hello(namespace, "after "+stored.ResourceVersion).ConfigMap().Data
		_, err = specs.Update(ctx, stored, metav1.UpdateOptions{})
		return err
	})
}

func work(ctx context.Context, env *chaos.Env, namespace string) error {
	got, err := get(ctx, env, "/fission-function/"+namespace+"/"+function)
	if want := greeting(namespace, function); err == nil && got != want {
		return fmt.Errorf("got %q, want %q", got, want)
	}
	return err
}

func isZero(metric string) func(context.Context, *chaos.Env) error {
	return func(ctx context.Context, env *chaos.Env) error {
		text, err := get(ctx, env, "/metrics")
		if err != nil {
			return err
		}
		for line := range strings.SplitSeq(text, "\n") {
			if value, ok := strings.CutPrefix(line, metric+" "); ok && value == "0" {
				return nil
			} else if ok {
				return fmt.Errorf("%s is %s, want 0", metric, value)
			}
		}
		return fmt.Errorf("/metrics has no %s", metric)
	}
}

func get(ctx context.Context, env *chaos.Env, path string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, env.URL+path, nil)
	if err != nil {
		return "", err
	}
	resp, err := env.HTTP.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close() //nolint:errcheck // it has been read
	body, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %d %s", path, resp.StatusCode, strings.TrimSpace(string(body)))
	}
	return string(body), err
}
