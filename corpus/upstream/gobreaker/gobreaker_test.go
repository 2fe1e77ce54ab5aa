package gobreaker_test

import (
	"testing"

	"github.com/sony/gobreaker/v2"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/breakertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var breaker = breakertest.Target{
	Name: "gobreaker",
	New: func(c breakertest.Config) (breakertest.Ops, error) {
		b := gobreaker.NewCircuitBreaker[struct{}](gobreaker.Settings{
			MaxRequests: uint32(c.Trials),
			Timeout:     c.Cooldown,
			ReadyToTrip: func(n gobreaker.Counts) bool { return int(n.ConsecutiveFailures) >= c.Threshold },
		})
		return breakertest.Ops{Call: func(service func() error) error {
			_, err := b.Execute(func() (struct{}, error) { return struct{}{}, service() })
			return err
		}}, nil
	},
	LateResults: breakertest.Ignored,
}

func TestBreaker(t *testing.T) { props.Check(t, breaker) }
func FuzzBreaker(f *testing.F) { fuzz.Check(f, breaker) }

func TestASettingRaisedByOneIsCaught(t *testing.T) {
	for invariant, raise := range map[string]func(*breakertest.Config){
		"breaker.shields":       func(c *breakertest.Config) { c.Threshold++ },
		"breaker.retries":       func(c *breakertest.Config) { c.Cooldown++ },
		"breaker.limits-trials": func(c *breakertest.Config) { c.Trials++ },
	} {
		t.Run(invariant, func(t *testing.T) {
			faulty := breaker
			faulty.New = func(c breakertest.Config) (breakertest.Ops, error) {
				raise(&c)
				return breaker.New(c)
			}
			if result := props.Search(t, faulty, props.Until(invariant)).Result(invariant); result.Verdict != contract.Violated {
				t.Errorf("got %v, want it violated", result)
			}
		})
	}
}
