package reference

import (
	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/impl/runner"
)

// Runner adapts impl/runner in one of its modes.
func Runner(name string, gap runnertest.Gap, retries bool) runnertest.Target {
	return runnertest.Target{
		Name:           name,
		Gap:            gap,
		RetriesOnError: retries,
		ChecksConfig:   true,
		Punctual:       true,
		New: func(c runnertest.Config, fn func() error) (runnertest.Ops, error) {
			if gap == runnertest.StartToStart { // so that both ways to say 1 are tried
				c.Burst = unsetIf(c.Burst, 1)
			}
			r, err := runner.New(runner.Config{
				Min: c.Min, Max: c.Max, Burst: c.Burst, Retry: c.Retry,
				FromEnd: gap == runnertest.EndToStart,
			}, fn)
			if err != nil {
				return runnertest.Ops{}, err
			}
			return runnertest.Ops{Loop: r.Loop, Trigger: r.Trigger, RetryAfter: r.RetryAfter}, nil
		},
	}
}
