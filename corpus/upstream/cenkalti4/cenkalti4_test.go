package cenkalti4_test

import (
	"context"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

func exponential(c backofftest.Config) *backoff.ExponentialBackOff {
	b := backoff.NewExponentialBackOff()
	b.InitialInterval, b.MaxInterval, b.MaxElapsedTime = c.Base, c.Max, c.Budget
	b.Multiplier, b.RandomizationFactor = c.Factor, c.Jitter
	b.Reset()
	return b
}

var byNext = backofftest.Target{
	Name: "cenkalti-v4", CapBeforeJitter: true,
	New: func(c backofftest.Config) (backofftest.Ops, error) {
		b := exponential(c)
		next := func() (time.Duration, bool) { d := b.NextBackOff(); return d, d != backoff.Stop }
		return backofftest.Ops{Next: next, Reset: b.Reset}, nil
	},
}

func TestNext(t *testing.T) { props.Check(t, byNext) }

func TestRetry(t *testing.T) {
	props.Check(t, backofftest.Target{
		Name: "cenkalti-v4-retry", CapBeforeJitter: true,
		New: func(c backofftest.Config) (backofftest.Ops, error) {
			return backofftest.Ops{Retry: func(ctx context.Context, op func() error) error {
				return backoff.Retry(op, backoff.WithContext(exponential(c), ctx))
			}}, nil
		},
	})
}

func FuzzNext(f *testing.F) { fuzz.Check(f, byNext) }
