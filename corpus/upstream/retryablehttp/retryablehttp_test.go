package retryablehttp_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/props"
)

// A transport makes each request one attempt, with no network.
type transport func() error

func (attempt transport) RoundTrip(*http.Request) (*http.Response, error) {
	if err := attempt(); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

var client = backofftest.Target{
	Name: "retryablehttp", FixedFactor: 2, NoJitter: true, NoBudget: true,
	MaxAttempts: 5, // by default it retries four times
	New: func(c backofftest.Config) (backofftest.Ops, error) {
		return backofftest.Ops{Retry: func(ctx context.Context, op func() error) error {
			h := retryablehttp.NewClient()
			h.RetryWaitMin, h.RetryWaitMax, h.Logger, h.HTTPClient.Transport = c.Base, c.Max, nil, transport(op)
			req, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, "http://service.test/", nil)
			if err == nil {
				_, err = h.Do(req)
			}
			return err
		}}, nil
	},
}

func TestClient(t *testing.T) { props.Check(t, client) }

func TestOneAttemptTooManyFails(t *testing.T) {
	faulty := client
	faulty.MaxAttempts--
	const breaks = "backoff.within-attempts"
	if got := props.Search(t, faulty, props.Until(breaks)).Result(breaks); got.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", got)
	}
}

func TestOneAttemptTooFewFails(t *testing.T) {
	faulty := client
	faulty.MaxAttempts++
	const breaks = "backoff.keeps-trying"
	if got := props.Search(t, faulty, props.Until(breaks)).Result(breaks); got.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", got)
	}
}
