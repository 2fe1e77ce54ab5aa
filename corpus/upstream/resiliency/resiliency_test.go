package resiliency_test

import (
	"context"
	"testing"

	"github.com/eapache/go-resiliency/retrier"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/props"
)

func exponential(retries int) backofftest.Target {
	return backofftest.Target{
		Name: "go-resiliency", MaxAttempts: 9, NoContext: true, FixedFactor: 2, NoMax: true, NoBudget: true,
		New: func(c backofftest.Config) (backofftest.Ops, error) {
			r := retrier.New(retrier.ExponentialBackoff(retries, c.Base), nil)
			r.SetJitter(c.Jitter)
			return backofftest.Ops{Retry: func(_ context.Context, op func() error) error { return r.Run(op) }}, nil
		},
	}
}

func TestRetrier(t *testing.T) { props.Check(t, exponential(8)) }

func TestOneRetryMoreFails(t *testing.T) {
	faulty := exponential(9)
	const breaks = "backoff.within-attempts"
	if got := props.Search(t, faulty, props.Until(breaks)).Result(breaks); got.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", got)
	}
}
