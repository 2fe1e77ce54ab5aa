package search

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
	// Lines are declarations to add to the target first.
	Lines    play.Lines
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
	// Known holds what need not be looked into again, by invariant.
	Known map[string]known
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
	// Replace says that the process should be replaced.
	Replace bool
	Error   string
}

// A local plays scenarios in the process that it is in.
type local struct {
	t *testing.T
	// plan is that of the current request, and declared leads to all that one can name.
	plan     *play.Plan
	declared *play.Declared
	strategy Strategy
	// starting, if set, is told the number of each scenario of a batch beforehand.
	starting  func(int64)
	leftovers int
	// test says what the adapter has done to t.
	test func() string
	// found, if set, is told of each finding as it is made.
	found func(play.Finding)
}

func (l *local) do(req request) (resp response) {
	defer func() { resp.Replace = l.leftovers >= play.MaxLeftovers }()
	d, err := l.declared.With(req.Lines)
	if err != nil {
		return response{Error: err.Error()}
	}
	l.plan = d.Plan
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
	out := l.plan.RunSeries(l.t, play.Series{Scenarios: []contract.Scenario{s}, Test: l.test, Found: l.found}, opts).Last
	l.leftovers += out.Leftovers
	return &out
}

func (l *local) batch(b batch, opts play.Options) response {
	resp := response{Next: b.From}
	began, cpu := time.Now(), sim.CPUTime()
	series, size := play.Series{Test: l.test, Found: l.found, Traits: &b.Traits}, 1
	if l.starting != nil {
		series.Starting = func(i int) { l.starting(resp.Next + int64(i)) }
	}
	opts.Allowance = maxAllowance
	l.strategy(l.plan, b.Draw, func(s contract.Scenario) bool {
		for series.Scenarios = append(series.Scenarios, s); len(series.Scenarios) >= size; {
			series.Work = b.Work - resp.Tally.Work
			played := l.plan.RunSeries(l.t, series, opts)
			last := series.Scenarios[played.Count-1]
			series.Scenarios = slices.Delete(series.Scenarios, 0, played.Count)
			resp.Next += int64(played.Count)
			resp.Tally.Merge(&played.Earlier)
			l.leftovers += played.Last.Leftovers
			if played.Last.Stall != nil || played.Last.Doubt != "" || l.hasNews(last, &played.Last, b.Known, opts) || l.plan.Surprises(b.Traits, answerOf(last, &played.Last)) {
				resp.Outcome = new(played.Last)
				return false
			}
			resp.Tally.Add(l.plan, &played.Last)
			if resp.Tally.Work >= b.Work || time.Since(began) >= batchTime || l.starting != nil && l.leftovers >= play.MaxLeftovers {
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

// hasNews reports whether a scenario may have failed for a cause that is not known.
// It adds the work of finding out to the outcome's.
func (l *local) hasNews(s contract.Scenario, out *play.Outcome, known map[string]known, opts play.Options) bool {
	s.Schedule = out.Schedule
	var plain *play.Outcome
	for _, f := range out.Findings {
		n := known[f.Invariant].novelty(s, f)
		if n == ifRace && plain == nil && l.leftovers < play.MaxLeftovers {
			plain = l.play(unforced(s), opts)
			out.Work += plain.Work
		}
		if n == unexplained || n == ifRace && plain != nil && plain.Finding(f.Invariant) == nil {
			return true
		}
	}
	return false
}
