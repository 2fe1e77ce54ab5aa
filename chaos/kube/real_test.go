// The race detector would watch only the client, at the price of building
// controller-runtime a second time.
//go:build !race

package kube_test

import (
	"testing"

	"github.com/shakedown/shakedown/chaos/internal/clustersuite"
	"github.com/shakedown/shakedown/internal/repotest/controlplane"
)

// The suite that the simulation passes is true of Kubernetes itself.
func TestRealClusterPassesTheSameSuite(t *testing.T) {
	plane := controlplane.StartComplete(t)
	plane.InstallCRDs(t, suiteCRDs)
	clustersuite.Run(t, plane.Config)
}
