package engine

import (
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/sim"
)

// A request asks for one given scenario to be played, or else for a batch.
type request struct {
	Options  play.Options
	Scenario *corpus.Scenario
	Retries  retries
	Batch    batch
}

// A batch is a stretch of the search. It ends at the first scenario that needs
// looking into, when its Work is done, or after batchTime.
type batch struct {
	Draw
	Work time.Duration
	// Known names the invariants that need no further counterexample.
	Known []string
}

const (
	batchTime = 100 * time.Millisecond
	// maxAllowance keeps one scenario from taking the whole of a search.
	maxAllowance = time.Second
	// maxSeries is the most scenarios that are drawn ahead, to share a bubble.
	maxSeries = 128
)

type response struct {
	// Tally sums up the batch or the retries, and Next numbers the one after them.
	Tally play.Tally
	Next  int64
	// Outcome is that of the last retry, or of the batch's last scenario if that needs
	// looking into. It is not in Tally.
	Outcome *play.Outcome
	// CPU is what a batch has really used.
	CPU time.Duration
	// Littered says that the process should be replaced.
	Littered bool
	Error    string
}

// A local plays scenarios in the process that it is in.
type local struct {
	t        *testing.T
	plan     *play.Plan
	strategy Strategy
	// starting, if set, is told the number of each scenario of a batch beforehand.
	starting func(int64)
	litter   int
}

func (l *local) do(req request) (resp response) {
	defer func() { resp.Littered = l.litter >= play.MaxLitter }()
	if req.Scenario == nil {
		return l.batch(req.Batch, req.Options)
	}
	scenario, err := req.Scenario.Decode(&l.plan.Spec)
	if err != nil {
		return response{Error: "its contract generated a scenario that it cannot read back: " + err.Error()}
	}
	return l.retry(scenario, req.Retries, req.Options)
}

func (l *local) play(s contract.Scenario, opts play.Options) *play.Outcome {
	out := l.plan.Run(l.t, s, opts)
	l.litter += out.Litter
	return &out
}

func (l *local) batch(b batch, opts play.Options) response {
	resp := response{Next: b.From}
	began, cpu := time.Now(), sim.CPUTime()
	isNew := func(f play.Finding) bool { return !slices.Contains(b.Known, f.Invariant) }
	series, size := play.Series{}, 1
	if l.starting != nil {
		series.Starting = func(i int) { l.starting(resp.Next + int64(i)) }
	}
	opts.Allowance = maxAllowance
	l.strategy(l.plan, b.Draw, func(s contract.Scenario) bool {
		for series.Scenarios = append(series.Scenarios, s); len(series.Scenarios) >= size; {
			series.Work = b.Work - resp.Tally.Work
			played := l.plan.RunSeries(l.t, series, opts)
			series.Scenarios = slices.Delete(series.Scenarios, 0, played.Count)
			resp.Next += int64(played.Count)
			resp.Tally.Merge(&played.Earlier)
			l.litter += played.Last.Litter
			if played.Last.Stall != nil || slices.ContainsFunc(played.Last.Findings, isNew) {
				resp.Outcome = new(played.Last)
				return false
			}
			resp.Tally.Add(l.plan, &played.Last)
			if resp.Tally.Work >= b.Work || time.Since(began) >= batchTime || l.starting != nil && l.litter >= play.MaxLitter {
				return false
			}
			// Drawing ahead pays only while scenarios can share.
			if size = min(2*size, maxSeries); !played.Still {
				size = 1
			}
		}
		return true
	})
	resp.CPU = sim.CPUTime() - cpu
	return resp
}
