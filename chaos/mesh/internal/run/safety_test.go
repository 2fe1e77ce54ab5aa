package run

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/results/steady"
)

func (g *rig) isRefused(phrases ...string) {
	g.Helper()
	rep, err := g.try(g.Context())
	if err == nil || rep != nil || g.writes.Load() > 0 {
		g.Fatalf("got %v, %v and %d changes, want only an error", rep, err, g.writes.Load())
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			g.Errorf("%v\nwant it to say %q", err, phrase)
		}
	}
}

func TestPreflight(t *testing.T) {
	scene(t, "all problems at once", func(g *rig) {
		g.e.Namespaces = append(g.e.Namespaces, "absent")
		g.denied, g.refuseDryRuns = []string{"delete pods"}, true
		g.addKill()
		g.addChaos()
		g.add(spec.Fault{ChaosMesh: manifestOf("TimeChaos")})
		g.addChurn(1, object("example.com/v1", "Planet", "mars", nil), object("example.com/v1", "Moon", "io", nil), object("v1", "ConfigMap", "bad", nil))
		g.isRefused("namespace absent does not exist", "missing permission: delete pods in staging", "fault-b: the API server refuses it",
			"Chaos Mesh is not installed", "Planet belongs to no namespace", "no kind Moon", "refuses ConfigMap bad")
	})
	scene(t, "no cluster", func(g *rig) {
		g.gone.Store(true)
		g.isRefused("cannot reach the cluster")
	})
}

func TestCleanup(t *testing.T) {
	scene(t, "after a killed run", func(g *rig) {
		g.addChaos()
		g.addChurn(1)
		churn := g.e.Faults[1].NamespaceChurn
		_, chaos := g.manifest(g.e.Faults[0].ChaosMesh)
		_, err := g.create(g.Context(), podChaos, chaos)
		g.must(err)
		left, copied, foreign := g.newNamespace(churn), g.newNamespace(churn), g.newNamespace(churn)
		copied.SetName("bystander")
		foreign.SetLabels(map[string]string{experimentLabel: "another", runLabel: "earlier"})
		for _, ns := range []*unstructured.Unstructured{left, copied, foreign} {
			_, err = g.create(g.Context(), namespaces, ns)
			g.must(err)
		}
		g.isRefused("podchaos/fail in staging belongs to another run", left.GetName(), "--cleanup")
		time.Sleep(time.Second)
		g.must(Cleanup(g.Context(), g.e, g.config, "", io.Discard))
		g.isClean()
		if g.sim.HasNamespace(left.GetName()) || !g.sim.HasNamespace("bystander") || !g.sim.HasNamespace(foreign.GetName()) || g.writes.Load() != 2 {
			g.Errorf("%d changes, want just the run's two objects deleted", g.writes.Load())
		}
	})
	for _, where := range []string{"on this machine", "elsewhere"} {
		scene(t, "a live run "+where+" is spared", func(g *rig) {
			g.addChaos()
			g.addChurn(1)
			g.setStatus(injectedStatus)
			time.AfterFunc(8*time.Second, func() {
				if where == "elsewhere" {
					marks, _ := filepath.Glob(markPath("*"))
					g.must(os.Remove(marks[0]))
				}
				before := g.writes.Load()
				err := Cleanup(g.Context(), g.e, g.config, "another", nil)
				if err == nil || !strings.Contains(err.Error(), "going "+where) || g.writes.Load() != before {
					g.Errorf("got %v and %d changes, want none and the reason", err, g.writes.Load()-before)
				}
			})
			g.expect(contract.Held, nil)
			if marks, _ := filepath.Glob(markPath("*")); len(marks) > 0 {
				g.Errorf("left behind: %v", marks)
			}
		})
	}
	for knownEnded, wait := range map[string]time.Duration{"earlier": 0, "": 2 * time.Hour} {
		scene(t, "a run that died elsewhere "+knownEnded, func(g *rig) {
			g.addChurn(1)
			g.lifetime = time.Hour
			_, err := g.create(g.Context(), namespaces, g.newNamespace(g.e.Faults[0].NamespaceChurn))
			g.must(err)
			if err := Cleanup(g.Context(), g.e, g.config, "", nil); err == nil || !strings.Contains(err.Error(), "--ended earlier") {
				g.Errorf("got %v, want the run named", err)
			}
			time.Sleep(wait)
			g.must(Cleanup(g.Context(), g.e, g.config, knownEnded, nil))
			g.isClean()
		})
	}
	scene(t, "a namesake is spared", func(g *rig) {
		ns, err := g.create(g.Context(), namespaces, g.newNamespace(&spec.NamespaceChurn{}))
		g.must(err)
		ns.SetUID("of-an-earlier-one")
		gone := g.remove(g.Context(), namespaces, ns)
		time.Sleep(time.Minute)
		if !gone || !g.sim.HasNamespace(ns.GetName()) {
			g.Error("want the earlier one gone and its namesake kept")
		}
	})
	scene(t, "interrupted", func(g *rig) {
		g.addChaos()
		g.addChurn(1)
		ctx, cancel := context.WithTimeout(g.Context(), 8*time.Second)
		defer cancel()
		rep, err := g.try(ctx)
		g.must(err)
		g.check(rep, contract.Inconclusive, verdicts{"service.steady-state": "held", steady.CleanedUp.Name: "held", steady.TookHold.Name: "inconclusive: interrupted"})
		g.isClean()
		if !rep.Partial || g.writes.Load() != 4 {
			g.Errorf("partial is %v after %d changes, want true after 4", rep.Partial, g.writes.Load())
		}
	})
	scene(t, "a stuck finalizer", func(g *rig) {
		g.addChaos("chaos-mesh/records")
		g.setStatus(injectedStatus)
		g.expect(contract.Inconclusive, verdicts{
			"service.steady-state": "held", "service.recovers": "inconclusive: could not be healed",
			steady.CleanedUp.Name: "inconclusive: podchaos/fail in staging (held by the finalizer chaos-mesh/records)",
		})
		if err := Cleanup(g.Context(), g.e, g.config, "", nil); err == nil || !strings.Contains(err.Error(), "chaos-mesh/records") {
			g.Errorf("got %v, want the finalizer named", err)
		}
	})
	scene(t, "the API server goes", func(g *rig) {
		g.addChaos()
		g.e.Faults[0].Duration = time.Hour
		time.AfterFunc(8*time.Second, func() { g.gone.Store(true) })
		g.expect(contract.Inconclusive, verdicts{"service.steady-state": "held", steady.CleanedUp.Name: "inconclusive: podchaos/fail in staging, which may be left"})
		if !g.between(0, 35) {
			g.Errorf("it took %v", time.Since(g.began))
		}
	})
}

func TestAbort(t *testing.T) {
	for why, abort := range map[string]spec.Abort{
		"3 requests in a row": {ConsecutiveFailures: 3}, "below 50%": {SuccessRateBelow: 0.5}, "has 3 pods": {PodsAbove: 2},
	} {
		scene(t, why, func(g *rig) {
			g.addChaos()
			g.failBetween(6, 99)
			time.AfterFunc(6*time.Second, func() { g.addPods("staging", 3) })
			g.e.Invariants.Pods = []spec.Pods{{Namespace: "staging", Selector: web.AsSelector(), Max: 9}}
			g.e.Abort, g.e.Abort.Window = abort, 4*time.Second
			g.expect(contract.Inconclusive, verdicts{"service.steady-state": "held", steady.CleanedUp.Name: "held", "service.recovers": "inconclusive: " + why})
			g.isClean()
			if !g.between(6, 10) {
				g.Errorf("it took %v", time.Since(g.began))
			}
		})
	}
}
