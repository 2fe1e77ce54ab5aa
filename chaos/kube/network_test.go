package kube_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shakedown/shakedown/chaos/kube"
)

// fetch returns all that a caller sees of a GET.
func fetch(ctx context.Context, rt http.RoundTripper, url string) string {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err.Error()
	}
	resp, err := rt.RoundTrip(req)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	return fmt.Sprintf("%d %s %v", resp.StatusCode, body, err)
}

func TestNetworkAgreesWithNetHTTP(t *testing.T) {
	for name, h := range map[string]http.HandlerFunc{
		"empty":           func(http.ResponseWriter, *http.Request) {},
		"unflushed panic": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a"); panic("x") },
		"flushed panic":   func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a"); w.(http.Flusher).Flush(); panic("x") },
		"short": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "2")
			fmt.Fprint(w, "a")
		},
		"no content": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent); fmt.Fprint(w, "a") },
	} {
		server := httptest.NewUnstartedServer(h)
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.Start()
		want := fetch(t.Context(), server.Client().Transport, server.URL)
		server.Close()
		network := kube.NewNetwork()
		network.Serve("host", h)
		if got := fetch(t.Context(), network, "http://host"); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// The bubble fails this test if either way of ending a request leaves its handler blocked.
func TestRequestEndsWithEitherSide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := kube.NewNetwork()
		stop := network.Serve("host", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if got := fetch(ctx, network, "http://host"); got != context.DeadlineExceeded.Error() {
			t.Errorf("a caller that left got %q", got)
		}
		time.AfterFunc(time.Second, stop)
		if got := fetch(t.Context(), network, "http://host"); !strings.Contains(got, "reset") {
			t.Errorf("the caller of a stopped server got %q", got)
		}
	})
}
