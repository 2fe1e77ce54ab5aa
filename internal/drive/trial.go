package drive

import (
	"context"

	"github.com/shakedown/shakedown/report"
)

// A trial is one job, ready to run.
type trial interface {
	// run returns the job's report, which means nothing if ctx has ended.
	run(ctx context.Context) *report.Report
	// soFar returns what is known while it runs, or nil.
	soFar() *report.Report
}

// A checked trial is a test that calls a Check, which writes its own report.
type checked struct {
	inv    *invocation
	target report.Target
}

func (c checked) run(ctx context.Context) *report.Report {
	err := c.inv.run(ctx)
	if c.inv.log != nil && c.inv.log.facts().deadline {
		err = nil // any violation is in the report
	}
	return c.inv.conclude(c.target, err)
}

// soFar leaves a report that cannot be read to be dealt with when the test ends.
func (c checked) soFar() *report.Report {
	r, err := c.inv.reportOf(c.target)
	if err != nil || len(r.Targets) == 0 {
		return nil
	}
	if c.inv.log != nil && r.Partial { // Go's workers hand in their counts at the end
		r.Targets[0].Scenarios = max(r.Targets[0].Scenarios, c.inv.log.facts().executed)
	}
	return r
}
