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
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

var seeds = flag.Int64("seeds", 1, "how many seeds must find the planted bug")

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
	if len(missed) > 0 {
		t.Errorf("the seeds %v missed the bug", missed)
	}
}

func TestHoldsThroughTheWholeSweep(t *testing.T) {
	thorough.Only(t)
	r := chaos.Search(t, experiment)
	if bad := r.With(contract.Violated, contract.Inconclusive); len(bad) > 0 || r.Result("service.swept").Verdict != contract.Held {
		t.Error(r.Results)
	}
}

func TestRecoversFromAPanicInReconcile(t *testing.T) {
	r := chaos.Replay(t, experiment, corpus.Scenario{Steps: []corpus.Step{{Do: "panic-in-call"}, {Do: "work"}}})
	if bad := r.With(contract.Violated, contract.Inconclusive); len(bad) > 0 || r.Result("service.recovers").Verdict != contract.Held {
		t.Error(r.Results)
	}
	if !slices.ContainsFunc(r.Targets[0].Faults, func(f report.Fault) bool { return f.Name == "panic-in-call" && f.Fired > 0 }) {
		t.Error("no panic was injected into Reconcile")
	}
}
