package service

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/chaos/kube"
)

func TestIsZeroPassesOnlyAZero(t *testing.T) {
	for metrics, holds := range map[string]bool{
		"# TYPE active gauge\nactive 0\n": true,
		"active 1\n":                      false,
		"active_total 0\n":                false,
	} {
		network := kube.NewNetwork()
		stop := network.Serve("service", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, metrics) }))
		err := isZero("active")(t.Context(), &chaos.Env{HTTP: &http.Client{Transport: network}, URL: "http://service"})
		stop()
		if (err == nil) != holds {
			t.Errorf("%q: got %v, want it to hold: %v", metrics, err, holds)
		}
	}
}
