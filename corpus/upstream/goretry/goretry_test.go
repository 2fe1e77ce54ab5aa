package goretry_test

import (
	"context"
	"math"
	"testing"

	"github.com/sethvargo/go-retry"

	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

// adapter uses only what every version has: Backoff itself has changed shape.
func adapter(capFirst bool) func(backofftest.Config) (backofftest.Ops, error) {
	return func(c backofftest.Config) (backofftest.Ops, error) {
		b := retry.NewExponential(c.Base)
		if capFirst {
			b = retry.WithCappedDuration(c.Max, b)
		}
		if c.Jitter > 0 {
			b = retry.WithJitterPercent(uint64(math.Round(c.Jitter*100)), b)
		}
		if !capFirst {
			b = retry.WithCappedDuration(c.Max, b)
		}
		return backofftest.Ops{Retry: func(ctx context.Context, op func() error) error {
			return retry.Do(ctx, b, func(context.Context) error { return retry.RetryableError(op()) })
		}}, nil
	}
}

// It only doubles, and leaves time limits to the context.
var capFirst = backofftest.Target{Name: "go-retry", New: adapter(true), FixedFactor: 2, NoBudget: true, CapBeforeJitter: true}

func TestRetry(t *testing.T) { props.Check(t, capFirst) }

func TestCapAfterJitter(t *testing.T) {
	props.Check(t, backofftest.Target{Name: "go-retry-cap-last", New: adapter(false), FixedFactor: 2, NoBudget: true, Extremes: true})
}

func FuzzRetry(f *testing.F) { fuzz.Check(f, capFirst) }
