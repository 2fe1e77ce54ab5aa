package reconciler

import (
	"context"
	"flag"
	"net/http"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

var seeds = flag.Int64("seeds", 4, "how many seeds must find the planted bug")

// startScoped has the planted bug: it watches only the namespaces that it finds at the start.
func startScoped(ctx context.Context, env *chaos.Env) (http.Handler, error) {
	list, err := env.Kube.CoreV1().Namespaces().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	scope := map[string]cache.Config{}
	for _, ns := range list.Items {
		scope[ns.Name] = cache.Config{}
	}
	return nil, start(ctx, env, manager.Options{Cache: cache.Options{DefaultNamespaces: scope}})
}

func TestNamespaceBugIsFound(t *testing.T) {
	const invariant = "service.late-namespace"
	buggy := experiment
	buggy.Name, buggy.Start = "scoped-reconciler", startScoped
	var missed []int64
	for seed := int64(1); seed <= *seeds; seed++ {
		r := chaos.Search(t, buggy, props.Seed(seed), props.Until(invariant), props.InProcess())
		if !slices.ContainsFunc(r.Results, func(r report.Result) bool { return r.Invariant == invariant && r.Verdict == contract.Violated }) {
			missed = append(missed, seed)
		}
	}
	t.Logf("found for %d of %d seeds", *seeds-int64(len(missed)), *seeds)
	if len(missed) > 1 {
		t.Errorf("the seeds %v missed the bug, want at most one to", missed)
	}
}

func TestHoldsThroughPanicsInReconcile(t *testing.T) {
	r := chaos.Search(t, experiment, props.Effort(0.2))
	for _, result := range r.Results {
		if result.Verdict == contract.Violated || result.Verdict == contract.Inconclusive {
			t.Errorf("%s is %v: %s", result.Invariant, result.Verdict, result.Reason)
		}
	}
	target := r.Targets[0]
	t.Logf("%d scenarios in %v, with the faults %v", target.Scenarios, target.Elapsed, target.Faults)
	if !slices.ContainsFunc(target.Faults, func(f report.Fault) bool { return f.Name == "panic-in-call" && f.Fired > 0 }) {
		t.Error("no panic was injected into Reconcile")
	}
}
