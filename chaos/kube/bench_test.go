package kube_test

import (
	"fmt"
	"testing"

	"github.com/shakedown/shakedown/chaos/kube"
)

// BenchmarkCluster has what each scenario pays for, without a client.
func BenchmarkCluster(b *testing.B) {
	opts := kube.Options{CRDs: load(b, suiteCRDs)}
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			kube.NewCluster(opts).Close()
		}
	})
	const (
		widget     = `{apiVersion: suite.example.com/v1, kind: Widget, metadata: {name: a}, spec: {colour: red, ports: [{name: a, number: %d}]}}`
		deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, labels: {round: "%d"}}, spec: {` + workload + `}}`
	)
	for _, tt := range []struct{ name, method, path, body string }{
		{"patch-custom", "PATCH", widgets, widget}, {"apply-custom", "APPLY", widgets, widget},
		{"patch-deployment", "PATCH", apps + "deployments", deployment}, {"apply-deployment", "APPLY", apps + "deployments", deployment},
	} {
		b.Run(tt.name, func(b *testing.B) {
			c := kube.NewCluster(opts)
			defer c.Close()
			if tt.method == "APPLY" {
				succeed(b, c, "APPLY", tt.path+"/a", fmt.Sprintf(tt.body, 0))
			} else {
				succeed(b, c, "POST", tt.path, fmt.Sprintf(tt.body, 0))
			}
			for i := 1; b.Loop(); i++ {
				succeed(b, c, tt.method, tt.path+"/a", fmt.Sprintf(tt.body, i))
			}
		})
	}
}
