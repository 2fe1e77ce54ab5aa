package engine

import (
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/report"
)

// A request asks for one given scenario to be played, or else for a batch.
type request struct {
	Options  play.Options
	Scenario *corpus.Scenario
	Batch    batch
}

// A batch is a stretch of the search. It ends at the first scenario that needs
// looking into, when its Work is done, or after batchTime.
type batch struct {
	Draw
	Work time.Duration
	// Known names the invariants that need no further counterexample.
	Known []string
	// Single ends it after one scenario.
	Single bool
}

const (
	batchTime = 100 * time.Millisecond
	// maxAllowance keeps one scenario from taking the whole of a search.
	maxAllowance = time.Second
)

type response struct {
	// Tally sums up the batch, and Next numbers the scenario after it.
	Tally tally
	Next  int64
	// Outcome is that of the given scenario, or of the batch's last if that needs
	// looking into. It is not in Tally.
	Outcome *play.Outcome
	// Littered says that the process should be replaced.
	Littered bool
	Error    string
}

// A tally sums up outcomes.
type tally struct {
	Checks                    []int64
	Scenarios, Refused, Steps int64
	Simulated, Work           time.Duration
	Refusal                   string
	Faults                    []report.Fault
	// Lacking names the operations that no configuration offered, once Probed.
	Lacking []string
	Probed  bool
}

func (t *tally) add(p *play.Plan, out *play.Outcome) {
	one := tally{Checks: out.Checks, Steps: out.Steps, Simulated: out.Simulated, Work: out.Work, Refusal: out.Refusal, Faults: out.Faults}
	if out.Refusal != "" {
		one.Refused = 1
	} else {
		one.Scenarios = 1
		// A target that crashed or hung may not have come to say what it lacks.
		one.Lacking = out.Lacking
		one.Probed = out.Finding(p.NoCrash.Name) == nil && out.Finding(p.NoDeadlock.Name) == nil && out.Finding(p.NoSpin.Name) == nil
	}
	t.merge(one)
}

func (t *tally) merge(other tally) {
	for i, n := range other.Checks {
		if i == len(t.Checks) {
			t.Checks = append(t.Checks, 0)
		}
		t.Checks[i] += n
	}
	for _, f := range other.Faults {
		t.Faults = play.AddFault(t.Faults, f)
	}
	t.Scenarios += other.Scenarios
	t.Refused += other.Refused
	t.Steps += other.Steps
	t.Work += other.Work
	t.Simulated = max(t.Simulated, other.Simulated)
	if t.Refusal == "" {
		t.Refusal = other.Refusal
	}
	if other.Probed && t.Probed {
		t.Lacking = slices.DeleteFunc(t.Lacking, func(op string) bool { return !slices.Contains(other.Lacking, op) })
	} else if other.Probed {
		t.Lacking, t.Probed = slices.Clone(other.Lacking), true
	}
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
	return response{Outcome: l.play(scenario, req.Options)}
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
	l.strategy(l.plan, b.Draw, func(s contract.Scenario) bool {
		if l.starting != nil {
			l.starting(resp.Next)
		}
		resp.Next++
		opts.Allowance = min(b.Work-resp.Tally.Work, maxAllowance)
		out := l.play(s, opts)
		if out.Stall != nil || slices.ContainsFunc(out.Findings, isNew) {
			resp.Outcome = out
			return false
		}
		resp.Tally.add(l.plan, out)
		return !b.Single && resp.Tally.Work < b.Work && time.Since(began) < batchTime && (l.starting == nil || l.litter < play.MaxLitter)
	})
	// Only a target far slower than estimated is charged by the clock, which
	// keeps the amount of work the same from run to run for all the others.
	if used := (sim.CPUTime() - cpu) / sim.Slowdown; resp.Outcome == nil && used > 20*time.Millisecond+6*resp.Tally.Work {
		resp.Tally.Work = used / 2
	}
	return resp
}
