package breaker_test

import (
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/examples/breaker"
	"github.com/shakedown/shakedown/props"
)

func correct(threshold int, cooldown time.Duration) breaker.Call {
	return (&breaker.Breaker{Threshold: threshold, Cooldown: cooldown}).Call
}

func TestBreaker(t *testing.T) {
	props.Check(t, breaker.Contract("breaker", correct), props.Effort(0.25))
}

// A check is worth what it can catch, so each invariant gets a breaker that breaks it.
func TestFaultyBreakersAreCaught(t *testing.T) {
	for invariant, build := range map[string]func(int, time.Duration) breaker.Call{
		"breaker.stays-closed": unforgiving,
		"breaker.shields":      func(n int, d time.Duration) breaker.Call { return correct(n, d-time.Nanosecond) },
		"breaker.retries":      func(n int, d time.Duration) breaker.Call { return correct(n, d+time.Nanosecond) },
	} {
		t.Run(invariant, func(t *testing.T) {
			result := props.Search(t, breaker.Contract("faulty", build), props.Until(invariant)).Result(invariant)
			if result.Verdict != contract.Violated {
				t.Fatalf("got %v, want it violated", result)
			}
			t.Log(result)
		})
	}
}

// unforgiving never resets its count, so failures weeks apart add up.
func unforgiving(threshold int, cooldown time.Duration) breaker.Call {
	var failures int
	var retryAt time.Time
	return func(service func() error) error {
		if time.Now().Before(retryAt) {
			return breaker.ErrOpen
		}
		err := service()
		if err != nil {
			if failures++; failures >= threshold {
				retryAt = time.Now().Add(cooldown)
			}
		}
		return err
	}
}
