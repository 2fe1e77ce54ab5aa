// Package judge is all that judges a mutant: the contracts, and no unit test.
package judge

import (
	"flag"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/backofftest"
	"github.com/shakedown/shakedown/contract/intervaltest"
	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/impl/interval"
	"github.com/shakedown/shakedown/impl/pool"
	"github.com/shakedown/shakedown/internal/reference"
	"github.com/shakedown/shakedown/props"
)

var (
	effort   = flag.Float64("effort", 0.05, "for each package of impl, shared among its targets")
	defaults = flag.Bool("defaults", false, "turn off what the targets promise beyond their contracts' defaults")
)

// byDefault keeps only the fields that say what kind of code the target is.
func byDefault(target contract.Target) contract.Target {
	switch t := target.(type) {
	case intervaltest.Target:
		t.Tolerance, t.Slack, t.Nonsense = 0, 0, false
		return t
	case backofftest.Target:
		return backofftest.Target{Name: t.Name, New: t.New, JitterMode: t.JitterMode, CapBeforeJitter: t.CapBeforeJitter}
	case pooltest.Target:
		return pooltest.Target{Name: t.Name, New: t.New, Takes: t.Takes, Keyed: t.Keyed, Validates: t.Validates, Queue: t.Queue, LeaseTTL: t.LeaseTTL, Retain: t.Retain}
	case runnertest.Target:
		return runnertest.Target{Name: t.Name, New: t.New, Gap: t.Gap, RetriesOnError: t.RetriesOnError}
	}
	panic("a target of an unknown contract")
}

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
				if *defaults {
					target = byDefault(target)
				}
				props.Check(t, target, props.Effort(*effort/float64(len(list))))
			}
		})
	}
}
