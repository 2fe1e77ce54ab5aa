package failsafelimiter_test

import (
	"testing"

	"github.com/failsafe-go/failsafe-go/ratelimiter"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var smooth = limitertest.Target{
	Name:    "failsafe-smooth",
	Policy:  limitertest.SteppedBucket,
	NoBurst: true,
	New: func(c limitertest.Config) (limitertest.Ops, error) {
		l := ratelimiter.NewSmoothWithMaxRate[any](c.Every)
		return limitertest.Ops{Allow: l.TryAcquirePermit, Wait: l.AcquirePermit}, nil
	},
}

var bursty = limitertest.Target{
	Name:          "failsafe-bursty",
	Policy:        limitertest.FixedWindow,
	TakesInterval: true,
	New: func(c limitertest.Config) (limitertest.Ops, error) {
		l := ratelimiter.NewBursty[any](uint(c.Burst), c.Window())
		return limitertest.Ops{Allow: l.TryAcquirePermit, Wait: l.AcquirePermit}, nil
	},
}

func TestSmooth(t *testing.T) { props.Check(t, smooth) }
func TestBursty(t *testing.T) { props.Check(t, bursty) }

func FuzzSmooth(f *testing.F) { fuzz.Check(f, smooth) }
func FuzzBursty(f *testing.F) { fuzz.Check(f, bursty) }

// The bursty limiter is tried without Wait, so that its known bug cannot stand in for the fault.
func TestAPlantedFaultIsCaught(t *testing.T) {
	fast, generous := smooth, bursty
	fast.Name, generous.Name = "failsafe-smooth-planted", "failsafe-bursty-planted"
	fast.New = func(c limitertest.Config) (limitertest.Ops, error) {
		c.Every -= c.Every / 100
		return smooth.New(c)
	}
	generous.New = func(c limitertest.Config) (limitertest.Ops, error) {
		c.Burst++
		ops, err := bursty.New(c)
		return limitertest.Ops{Allow: ops.Allow}, err
	}
	for _, faulty := range []limitertest.Target{fast, generous} {
		t.Run(faulty.Name, func(t *testing.T) {
			const breaks = "limiter.within-rate"
			if result := props.Search(t, faulty, props.Until(breaks)).Result(breaks); result.Verdict != contract.Violated {
				t.Errorf("got %v, want it violated", result)
			}
		})
	}
}
