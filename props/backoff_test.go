package props_test

import (
	"testing"

	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/impl/interval"
	"github.com/shakedown/shakedown/internal/reference"
	"github.com/shakedown/shakedown/props"
)

// The three modes differ in one line, so they share one target's effort.
func TestBackoff(t *testing.T) {
	props.Check(t, reference.Backoff("backoff", interval.Symmetric, backofftest.Symmetric), props.Effort(0.25))
	props.Check(t, reference.Backoff("backoff-additive", interval.Additive, backofftest.Additive), props.Effort(0.15))
	props.Check(t, reference.Backoff("backoff-full", interval.Full, backofftest.Full), props.Effort(0.15))
}

func TestRetry(t *testing.T) { props.Check(t, reference.Retry(), props.Effort(0.1)) }
