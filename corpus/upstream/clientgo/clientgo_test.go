package clientgo_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"

	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/props"
)

var rateLimiter = backofftest.Target{
	Name: "workqueue",
	New: func(c backofftest.Config) (backofftest.Ops, error) {
		if c.Factor != 2 || c.Jitter != 0 || c.Budget != 0 {
			return backofftest.Ops{}, errors.New("it only doubles")
		}
		l := workqueue.NewTypedItemExponentialFailureRateLimiter[string](c.Base, c.Max)
		return backofftest.Ops{
			Next:  func() (time.Duration, bool) { return l.When("item"), true },
			Reset: func() { l.Forget("item") },
		}, nil
	},
}

var waitBackoff = backofftest.Target{
	Name: "wait-backoff", JitterMode: backofftest.Additive, CapBeforeJitter: true,
	New: func(c backofftest.Config) (backofftest.Ops, error) {
		if c.Budget != 0 {
			return backofftest.Ops{}, errors.New("it has no budget")
		}
		b := wait.Backoff{Duration: c.Base, Cap: c.Max, Factor: c.Factor, Jitter: c.Jitter, Steps: math.MaxInt}
		return backofftest.Ops{Next: func() (time.Duration, bool) { return b.Step(), true }}, nil
	},
}

// extremely also tries the settings at which the findings show.
func extremely(target backofftest.Target) backofftest.Target {
	target.Name, target.Extremes = target.Name+"-extremes", true
	return target
}

func TestWorkqueueExtremes(t *testing.T) {
	props.Check(t, extremely(rateLimiter))
}

func TestWaitBackoffExtremes(t *testing.T) {
	props.Check(t, extremely(waitBackoff))
}

func TestWorkqueue(t *testing.T)   { props.Check(t, rateLimiter) }
func TestWaitBackoff(t *testing.T) { props.Check(t, waitBackoff) }
