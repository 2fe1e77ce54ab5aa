// This adapter is for v0.4.5, which works in float32 and has another API. It is built only
// through the rig.
package older_test

import (
	"context"
	"testing"

	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/retrypolicy"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/props"
)

var policy = backofftest.Target{
	Name: "failsafe-retry-float32", CapBeforeJitter: true,
	NoBudget: true, // in this version WithMaxDuration is broken
	New: func(c backofftest.Config) (backofftest.Ops, error) {
		p := retrypolicy.Builder[any]().WithMaxRetries(-1).WithMaxDuration(c.Budget).
			WithBackoffFactor(c.Base, c.Max, float32(c.Factor)).WithJitterFactor(float32(c.Jitter)).Build()
		return backofftest.Ops{Retry: func(ctx context.Context, op func() error) error {
			return failsafe.NewExecutor[any](p).WithContext(ctx).Run(op)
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

func TestItsBudgetIsFoundBroken(t *testing.T) {
	budgeted := policy
	budgeted.NoBudget = false
	const breaks = "backoff.within-budget"
	if got := props.Search(t, budgeted, props.Until(breaks)).Result(breaks); got.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", got)
	}
}
