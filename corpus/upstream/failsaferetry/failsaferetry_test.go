package failsaferetry_test

import (
	"context"
	"testing"
	"time"

	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/retrypolicy"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/props"
)

var policy = backofftest.Target{
	Name: "failsafe-retry", CapBeforeJitter: true,
	New: func(c backofftest.Config) (backofftest.Ops, error) {
		p := retrypolicy.NewBuilder[any]().WithMaxRetries(-1).WithMaxDuration(c.Budget).
			WithBackoffFactor(c.Base, c.Max, c.Factor).WithJitterFactor(c.Jitter).Build()
		return backofftest.Ops{Retry: func(ctx context.Context, op func() error) error {
			return failsafe.With[any](p).WithContext(ctx).Run(op)
		}}, nil
	},
}

func TestRetry(t *testing.T) { props.Check(t, policy) }

func TestALongerCapFails(t *testing.T) {
	faulty := policy
	faulty.New = func(c backofftest.Config) (backofftest.Ops, error) {
		c.Max += c.Max / 100_000
		return policy.New(c)
	}
	const breaks = "backoff.within-bounds"
	if got := props.Search(t, faulty, props.Until(breaks)).Result(breaks); got.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", got)
	}
}

func TestAJitterOfAFixedDuration(t *testing.T) {
	const jitter = 100 * time.Millisecond
	props.Check(t, backofftest.Target{
		Name: "failsafe-retry-by-duration", CapBeforeJitter: true, JitterDuration: jitter, MaxAttempts: 3,
		New: func(c backofftest.Config) (backofftest.Ops, error) {
			p := retrypolicy.NewBuilder[any]().WithMaxDuration(c.Budget).WithBackoffFactor(c.Base, c.Max, c.Factor).WithJitter(jitter).Build()
			return backofftest.Ops{Retry: func(ctx context.Context, op func() error) error {
				return failsafe.With[any](p).WithContext(ctx).Run(op)
			}}, nil
		},
	})
}
