package props_test

import (
	"testing"

	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/impl/interval"
	"github.com/shakedown/shakedown/props"
)

func referenceBackoff(name string, mode interval.JitterMode, declared backofftest.JitterMode) backofftest.Target {
	return backofftest.Target{
		Name: name, JitterMode: declared, CapBeforeJitter: true, Extremes: true,
		New: func(c backofftest.Config) (backofftest.Ops, error) {
			b, err := interval.NewBackoff(interval.BackoffConfig{
				Base: c.Base, Max: c.Max, Factor: c.Factor, Jitter: c.Jitter, JitterMode: mode, Budget: c.Budget,
			})
			if err != nil {
				return backofftest.Ops{}, err
			}
			return backofftest.Ops{Next: b.Next, Retry: b.Retry, Reset: b.Reset}, nil
		},
	}
}

// The three modes differ in one line, so they share one target's effort.
func TestBackoff(t *testing.T) {
	props.Check(t, referenceBackoff("backoff", interval.Symmetric, backofftest.Symmetric), props.Effort(0.5))
	props.Check(t, referenceBackoff("backoff-additive", interval.Additive, backofftest.Additive), props.Effort(0.25))
	props.Check(t, referenceBackoff("backoff-full", interval.Full, backofftest.Full), props.Effort(0.25))
}
