package run

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/shakedown/shakedown/chaos/fault"
	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

func TestEachFaultIsJudgedForItsOwnTime(t *testing.T) {
	t.Setenv("PANIC_SECRET", "open-sesame")
	most := []spec.SuccessRate{{Min: 0.9, When: spec.Always}}
	shortKill := func(g *rig) {
		g.addKill()
		g.e.Faults[0].Duration, g.e.Recovery = 2*time.Second, time.Minute
	}
	scene(t, "down for all of it", func(g *rig) {
		shortKill(g)
		g.failBetween(5.1, 7)
		g.e.Invariants.SuccessRate = most
		target := g.expect(contract.Held, verdicts{"service.success-rate": "violated: during fault-a"}).Targets[0]
		if s := target.Stretches; len(s) != 4 || s[1].Name != "during fault-a" || s[1].Failed != 7 || s[1].Sent > 8 || s[2].Failed != 7 {
			g.Errorf("got %+v, want 7 failures of at most 8 during the fault, and no others", s)
		}
		if !slices.ContainsFunc(target.Gauges, func(g report.Gauge) bool {
			return g.Name == failedGauge && slices.ContainsFunc(g.Points, func(p report.Point) bool { return p.Value >= 75 })
		}) {
			g.Errorf("no chart shows the outage: %+v", target.Gauges)
		}
	})
	scene(t, "requests that are told to panic are left out", func(g *rig) {
		g.serve(fault.Middleware("open-sesame", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP)
		g.add(spec.Fault{HandlerPanic: &spec.HandlerPanic{Secret: spec.Secret{Env: "PANIC_SECRET"}, Where: "entry", Share: 0.5}})
		g.e.Recovery, g.e.Invariants.SuccessRate = time.Minute, most
		g.expect(contract.Held, nil)
	})
	scene(t, "slow for all of it", func(g *rig) {
		shortKill(g)
		g.serve(func(http.ResponseWriter, *http.Request) {
			if g.between(5.1, 7) {
				time.Sleep(time.Second)
			}
		})
		g.e.Invariants.Latency = []spec.Latency{{Quantile: 0.9, Max: time.Second / 2, When: spec.Always}}
		s := g.expect(contract.Held, verdicts{"service.latency": "violated: during fault-a"}).Targets[0].Stretches
		if s[1].Median != time.Second || s[2].Median > time.Millisecond || s[2].P99 != time.Second {
			g.Errorf("got %+v, want a median of 1s during the fault alone", s)
		}
	})
	scene(t, "between two requests", func(g *rig) {
		shortKill(g)
		g.e.Faults[0].At, g.e.Faults[0].Duration = poll/2, time.Millisecond
		g.e.Invariants.SuccessRate = most
		g.expect(contract.Held, verdicts{"service.success-rate": "inconclusive: no request was sent"})
	})
	scene(t, "the wait for Chaos Mesh does not dilute it", func(g *rig) {
		g.addChaos()
		g.e.Faults[0].Duration, g.e.Recovery = 3*time.Second, time.Minute
		g.setStatus(injectedStatus)
		g.failBetween(7, 8)
		g.e.Invariants.SuccessRate = []spec.SuccessRate{{Min: 0.6, When: spec.Always}}
		g.expect(contract.Held, verdicts{"service.success-rate": "violated: during fault-a"})
	})
}

func TestEachRequestHasItsOwnConnection(t *testing.T) {
	for _, version := range []int{1, 2} {
		t.Run(fmt.Sprint("HTTP ", version), func(t *testing.T) {
			var seen sync.Map
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				if _, again := seen.LoadOrStore(r.RemoteAddr, true); again || r.ProtoMajor != version {
					t.Errorf("got %s, on a used connection: %v", r.Proto, again)
				}
			}))
			server.EnableHTTP2 = version == 2
			server.StartTLS()
			defer server.Close()
			e := &spec.Experiment{Workload: spec.Workload{URL: server.URL, Method: "GET", Timeout: time.Minute, Status: []int{200}}}
			w := newWorkload(&runner{Experiment: e, log: newJournal(e, Options{})})
			defer w.close()
			roots := server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
			w.client.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: roots}
			for range 3 {
				if err := w.call(t.Context(), ""); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}
