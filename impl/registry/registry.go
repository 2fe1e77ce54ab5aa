// Package registry follows a cluster's namespaces for the executor and the router,
// and caches the functions, environments and pods of each.
//
// It is the only place that learns of a namespace. All the caches of one are in
// a single value, handed out only once they have synced, so no component can
// know of a namespace and lack a cache for it.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"

	"github.com/shakedown/shakedown/impl/internal/watch"
)

// A Config says what to follow. Kube is required.
type Config struct {
	Kube kubernetes.Interface
	// Selector picks namespaces by their labels. Empty means all.
	Selector string
	// Log is slog.Default if nil.
	Log *slog.Logger
}

// A Registry goes in the Config of an executor and of a router, which may share one.
type Registry watch.Registry

// Start returns at once, and follows the cluster until ctx ends.
func Start(ctx context.Context, c Config) (*Registry, error) {
	if c.Kube == nil {
		return nil, errors.New("registry: the Config needs Kube")
	}
	if _, err := labels.Parse(c.Selector); err != nil {
		return nil, fmt.Errorf("registry: namespace selector %q: %w", c.Selector, err)
	}
	return (*Registry)(watch.Start(ctx, c.Kube, c.Selector, cmp.Or(c.Log, slog.Default()))), nil
}
