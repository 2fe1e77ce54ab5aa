package worker

import (
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/play/cause"
	"github.com/shakedown/shakedown/internal/sim"
)

const (
	batchTime = 100 * time.Millisecond
	// maxSeries is the most scenarios that are drawn ahead, to share a bubble.
	maxSeries = 128
)

// A Local plays scenarios in the process that it is in.
type Local struct {
	// T is the test in which the stock runtime makes its bubbles.
	T *testing.T
	// Leftovers counts the goroutines and timers that scenarios have left in the process.
	Leftovers int

	// plan is that of the current request, and declared leads to all that one can name.
	plan     *play.Plan
	declared *play.Declared
	strategy Strategy
	// starting, if set, is told the number of each scenario of a batch beforehand.
	starting func(int64)
	// test, if set, says what the adapter has done to T.
	test func() string
	// found, if set, is told of each finding as it is made.
	found func(play.Finding)
}

// NewLocal returns a worker for the target, which draws its batches with the strategy.
func NewLocal(t *testing.T, target *play.Declared, strategy Strategy) *Local {
	return &Local{T: t, plan: target.Plan, declared: target, strategy: strategy}
}

// WatchTest has a scenario report it if the adapter fails or skips T.
func (l *Local) WatchTest() { l.test = testState(l.T, false) }

// Stop does nothing, as there is no process to end.
func (l *Local) Stop() {}

// Do answers the request.
func (l *Local) Do(req Request) (resp Response) {
	defer func() { resp.Replace = l.Leftovers >= play.MaxLeftovers }()
	d, err := l.declared.With(req.Lines)
	if err != nil {
		return Response{Error: err.Error()}
	}
	l.plan = d.Plan
	if req.Scenario == nil {
		return l.batch(req.Batch, req.Options)
	}
	scenario, err := req.Scenario.Decode(&l.plan.Spec)
	if err != nil {
		return Response{Error: "its contract generated a scenario that it cannot read back: " + err.Error()}
	}
	return l.retry(scenario, req.Retries, req.Options)
}

// Play plays one scenario.
func (l *Local) Play(s contract.Scenario, opts play.Options) *play.Outcome {
	out := l.plan.RunSeries(l.T, play.Series{Scenarios: []contract.Scenario{s}, Test: l.test, Found: l.found}, opts).Last
	l.Leftovers += out.Leftovers
	return &out
}

func (l *Local) batch(b Batch, opts play.Options) Response {
	resp := Response{Next: b.From}
	began, cpu := time.Now(), sim.CPUTime()
	series, size := play.Series{Test: l.test, Found: l.found, Traits: &b.Traits}, 1
	if l.starting != nil {
		series.Starting = func(i int) { l.starting(resp.Next + int64(i)) }
	}
	opts.Allowance = MaxAllowance
	err := l.strategy(l.plan, b.Draw, func(s contract.Scenario) bool {
		series.Scenarios = append(series.Scenarios, s)
		for len(series.Scenarios) >= size {
			series.Work = b.Work - resp.Tally.Work
			played := l.plan.RunSeries(l.T, series, opts)
			last := series.Scenarios[played.Count-1]
			series.Scenarios = slices.Delete(series.Scenarios, 0, played.Count)
			resp.Next += int64(played.Count)
			resp.Tally.Merge(&played.Earlier)
			l.Leftovers += played.Last.Leftovers
			if played.Last.Stall != nil || played.Last.Doubt != "" || played.Last.Unconfirmed != nil || l.mayBeNew(last, &played.Last, b.Known, opts) || l.plan.Surprises(b.Traits, played.Last.Answer(last)) {
				resp.Outcome = new(played.Last)
				return false
			}
			resp.Tally.Add(l.plan, &played.Last)
			if resp.Tally.Work >= b.Work || time.Since(began) >= batchTime || l.starting != nil && l.Leftovers >= play.MaxLeftovers {
				return false
			}
			// Drawing ahead pays only while scenarios can share.
			size = min(2*size, maxSeries)
			if !played.Still {
				size = 1
			}
		}
		return true
	})
	if err != nil {
		resp.Error = err.Error()
	}
	resp.CPU = sim.CPUTime() - cpu
	return resp
}

// mayBeNew reports whether a scenario may have failed for a cause that is not known.
// It adds the work of finding out to the outcome's.
func (l *Local) mayBeNew(s contract.Scenario, out *play.Outcome, known map[string]cause.Known, opts play.Options) bool {
	s.Schedule = out.Schedule
	var plain *play.Outcome
	for _, f := range out.Findings {
		n := known[f.Invariant].Novelty(s, f)
		if n == cause.IfRace && plain == nil && l.Leftovers < play.MaxLeftovers {
			plain = l.Play(cause.Unforced(s), opts)
			out.Work += plain.Work
		}
		if n == cause.Unexplained || n == cause.IfRace && plain != nil && plain.Finding(f.Invariant) == nil {
			return true
		}
	}
	return false
}
