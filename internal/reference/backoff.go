package reference

import (
	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/impl/interval"
)

// Backoff adapts the backoff of impl/interval in one of its jitter modes.
func Backoff(name string, mode interval.JitterMode, declared backofftest.JitterMode) backofftest.Target {
	return backofftest.Target{
		Name: name, JitterMode: declared, CapBeforeJitter: true, Extremes: true, ChecksConfig: true,
		New: func(c backofftest.Config) (backofftest.Ops, error) {
			b, err := interval.NewBackoff(interval.BackoffConfig{
				Base: c.Base, Max: unsetIf(c.Max, interval.Forever), Factor: unsetIf(c.Factor, 2),
				Jitter: c.Jitter, JitterMode: mode, Budget: c.Budget,
			})
			if err != nil {
				return backofftest.Ops{}, err
			}
			return backofftest.Ops{Next: b.Next, Retry: b.Retry, Reset: b.Reset}, nil
		},
	}
}

// Retry adapts only the loop of impl/interval's backoff, which resets itself.
func Retry() backofftest.Target {
	target := Backoff("retry", interval.Symmetric, backofftest.Symmetric)
	whole := target.New
	target.New = func(c backofftest.Config) (backofftest.Ops, error) {
		ops, err := whole(c)
		return backofftest.Ops{Retry: ops.Retry, Reset: func() {}}, err
	}
	return target
}
