package run

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/reference/service"
	"github.com/shakedown/shakedown/internal/reference/servicebugs"
	"github.com/shakedown/shakedown/report"
)

func TestRequests(t *testing.T) {
	scene(t, "an outage within the bounds", func(g *rig) {
		g.addKill()
		g.failBetween(6, 8)
		g.e.Invariants.SuccessRate = []spec.SuccessRate{{Min: 0.75, When: spec.Always}, {Min: 1, When: spec.AfterRecovery}}
		g.e.Invariants.Latency = []spec.Latency{{Quantile: 1, Max: time.Second, When: spec.Always}}
		g.e.Abort.ConsecutiveFailures, g.e.Abort.SuccessRateBelow, g.e.Abort.PodsAbove = 9, 0.4, 3
		rep := g.expect(contract.Held, nil)
		if target := rep.Targets[0]; rep.ExitCode() != 0 || target.Steps < 100 || target.Steps > 103 || target.Faults[0].Fired != 2 || len(g.sim.Pods()) != 1 {
			g.Errorf("exit %d with %+v, want 0, 25s of 4 requests, and 2 of 3 pods killed", rep.ExitCode(), target)
		}
		for _, partial := range g.saved[:len(g.saved)-1] {
			if !partial.Partial || len(partial.With(contract.Held)) > 0 {
				g.Errorf("saved while running: %+v", partial)
			}
		}
	})
	scene(t, "unsteady", func(g *rig) {
		g.addKill()
		g.failBetween(2, 2.5)
		g.expect(contract.Inconclusive, verdicts{"service.steady-state": "inconclusive: status 502", "chaos.cleaned-up": "held"})
		if n := g.writes.Load(); n > 0 {
			g.Errorf("%d changes to the cluster", n)
		}
	})
	scene(t, "unsteady later, with no fault", func(g *rig) {
		g.failBetween(7, 8)
		g.expect(contract.Held, verdicts{"service.steady-state": "inconclusive: status 502"})
	})
	scene(t, "no recovery", func(g *rig) {
		g.addKill()
		g.failBetween(6, 21)
		g.e.Invariants.SuccessRate = []spec.SuccessRate{{Min: 0.9, When: spec.Always}}
		g.e.Invariants.Waive = map[string]string{"service.success-rate": "known"}
		rep := g.expect(contract.Held, verdicts{"service.recovers": "violated: kills pod", "service.success-rate": "waived: want at least 90%"})
		if len(rep.Result("service.recovers").Violation.Gauges) == 0 {
			g.Error("the violation has no gauges")
		}
	})
	for quantile, want := range map[float64]string{0.9: "held", 0.99: "violated: took over 500ms"} {
		scene(t, fmt.Sprint("latency ", quantile), func(g *rig) {
			g.serve(func(http.ResponseWriter, *http.Request) {
				if g.between(2, 2.5) {
					time.Sleep(time.Second)
				}
			})
			g.e.Invariants.Latency = []spec.Latency{{Quantile: quantile, Max: time.Second / 2, When: spec.Always}}
			g.expect(contract.Held, verdicts{"service.latency": want})
		})
	}
	scene(t, "more than can wait at once", func(g *rig) {
		g.serve(func(http.ResponseWriter, *http.Request) { time.Sleep(time.Second) })
		g.e.Workload.Rate, g.e.Steady = 2*maxInFlight, time.Second
		g.e.Invariants.SuccessRate = []spec.SuccessRate{{Min: 1, When: spec.Always}}
		g.expect(contract.Held, verdicts{"service.success-rate": "inconclusive: were not sent"})
	})
}

func TestPods(t *testing.T) {
	bound := func(g *rig, p spec.Pods) {
		p.Namespace, p.Selector, p.When = spec.Placeholder, web.AsSelector(), spec.Always
		g.e.Invariants.Pods = []spec.Pods{p}
	}
	scene(t, "reused and drained", func(g *rig) {
		g.addPods("staging", 2)
		time.AfterFunc(20*time.Second, func() { g.sim.KillPod(g.sim.Pods()[0]) })
		bound(g, spec.Pods{Spare: 1, Max: 1, Reuse: true, IdleTimeout: 10 * time.Second})
		g.expect(contract.Held, verdicts{"service.reuses-pods": "held", "service.pods-within-bounds": "held", "service.drains": "held"})
	})
	scene(t, "nothing to drain", func(g *rig) {
		g.addPods("staging", 1)
		bound(g, spec.Pods{Spare: 1, IdleTimeout: time.Second})
		g.expect(contract.Held, verdicts{"service.drains": "not-exercised: never more pods than the spare ones"})
	})
	for pods, want := range map[int]string{3: "not-exercised: never reached max", 4: "held", 5: "violated: a cap of 4"} {
		scene(t, fmt.Sprint(pods, " pods under a cap"), func(g *rig) {
			g.addPods("staging", pods)
			bound(g, spec.Pods{Max: 4})
			g.expect(contract.Held, verdicts{"service.pods-within-bounds": want})
		})
	}
	scene(t, "a pod for each request", func(g *rig) {
		g.serve(func(http.ResponseWriter, *http.Request) { g.addPods("staging", 1) })
		bound(g, spec.Pods{Reuse: true, IdleTimeout: time.Second})
		g.expect(contract.Held, verdicts{"service.reuses-pods": "violated", "service.pods-within-bounds": "violated", "service.drains": "violated"})
	})
	scene(t, "a selector that matches nothing", func(g *rig) {
		bound(g, spec.Pods{Max: 1, Reuse: true, IdleTimeout: time.Second})
		g.expect(contract.Inconclusive, verdicts{"service.steady-state": "held", "chaos.cleaned-up": "held"})
	})
	for outage, want := range map[time.Duration]string{1: "held", 3: "inconclusive: could not be counted"} {
		scene(t, fmt.Sprint("samples missed ", int(outage)), func(g *rig) {
			g.addPods("staging", 1)
			bound(g, spec.Pods{Max: 1})
			time.AfterFunc(time.Second/2, func() { g.gone.Store(true); time.Sleep(outage * time.Second); g.gone.Store(false) })
			g.expect(contract.Held, verdicts{"service.pods-within-bounds": want})
		})
	}
}

// callFunctions aims the experiment at a service in the style of Fission.
func (g *rig) callFunctions(h http.Handler) {
	g.serve(h.ServeHTTP)
	g.e.Workload.URL, g.e.Workload.Timeout = "http://service/fission-function/{namespace}/hello", 30*time.Second
	g.e.Invariants.Pods = []spec.Pods{{
		Namespace: spec.Placeholder, Selector: labels.Set{"executorType": "poolmgr"}.AsSelector(), Spare: 1, Max: 4, Reuse: true, When: spec.Always,
	}}
}

func TestLateNamespace(t *testing.T) {
	serveLate := func(g *rig, when func() bool) {
		g.serve(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/staging" && !when() {
				w.WriteHeader(http.StatusNotFound)
			}
		})
	}
	scene(t, "served", func(g *rig) {
		g.addChurn(3, object("v1", "ConfigMap", "for-{namespace}", nil))
		if f := g.expect(contract.Held, verdicts{"service.late-namespace": "held"}).Targets[0].Faults[0]; f != (report.Fault{Name: "fault-a", Planned: 3, Fired: 3}) {
			g.Errorf("got %+v, want 3 of 3", f)
		}
		g.isClean()
	})
	scene(t, "failing only under another fault", func(g *rig) {
		g.addChurn(1)
		g.addKill()
		serveLate(g, func() bool { return !g.between(0, 19) })
		g.expect(contract.Held, nil)
		g.isClean()
	})
	scene(t, "failing after it too", func(g *rig) {
		g.addChurn(1)
		g.addKill()
		serveLate(g, func() bool { return false })
		g.expect(contract.Held, verdicts{"service.late-namespace": "violated: status 404"})
	})
	scene(t, "the reference service", func(g *rig) {
		ctx, cancel := context.WithCancel(g.Context())
		defer cancel()
		reference, env := service.Experiment(), &chaos.Env{Kube: g.kube, HTTP: &http.Client{Transport: g.net}, URL: "http://service"}
		h, err := reference.Start(ctx, env)
		g.must(err)
		g.must(reference.Setup(ctx, env, "staging"))
		g.callFunctions(h)
		settings := func(kind, name, spec string) *unstructured.Unstructured {
			o := object("v1", "ConfigMap", name, map[string]any{"spec": spec})
			o.SetLabels(map[string]string{"shakedown.dev/kind": kind})
			return o
		}
		g.addChurn(3, settings("environment", "runtime", `{"image": "runtime", "poolsize": 1}`),
			settings("function", "hello", `{"environment": {"name": "runtime"}, "concurrency": 4}`))
		g.expect(contract.Held, nil)
	})
	scene(t, "the lister specimen", func(g *rig) {
		ctx, cancel := context.WithCancel(g.Context())
		defer cancel()
		g.must(servicebugs.Deploy(ctx, g.kube, "staging"))
		h, err := servicebugs.StartLateLister(ctx, servicebugs.Config{Kube: g.kube, HTTP: &http.Client{Transport: g.net}, URL: "http://service", PodPort: 8888})
		g.must(err)
		g.callFunctions(h)
		g.addChurn(1, object("v1", "ConfigMap", "hello", map[string]any{"generation": "1"}))
		g.expect(contract.Held, verdicts{
			"service.late-namespace": "violated: took the pods from", "service.reuses-pods": "violated", "service.pods-within-bounds": "violated",
		})
	})
}

func TestMetric(t *testing.T) {
	const page = "# TYPE errors_total counter\nerrors_total{code=\"500\"} N\nerrors_total{code=\"404\"} 100\n" +
		"# TYPE took histogram\ntook_bucket{le=\"+Inf\"} 7\ntook_sum 1\ntook_count 7\nodd NaN\n"
	only500 := map[string]string{"code": "500"}
	for name, c := range map[string]struct {
		spec.Metric
		want string
	}{
		"by label":           {spec.Metric{Name: "errors_total", Labels: only500, Max: new(9.0)}, "held"},
		"summed":             {spec.Metric{Name: "errors_total", Max: new(9.0)}, "violated: is 109"},
		"too low":            {spec.Metric{Name: "errors_total", Labels: only500, Min: new(3.0)}, "violated: is 2"},
		"after recovery":     {spec.Metric{Name: "errors_total", Labels: only500, Max: new(2.0), When: spec.AfterRecovery}, "held"},
		"growth over resets": {spec.Metric{Name: "errors_total", Labels: only500, Increase: true, Min: new(2.0), Max: new(2.0)}, "held"},
		"too much growth":    {spec.Metric{Name: "errors_total", Labels: only500, Increase: true, Max: new(1.0)}, "violated: is 2"},
		"histogram":          {spec.Metric{Name: "took_count", Min: new(7.0), Max: new(7.0)}, "held"},
		"missing":            {spec.Metric{Name: "errors", Max: new(1.0)}, "inconclusive: no series"},
		"not a number":       {spec.Metric{Name: "odd", Max: new(1.0)}, "inconclusive: NaN"},
	} {
		scene(t, name, func(g *rig) {
			g.net.Serve("metrics", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				n := map[bool]string{true: "9", false: "2"}[g.between(0, 3)]
				_, _ = fmt.Fprint(w, strings.Replace(page, " N\n", " "+n+"\n", 1))
			}))
			c.URL = "http://metrics/"
			g.e.Invariants.Metric = []spec.Metric{c.Metric}
			g.expect(contract.Held, verdicts{"service.metric": c.want})
		})
	}
}
