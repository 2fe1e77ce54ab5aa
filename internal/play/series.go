package play

import (
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sim"
)

// A Series is scenarios that may share a run of package sim. Starting a run costs as
// much as an ordinary scenario of a limiter, and most scenarios leave no goroutine or timer.
type Series struct {
	Scenarios []contract.Scenario
	// Work, if set, is what all of them together are allowed.
	Work time.Duration
	// Starting, if set, is told the index of each scenario before it is played.
	Starting func(int)
	// Found, if set, is told of each finding as it is made.
	Found func(Finding)
	// Test, if set, says whether the adapter has failed or skipped the test, with the
	// message of a [TestEnded].
	Test func() string
	// Traits, if set, ends the series at a scenario that surprises them.
	Traits *Traits

	again bool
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
	// Still says that the last scenario, too, left no goroutine or timer.
	Still bool
}

// RunSeries plays scenarios in this process, up to the first that breaks
// something, or leaves a goroutine or a timer.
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
	played := Played{Count: r.index + 1, Last: r.outcome(end, stall), Earlier: r.earlier, Still: still}
	r.mu.Unlock()
	if state := r.testState(); state != "" {
		if state == TestFailed && end.Exited {
			state = TestStopped
		}
		played.Last.Findings, played.Last.Stall = []Finding{{Invariant: TestEnded, Message: state, Step: played.Last.Steps}}, nil
		played.Last.Schedule, played.Last.Leftovers = followed(r.scenario.Schedule, end), MaxLeftovers
		return played
	}
	// A goroutine that is started once for the whole process is left by one play only.
	// And on the stock runtime, a timer from an earlier scenario is not this one's fault.
	last := &played.Last
	leak := p.newLeak(last)
	if leak != nil && !series.again || !sched.On() && r.index > 0 && !still && len(last.Findings) > 0 && stall == nil && !last.Spinning {
		opts.Allowance = r.allowance
		again := p.RunSeries(t, Series{Scenarios: []contract.Scenario{r.scenario}, again: true}, opts).Last
		again.Leftovers += last.Leftovers
		*last = again
		if twice := p.newLeak(last); leak != nil && twice != nil && twice.Site == leak.Site {
			p.provedLeaks.Store(leak.Site, true)
		}
	}
	return played
}

// newLeak returns the outcome's leak, unless the same lines have leaked in two plays in a row before.
func (p *Plan) newLeak(out *Outcome) *Finding {
	if p.NoLeak == nil {
		return nil
	}
	leak := out.Finding(p.NoLeak.Name)
	if leak == nil {
		return nil
	}
	if _, proved := p.provedLeaks.Load(leak.Site); proved {
		return nil
	}
	return leak
}

// begin readies the run for the scenario at r.index.
func (r *run) begin() {
	r.scenario, r.allowance = r.series.Scenarios[r.index], r.opts.Allowance
	r.Schedule = toRuntime(r.scenario.Schedule)
	if r.series.Work > 0 {
		r.allowance = min(r.allowance, r.series.Work-r.earlier.Work)
	}
	if r.allowance > 0 {
		r.Limit = 2*r.allowance + 5*time.Millisecond // which leaves room for recovery
	}
	if r.series.Starting != nil {
		r.series.Starting(r.index)
	}
}

// advance tallies the scenario just played and begins the next, if the bubble
// and the series allow. It sets still to whether the bubble could be used again.
func (r *run) advance(still *bool) bool {
	if *still = r.Still(); !*still {
		return false
	}
	// The driver is alone now, so it needs no lock.
	work := r.earlier.Work + r.work()
	if r.testState() != "" || len(r.findings)+len(r.unconfirmed) > 0 || r.done.Load() || r.index+1 == len(r.series.Scenarios) || work >= min(r.series.Work, seriesWork) {
		return false
	}
	if traits := r.series.Traits; traits != nil && r.plan.Surprises(*traits, Answer{r.scenario.Config, r.refusal != ""}) {
		return false
	}
	if r.refusal == "" {
		r.passCommon()
		if r.judgesLeaks() {
			r.Pass(r.plan.NoLeak)
		}
	}
	out := &r.scratch
	r.collect(out)
	out.Simulated, out.Work = r.Now(), r.work()
	r.earlier.Add(r.plan, out)

	for i, n := range out.Checks {
		if n > 0 {
			r.checks[i].Store(0)
		}
	}
	r.allowanceSpent, r.refusal, r.lacking, r.faults, r.overdue = false, "", r.lacking[:0], nil, nil
	r.covered, r.excuse = nil, ""
	r.index++
	r.begin()
	r.Rewind()
	return true
}

func (r *run) testState() string {
	if r.series.Test == nil {
		return ""
	}
	return r.series.Test()
}
