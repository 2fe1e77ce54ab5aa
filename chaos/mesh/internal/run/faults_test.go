package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/chaos/fault"
	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/results/steady"
)

const injectedStatus = `{"experiment":{"containerRecords":[{"id":"web","injectedCount":1}]}}`

func TestFaultsMustTakeHold(t *testing.T) {
	for want, status := range map[string]string{
		"held":                           injectedStatus,
		"inconclusive: selected nothing": `{"conditions":[{"type":"AllInjected","status":"True"}]}`,
		"inconclusive: no daemon":        `{"experiment":{"containerRecords":[{"id":"web","events":[{"type":"Failed","message":"no daemon"}]}]}}`,
		"inconclusive: has no status":    `{}`,
	} {
		scene(t, want, func(g *rig) {
			g.addChaos()
			g.setStatus(status)
			g.expect(contract.Held, verdicts{steady.TookHold.Name: want})
			g.isClean()
		})
	}
	scene(t, "no pod to kill", func(g *rig) {
		g.addPods("default", 1)
		g.add(spec.Fault{PodKill: &spec.PodKill{Namespace: "staging", Selector: web.AsSelector(), Count: 1}})
		g.expect(contract.Held, verdicts{steady.TookHold.Name: "inconclusive: selected nothing"})
	})
}

func TestHandlerPanic(t *testing.T) {
	t.Setenv("PANIC_SECRET", "open-sesame")
	for name, c := range map[string]struct {
		secret, where string
		fired         int64
	}{
		"entry": {"open-sesame", "entry", 10}, "mid-body": {"open-sesame", "mid-body", 10}, "point": {"open-sesame", "point:leased", 10},
		"unreached point": {"open-sesame", "point:other", 0}, "another secret": {"other", "entry", 0}, "no middleware": {"", "entry", 0},
	} {
		scene(t, name, func(g *rig) {
			var h http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				fault.Point(r.Context(), "leased")
				_, _ = w.Write([]byte("hello"))
			})
			if c.secret != "" {
				h = fault.Middleware(c.secret, h)
			}
			g.serve(h.ServeHTTP)
			g.add(spec.Fault{HandlerPanic: &spec.HandlerPanic{Secret: spec.Secret{Env: "PANIC_SECRET"}, Where: c.where, Share: 0.25}})
			g.e.Faults[0].At = poll / 2 // between two requests
			want := verdicts{}
			if c.fired == 0 {
				want[steady.TookHold.Name] = "inconclusive: confirmed none of 10"
			}
			if got := g.expect(contract.Held, want).Targets[0].Faults[0].Fired; got != c.fired {
				g.Errorf("%d panics, want %d", got, c.fired)
			}
		})
	}
}

// echoing fails each request with an error that repeats its credentials.
type echoing struct{}

func (echoing) RoundTrip(req *http.Request) (*http.Response, error) {
	return nil, errors.New("bad token " + strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer "))
}

func TestSecrets(t *testing.T) {
	t.Setenv("TOKEN", "Bearer open-sesame")
	headers := map[string]spec.Secret{"Authorization": {Env: "TOKEN"}}
	scene(t, "not reported", func(g *rig) {
		g.e.Workload.SecretHeaders = headers
		rep, err := Run(g.Context(), g.e, g.config, Options{Progress: &g.progress, Transport: echoing{}})
		g.must(errors.Join(err, json.NewEncoder(&g.progress).Encode(rep)))
		if all := g.progress.String(); strings.Contains(all, "sesame") || !strings.Contains(all, "bad token [secret]") {
			g.Error(all)
		}
	})
	scene(t, "nor is a literal that the peer repeats", func(g *rig) {
		g.e.Workload.Headers = map[string]string{"Authorization": "hunter2"}
		rep, err := Run(g.Context(), g.e, g.config, Options{Progress: &g.progress, Transport: echoing{}})
		g.must(errors.Join(err, json.NewEncoder(&g.progress).Encode(rep)))
		if all := g.progress.String(); strings.Contains(all, "hunter2") || !strings.Contains(all, "bad token [secret]") {
			g.Error(all)
		}
	})
	scene(t, "in a query", func(g *rig) {
		query := map[string]spec.Secret{"sig": {Env: "TOKEN"}}
		g.serve(func(w http.ResponseWriter, r *http.Request) {
			if q := r.URL.Query(); q.Get("sig") != "Bearer open-sesame" || q.Get("code") != "hunter2" {
				w.WriteHeader(http.StatusForbidden)
			}
			fmt.Fprintln(w, "up", r.URL.RawQuery) // the parser quotes what is no number
		})
		g.e.Workload.URL, g.e.Workload.Query = "http://service/?code=hunter2", query
		g.e.Invariants.Metric = []spec.Metric{{URL: g.e.Workload.URL, Query: query, Name: "up", Min: new(1.0)}}
		g.expect(contract.Held, verdicts{"service.metric": "inconclusive: code=[secret]&sig=[secret]"})
	})
	scene(t, "not redirected", func(g *rig) {
		g.e.Workload.SecretHeaders = headers
		g.serve(http.RedirectHandler("http://elsewhere/", http.StatusFound).ServeHTTP)
		g.net.Serve("elsewhere", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { g.Error("the redirect was followed") }))
		g.expect(contract.Held, verdicts{"service.steady-state": "inconclusive: status 302"})
	})
}
