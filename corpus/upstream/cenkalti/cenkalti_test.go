package cenkalti_test

import (
	"context"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/props"
)

var exponential = backofftest.Target{
	Name: "cenkalti", CapBeforeJitter: true, Extremes: true,
	New: func(c backofftest.Config) (backofftest.Ops, error) {
		b := &backoff.ExponentialBackOff{InitialInterval: c.Base, MaxInterval: c.Max, Multiplier: c.Factor, RandomizationFactor: c.Jitter}
		ops := backofftest.Ops{Reset: b.Reset, Retry: func(ctx context.Context, op func() error) error {
			_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, op() },
				backoff.WithBackOff(b), backoff.WithMaxElapsedTime(c.Budget))
			return err
		}}
		if c.Budget == 0 { // only Retry knows of one
			ops.Next = func() (time.Duration, bool) { d := b.NextBackOff(); return d, d != backoff.Stop }
		}
		return ops, nil
	},
}

func TestBackoff(t *testing.T) { props.Check(t, exponential) }
