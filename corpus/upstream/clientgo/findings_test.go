package clientgo_test

import (
	"math"
	"runtime"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
)

// What backoff.within-bounds reports with Extremes set, shown without the framework.

func needsAMD64(t *testing.T) {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("how a float too large for a Duration converts depends on the processor")
	}
}

// The guard against overflow lets exactly 2^63 through.
func TestFindingWorkqueueDelayIsNegativeOnce(t *testing.T) {
	needsAMD64(t)
	l := workqueue.NewTypedItemExponentialFailureRateLimiter[string](time.Nanosecond, time.Minute)
	for failure := 1; failure <= 100; failure++ {
		if d := l.When("item"); (d < 0) != (failure == 64) {
			t.Errorf("delay %d is %v; the finding says that the 64th alone is negative", failure, d)
		}
	}
}

// The product is converted to a Duration before it is compared with the cap.
func TestFindingWaitBackoffOverflowsWithNoCap(t *testing.T) {
	needsAMD64(t)
	for _, limit := range []time.Duration{0, math.MaxInt64} {
		b := wait.Backoff{Duration: time.Second, Factor: 2, Cap: limit, Steps: math.MaxInt}
		for step := 1; step <= 100; step++ {
			if d := b.Step(); (d < 0) != (step >= 35) {
				t.Errorf("with Cap %v, delay %d is %v; the finding says negative from the 35th on", limit, step, d)
			}
		}
	}
}
