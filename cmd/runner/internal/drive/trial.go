package drive

import (
	"context"
	"slices"
	"sync"

	"github.com/shakedown/shakedown/internal/results/merge"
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

// A team is one job, run on several cores with a seed for each.
type team []trial

func (t team) run(ctx context.Context) *report.Report {
	reports := make([]*report.Report, len(t))
	var running sync.WaitGroup
	for n, member := range t {
		running.Go(func() { reports[n] = member.run(ctx) })
	}
	running.Wait()
	return merged(reports...)
}

func (t team) soFar() *report.Report {
	var reports []*report.Report
	for _, member := range t {
		reports = append(reports, member.soFar())
	}
	return merged(reports...)
}

// merged joins searches of one job, under the seed of the first. It leaves out nil ones.
func merged(reports ...*report.Report) *report.Report {
	var parts []merge.Part
	for _, r := range slices.DeleteFunc(reports, func(r *report.Report) bool { return r == nil }) {
		parts = append(parts, merge.Part{Report: r})
	}
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0].Report
	}
	all, _ := merge.Reports(parts...) // none has a commit or a shard to differ in
	all.Seed, all.Warnings = parts[0].Seed, nil
	return all
}
