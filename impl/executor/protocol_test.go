package executor_test

import (
	"context"
	"errors"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/chaos/fault"
	"github.com/shakedown/shakedown/internal/reference/fission"
)

var plain fission.FunctionSpec

func TestStatusCodes(t *testing.T) {
	run(t, plain, func(r *rig) {
		future := r.fn
		future.Metadata.ResourceVersion = "999999999"
		for _, c := range []struct {
			want                        int
			method, path, body, mention string
		}{
			{200, "GET", "/healthz", "", ""},
			{405, "GET", fission.AcquirePath, "", ""},
			{400, "POST", fission.AcquirePath, "{", "bad body"},
			{400, "POST", fission.AcquirePath, "{}", "metadata.name"},
			{413, "POST", fission.AcquirePath, strings.Repeat(" ", 2<<20+1), "bytes"},
			{500, "POST", fission.AcquirePath, `{"metadata":{"name":"nope","namespace":"default"}}`, `function "nope"`},
			{500, "POST", fission.AcquirePath, `{"metadata":{"name":"hello","namespace":"nope"}}`, `namespace "nope"`},
			{500, "POST", fission.AcquirePath, text(future), "not been seen"},
			{200, "POST", fission.ReleasePath, r.tap("10.9.9.9:8888", ""), ""},
			{400, "POST", fission.ReleasePath, `{"FnExecutorType":"newdeploy"}`, "poolmgr"},
			{400, "POST", fission.ReleasePath, r.tap("", strings.Repeat("x", 129)), "128"},
			{200, "POST", fission.RenewPath, "[]", ""},
			{400, "POST", fission.RenewPath, "{}", "bad body"},
			{404, "POST", fission.RenewPath, "[" + r.tap("10.9.9.9:8888", "") + "]", "1 of 1"},
		} {
			if got := r.send(c.want, c.method, "http://executor"+c.path, "", c.body); !strings.Contains(got, c.mention) {
				r.Errorf("%s answered %q, which lacks %q", c.path, got, c.mention)
			}
		}
		r.wantMetric("fission_executor_unmatched_releases_total 1")
	})
}

func TestAtTheCap(t *testing.T) {
	run(t, fission.FunctionSpec{Concurrency: 1, RequestsPerPod: 2, FunctionTimeout: 600}, func(r *rig) {
		if a, b := r.acquire(200, ""), r.acquire(200, ""); a != b {
			r.Errorf("got pods %s and %s, want one", a, b)
		}
		r.acquire(429, "")
		began := time.Now()
		r.call(429, "hello")
		if took := time.Since(began); took != 15*time.Second {
			r.Errorf("the retries took %v, want 1+2+4+8 seconds", took)
		}
		r.wantMetric(`fission_executor_refusals_total{code="429"} 6`)
	})
}

func TestLegacyClient(t *testing.T) {
	run(t, plain, func(r *rig) {
		address := r.acquire(200, "")
		sleep(80 * time.Second) // it does not renew, and has the function's timeout and more
		r.wantActive(1)
		r.send(200, "POST", "http://executor"+fission.ReleasePath, "",
			`{"FnMetadata":{"name":"hello","namespace":"default"},"FnExecutorType":"poolmgr","ServiceURL":"`+address+`"}`)
		r.wantActive(0)
		r.send(200, "POST", "http://executor"+fission.RenewPath, "", "["+r.tap("http://"+address, "")+"]")

		if again := r.acquire(200, "named"); again != address {
			r.Errorf("got pod %s, want %s again", again, address)
		}
		r.release(address, "")
		r.wantActive(1)
	})
}

func TestRepeatedRequests(t *testing.T) {
	run(t, plain, func(r *rig) {
		r.cluster.KillPod(r.cluster.Pods()[0]) // so that both copies have to wait
		copied := make(chan string)
		go func() { copied <- r.acquire(200, "a") }()
		address := r.acquire(200, "a")
		if other, later := <-copied, r.acquire(200, "a"); other != address || later != address {
			r.Errorf("one lease got pods %s, %s and %s", address, other, later)
		}
		r.wantActive(1)
		r.release(address, "a")
		r.acquire(200, "b")
		r.release(address, "a")
		r.acquire(409, "a")
		r.wantActive(1)
		r.wantMetric(`fission_function_cold_starts_total{function_name="hello",function_namespace="default"} 1`)
	})
}

func TestForgottenLeasesExpireWithTheirPods(t *testing.T) {
	run(t, plain, func(r *rig) {
		r.acquire(200, "named")
		r.acquire(200, "")
		sleep(fission.LeaseTTL)
		r.wantActive(1)
		sleep(time.Minute)
		r.wantActive(0)
		r.wantPods("managed=false", 0)
	})
}

func TestPanicReturnsALegacyLease(t *testing.T) {
	run(t, plain, func(r *rig) {
		ctx := fault.WithHook(r.Context(), func(name string) {
			if name == "executor.acquired" {
				panic(fault.Panic{Site: name})
			}
		})
		defer func() {
			if recover() == nil {
				r.Error("the point was not reached")
			}
			r.wantActive(0)
		}()
		r.executor.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, "POST", fission.AcquirePath, strings.NewReader(text(r.fn))))
	})
}

func TestShutdownWaitsForLeases(t *testing.T) {
	run(t, plain, func(r *rig) {
		address := r.acquire(200, "a")
		done := make(chan error, 1)
		go func() { done <- r.executor.Shutdown(r.Context()) }()
		r.wantPods("managed=false", 1)
		r.acquire(503, "b")
		r.send(503, "GET", "http://executor/healthz", "", "")
		if len(done) > 0 {
			r.Fatal("Shutdown returned while a lease was held")
		}
		r.release(address, "a")
		r.must(<-done)
		r.wantPods("managed=false", 0)
	})
}

func TestShutdownGivesUp(t *testing.T) {
	run(t, plain, func(r *rig) {
		r.acquire(200, "a")
		ctx, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		if err := r.executor.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
			r.Errorf("got %v, want the deadline's error", err)
		}
		r.wantPods("managed=false", 1) // it may be at work
	})
}
