package fuzz_test

import (
	"testing"

	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/impl/interval"
	"github.com/shakedown/shakedown/internal/reference"
)

func FuzzLimiter(f *testing.F) { fuzz.Check(f, reference.Limiter) }

func FuzzRunner(f *testing.F) {
	fuzz.Check(f, reference.Runner("runner-retrying", runnertest.StartToStart, true))
}

func FuzzPool(f *testing.F) { fuzz.Check(f, reference.Pool("pool", 0)) }

func FuzzRetry(f *testing.F) {
	fuzz.Check(f, reference.Backoff("backoff", interval.Symmetric, backofftest.Symmetric))
}
