// Package judge is all that judges a mutant: the contracts, and no unit test.
package judge

import (
	"flag"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/impl/interval"
	"github.com/shakedown/shakedown/impl/pool"
	"github.com/shakedown/shakedown/internal/reference"
	"github.com/shakedown/shakedown/props"
)

var effort = flag.Float64("effort", 0.05, "for each package of impl, shared among its targets")

var targets = map[string][]contract.Target{
	"interval": {
		reference.Interval,
		reference.Backoff("backoff", interval.Symmetric, backofftest.Symmetric),
		reference.Backoff("backoff-additive", interval.Additive, backofftest.Additive),
		reference.Backoff("backoff-full", interval.Full, backofftest.Full),
		reference.Retry(),
	},
	"pool": {
		reference.Pool("pool", 0),
		reference.ServedPool,
		reference.Pool("refusing-pool", pool.NoQueue),
	},
	"runner": {
		reference.Runner("runner", runnertest.StartToStart, false),
		reference.Runner("runner-retrying", runnertest.StartToStart, true),
		reference.Runner("runner-from-end-retrying", runnertest.EndToStart, true),
	},
}

func Test(t *testing.T) {
	for pkg, list := range targets {
		t.Run(pkg, func(t *testing.T) {
			for _, target := range list {
				props.Check(t, target, props.Effort(*effort/float64(len(list))))
			}
		})
	}
}
