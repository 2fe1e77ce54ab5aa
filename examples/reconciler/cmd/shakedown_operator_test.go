package main

import (
	"testing"

	"github.com/shakedown/shakedown/chaos"
)

// This runs your main on a simulated cluster, and creates the samples. Whatever crashes, errors
// and stale events it meets, the cluster must end as it does with none.
func TestShakedownOperator(t *testing.T) {
	chaos.Check(t, chaos.Experiment{
		Name: "operator",
		Main: main,
		Args: []string{"--leader-elect"},
		// Add whatever else must be in the cluster before the operator starts.
		Install: []string{"../config/crd/bases"},
		// Each should be a resource that the operator acts on.
		Samples: []string{"../config/samples"},
	})
}
