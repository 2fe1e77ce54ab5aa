package play

import (
	"cmp"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/report"
)

// The estimated CPU time of drawing and playing an empty scenario: one that starts
// goroutines or moves the clock, and one that does neither.
const scenarioCost, stillCost = 25 * time.Microsecond, 2 * time.Microsecond

// spinCost is the estimated CPU time of a loop that only the watchdog sees, and of a new process after it.
const spinCost = 50 * time.Millisecond

// Options says how to play a scenario.
type Options struct {
	// Allowance, if set, ends the steps early once so much work is done, or once
	// the target proves far slower than estimated.
	Allowance time.Duration
	// Until ends the steps when the invariant of this name breaks.
	Until string
	// Hasty calls a loop a spin much sooner. It is for when a spin has been found already.
	Hasty bool
	// Trace keeps a timeline, stacks and the story of the schedule.
	Trace bool
	// Skim promises that a scenario which fails or stalls will be played again.
	Skim bool
	// Sweeping keeps what [contract.Run.Saw] is told, even if the scenario has steps.
	Sweeping bool
}

// An Outcome is what one play showed. It crosses from a worker as JSON.
type Outcome struct {
	// Checks counts, for each of the plan's invariants, the times it was checked.
	Checks []int64
	// Findings holds the first failure of each invariant that broke.
	Findings []Finding
	// Stall is set if the play was abandoned with no proof of a fault.
	Stall *sim.Stall
	// Doubt is why the contract cannot judge the target, and Cut says that the play ran out of work.
	Doubt string
	Cut   bool
	// Unconfirmed tells, by invariant, of failures that the contract could not prove.
	Unconfirmed map[string]string
	// Unswept is what keeps a sweep with this scenario from being complete.
	Unswept string
	// Skimmed says that the contract took up Options.Skim, so a Stall may yet be proved.
	Skimmed bool
	// Refusal is the target's reason for not taking the configuration.
	Refusal       string
	Lacking, Seen []string
	Faults        []report.Fault
	Covered       Coverage

	Steps     int64
	Simulated time.Duration
	// Work is the estimate of CPU time.
	Work time.Duration
	// Schedule is the one that led to the Findings, with its pauses listed if that can be.
	Schedule        contract.Schedule
	Timeline, Story []report.Event
	Gauges          []report.Gauge
	// Leftovers scores the goroutines that the play left in its process; see [MaxLeftovers].
	Leftovers int
	// Spinning says that a goroutine was left burning CPU.
	Spinning bool
}

// MaxLeftovers is the total of Outcome.Leftovers at which a process should be replaced.
// Blocked goroutines cost memory, and one that spins takes a core.
const MaxLeftovers = 400

// A Finding is one broken invariant.
type Finding struct {
	Invariant       string
	Message, Stacks string
	At              time.Duration
	// Step is how many steps had begun, or -1 if that is not known.
	Step int64
	// Site is the line of a crash, the lines that started leaked goroutines, or the flaw that was blamed.
	Site string
}

// TestEnded stands for an invariant in the one finding of a scenario whose adapter has
// failed the test, failed and stopped it, or skipped it. The message says which.
const TestEnded = "(test)"

// The messages of a [TestEnded].
const (
	TestFailed  = "failed"
	TestStopped = "stopped"
	TestSkipped = "skipped"
)

// Finding returns the finding for the named invariant, or nil.
func (o *Outcome) Finding(invariant string) *Finding {
	if i := slices.IndexFunc(o.Findings, func(f Finding) bool { return f.Invariant == invariant }); i >= 0 {
		return &o.Findings[i]
	}
	return nil
}

// Run plays s in this process.
func (p *Plan) Run(t *testing.T, s contract.Scenario, opts Options) Outcome {
	return p.RunSeries(t, Series{Scenarios: []contract.Scenario{s}}, opts).Last
}

// collect fills in what the run has counted, reusing out's memory. It needs r.mu.
func (r *run) collect(out *Outcome) {
	out.Checks, out.Lacking = slices.Grow(out.Checks[:0], len(r.checks)), slices.Grow(out.Lacking[:0], len(r.lacking))
	for i := range r.checks {
		out.Checks = append(out.Checks, r.checks[i].Load())
	}
	for _, op := range r.lacking {
		out.Lacking = append(out.Lacking, op.Name)
	}
	out.Covered = r.covered
	out.Refusal, out.Steps, out.Faults = r.refusal, r.World.Steps(), slices.Clone(r.faults)
}

// outcome sums up the last scenario of a run that has ended. It needs r.mu.
func (r *run) outcome(end sim.Ending, stall *sim.Stall) Outcome {
	out := Outcome{
		Findings:    slices.Clone(r.findings),
		Stall:       stall,
		Doubt:       r.doubt,
		Unconfirmed: maps.Clone(r.unconfirmed),
		Unswept:     r.unswept,
		Cut:         r.Cut() || r.allowanceSpent,
		Skimmed:     r.skimmed.Load(),
		Simulated:   r.simulated(),
		Work:        r.work(),
		Timeline:    r.timeline.events(),
		Story:       story(end.Story),
		Gauges:      slices.Clone(r.timeline.gauges),
		Seen:        slices.Clone(r.seen),
		Leftovers:   leftovers(end),
		Spinning:    end.Spinning,
	}
	if end.Missed != nil && len(out.Findings) > 0 {
		out.Findings, out.Stall = nil, end.Missed
	}
	r.collect(&out)
	if len(out.Findings) > 0 {
		out.Schedule = followed(r.scenario.Schedule, end)
	}
	if end.Spinning {
		out.Work += spinCost
	}
	return out
}

// work returns the estimated CPU time of the scenario. It must not depend on where a series happened to end.
func (r *run) work() time.Duration {
	if r.Stirred() {
		return scenarioCost + r.Work()
	}
	return stillCost + r.Work()
}

func (r *run) simulated() time.Duration {
	if d := r.played.Load(); d != nil {
		return *d
	}
	return r.Reached()
}

// conclude judges the invariants that every contract shares, and returns a
// stall that is left unexplained.
func (r *run) conclude(end sim.Ending) *sim.Stall {
	p := r.plan
	r.mu.Lock()
	refused := r.refusal != ""
	r.mu.Unlock()
	switch d := end.Deadlock; {
	case end.Panic != nil:
		// A lock that the panic left held, or a goroutine left waiting, is not reported beside it.
		r.record(p.NoCrash, *end.Panic, cmp.Or(end.PanicAt, r.simulated()))
	case d != nil && (!d.Open || !r.stopped.Load()):
		r.recordDeadlock(d)
	case end.Spin != nil:
		if !r.prove(p.NoSpin, end.Spin.Stacks) {
			r.record(p.NoSpin, *end.Spin, r.simulated())
		}
	case end.Stall != nil:
		broken := p.NoDeadlock
		if end.Stall.Spin {
			broken = p.NoSpin
		}
		if sched.On() || !r.prove(broken, end.Stall.Stacks) {
			return end.Stall
		}
	case !refused:
		r.passCommon()
		if !r.judgesLeaks() {
			break
		}
		if end.Leak != nil {
			r.record(p.NoLeak, *end.Leak, r.simulated())
		} else {
			r.Pass(p.NoLeak)
		}
	}
	return nil
}

// recordDeadlock replaces the findings made since the deadlock began. What a contract
// has seen since then, such as calls that never return, follows from the deadlock.
func (r *run) recordDeadlock(d *sim.Deadlock) {
	r.Pass(r.plan.NoDeadlock)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.findings = slices.DeleteFunc(r.findings, func(f Finding) bool { return f.Step >= d.Step && f.At >= d.Since })
	r.findings = append(r.findings, Finding{r.plan.NoDeadlock.Name, d.Message, d.Stacks, d.Since, d.Step, ""})
	r.timeline.cutAfter(d.Step)
}

// prove records inv as broken if the contract can say why the target has stopped.
func (r *run) prove(inv *contract.Invariant, stacks string) bool {
	r.mu.Lock()
	prove := r.overdue
	r.mu.Unlock()
	if prove == nil || r.skimmed.Load() {
		return false
	}
	why, at := prove()
	if why != "" {
		r.played.Store(&at)
		r.record(inv, sim.Trouble{Message: why, Stacks: stacks}, at)
	}
	return why != ""
}

// judgesLeaks reports whether the scenario came to its end and shut the target down.
func (r *run) judgesLeaks() bool {
	return r.plan.NoLeak != nil && r.IsClosed() && !r.stopped.Load() && !r.Cut()
}

func (r *run) passCommon() {
	r.Pass(r.plan.NoCrash)
	r.Pass(r.plan.NoDeadlock)
	r.Pass(r.plan.NoSpin)
}

func leftovers(end sim.Ending) int {
	switch {
	case end.Spinning, end.Spoiled:
		return MaxLeftovers
	case !sched.On() && (end.Stall != nil || end.Deadlock != nil || end.Leak != nil && end.Leak.Message != ""):
		return MaxLeftovers / 16 // they slow down every look at the stacks
	case end.Panic != nil, end.Deadlock != nil, end.Spin != nil, end.Leak != nil:
		return 1
	}
	return 0
}
