package play

import (
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/sim"
)

// A Series is scenarios that may share a bubble. Making one costs more than
// playing an ordinary scenario against a target that takes time as an argument,
// and such a scenario leaves the bubble as good as new.
type Series struct {
	Scenarios []contract.Scenario
	// Work, if set, is what all of them together are allowed.
	Work time.Duration
	// Starting, if set, is told the index of each before it is played.
	Starting func(int)
}

// seriesWork ends a series, so that its caller can look at the real clock.
const seriesWork = 10 * time.Millisecond

// Played is what a series showed.
type Played struct {
	// Count is how many scenarios were played, at least one.
	Count int
	// Last is the outcome of the last of them. The Earlier ones broke nothing.
	Last    Outcome
	Earlier Tally
	// Still says that the last one, too, left the bubble as good as new.
	Still bool
}

// RunSeries plays scenarios in this process, up to the first that breaks
// something, moves the clock or leaves a goroutine.
func (p *Plan) RunSeries(t *testing.T, series Series, opts Options) Played {
	r := newRun(p, series, opts)
	still := false
	end := sim.Run(t, &r.World, func() {
		for more := true; more; more = r.advance(&still) {
			p.Play(r)
		}
		r.played.Store(new(r.Now()))
	})
	stall := r.conclude(end)

	r.mu.Lock()
	defer r.mu.Unlock()
	played := Played{Count: r.index + 1, Last: r.outcome(end, stall), Earlier: r.earlier, Still: still}
	// A timer that an earlier scenario left armed is not the last one's fault.
	if r.index > 0 && !still && len(played.Last.Findings) > 0 && stall == nil && !played.Last.Spinning {
		litter := played.Last.Litter
		opts.Allowance = r.allowance
		played.Last = p.Run(t, r.scenario, opts)
		played.Last.Litter += litter
	}
	return played
}

// begin readies the run for the scenario at r.index.
func (r *run) begin() {
	r.scenario, r.allowance = r.series.Scenarios[r.index], r.opts.Allowance
	if r.series.Work > 0 {
		r.allowance = min(r.allowance, r.series.Work-r.earlier.Work)
	}
	if r.series.Starting != nil {
		r.series.Starting(r.index)
	}
}

// advance tallies the scenario just played and begins the next, if the bubble
// and the series allow. It sets still to whether the bubble does.
func (r *run) advance(still *bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	*still = r.Still()
	work := r.earlier.Work + stillCost + r.Work()
	if !*still || len(r.findings) > 0 || r.done.Load() || r.index+1 == len(r.series.Scenarios) || work >= min(r.series.Work, seriesWork) {
		return false
	}
	if r.refusal == "" {
		r.passCommon()
	}
	out := &r.scratch
	r.collect(out)
	out.Simulated, out.Work = r.Reached(), stillCost+r.Work()
	r.earlier.Add(r.plan, out)

	r.Rewind()
	for i, n := range out.Checks {
		if n > 0 {
			r.checks[i].Store(0)
		}
	}
	r.refusal, r.lacking, r.faults, r.overdue = "", r.lacking[:0], nil, nil
	r.index++
	r.begin()
	return true
}
