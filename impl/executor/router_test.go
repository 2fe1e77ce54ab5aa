package executor_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/internal/reference/fission"
)

func TestRouterForwards(t *testing.T) {
	run(t, plain, func(r *rig) {
		r.deploy("late", plain)
		if got := r.send(200, "POST", "http://router/fission-function/late/hello", "", "ping"); !strings.HasSuffix(got, " ping") {
			r.Errorf("got %q, want the body back", got)
		}
		r.wantPods("functionNamespace=late", 1)
		r.send(413, "POST", "http://router/fission-function/hello", "", strings.Repeat("x", 65))
		r.call(404, "nope/hello")
		r.call(404, "go") // an environment
		if got := r.send(200, "GET", "http://router/metrics", "", ""); !strings.Contains(got, `fission_router_responses_total{code="404"} 2`) {
			r.Errorf("the metrics lack the two 404s:\n%s", got)
		}
	})
}

func TestRouterRenewsDuringALongRequest(t *testing.T) {
	run(t, fission.FunctionSpec{FunctionTimeout: 600}, func(r *rig) {
		if long, next := r.call(200, "hello?take=5m"), r.call(200, "hello"); long != next {
			r.Errorf("got pod %s, want %s again", next, long)
		}
	})
}

func TestRouterDiscardsAPodThatMayBeAtWork(t *testing.T) {
	run(t, plain, func(r *rig) {
		r.call(504, "hello?take=61s")
		r.wantActive(0)
		r.wantPods("managed=false", 0)
	})
}

func TestRouterPassesOverADeadPod(t *testing.T) {
	run(t, plain, func(r *rig) {
		r.call(200, "hello")
		r.wantPods("", 2)
		r.cluster.LagWatches(time.Minute)
		r.cluster.KillPod(r.cluster.Pods()[0])
		r.call(200, "hello")
	})
}

func TestRouterShutdownLetsRequestsEnd(t *testing.T) {
	run(t, plain, func(r *rig) {
		go r.call(200, "hello?take=20s")
		sleep(time.Second)
		done := make(chan error)
		go func() { done <- r.router.Shutdown(r.Context()) }()
		sleep(time.Second)
		r.call(503, "hello")
		r.wantActive(1)
		r.must(<-done)
		r.wantActive(0)
	})
}
