package play

import (
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/report"
)

// The estimated CPU time of drawing and playing an empty scenario: in a bubble of
// its own, and in one that it could share.
const scenarioCost, stillCost = 40 * time.Microsecond, 2 * time.Microsecond

// Options says how to play a scenario.
type Options struct {
	Clock sim.Clock
	// Patience is the CPU time without progress that counts as a spin.
	Patience time.Duration
	// Span is how long a play on the real clock may sleep in all.
	Span time.Duration
	// Allowance, if set, ends the steps early once so much work is done, or once
	// the target proves far slower than estimated.
	Allowance time.Duration
	// Until ends the steps when the invariant of this name breaks.
	Until string
	// Trace keeps a timeline.
	Trace bool
	// Skim promises that a scenario which fails or stalls will be played again.
	Skim bool
}

// An Outcome is what one play showed. It crosses from a worker as JSON.
type Outcome struct {
	// Checks counts, for each of the plan's invariants, the times it was checked.
	Checks []int64
	// Findings holds the first failure of each invariant that broke.
	Findings []Finding
	// Stall is set if the play was abandoned with no proof of a fault.
	Stall *sim.Stall
	// Skimmed says that the contract took up Options.Skim, so a Stall may yet be proved.
	Skimmed bool
	// Refusal is the target's reason for not taking the configuration.
	Refusal       string
	Lacking, Seen []string
	Faults        []report.Fault

	Steps     int64
	Simulated time.Duration
	// Work is the estimate of CPU time, or the real figure for a play that was
	// far slower than estimated.
	Work     time.Duration
	Timeline []report.Event
	Gauges   []report.Gauge
	// Litter weighs what the play left behind in its process; see [MaxLitter].
	Litter int
	// Spinning says that a goroutine was left burning CPU.
	Spinning bool
	// Contended says that, on the real clock, a goroutine waited for a mutex.
	Contended bool
	// Lag is the longest that, on the real clock, it was seen to wait for a core.
	Lag time.Duration
}

// MaxLitter is the total of Outcome.Litter at which a process should be replaced.
// Blocked goroutines cost memory and slow down every look at the stacks, and
// one that spins takes a core.
const MaxLitter = 400

// A Finding is one broken invariant.
type Finding struct {
	Invariant       string
	Message, Stacks string
	At              time.Duration
	// Step is how many steps had begun, or -1 if that is not known.
	Step int64
}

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
	out.Refusal, out.Steps, out.Faults = r.refusal, r.World.Steps(), slices.Clone(r.faults)
}

// outcome sums up the last scenario of a run that has ended. It needs r.mu.
func (r *run) outcome(end sim.Ending, stall *sim.Stall) Outcome {
	out := Outcome{
		Findings:  slices.Clone(r.findings),
		Stall:     stall,
		Skimmed:   r.skimmed.Load(),
		Simulated: r.simulated(),
		Work:      scenarioCost + r.Work(),
		Timeline:  r.timeline.events(),
		Gauges:    slices.Clone(r.timeline.gauges),
		Seen:      slices.Clone(r.seen),
		Litter:    litter(end, r.Clock),
		Contended: r.Contended(),
		Lag:       end.Lag,
		Spinning:  end.Stall != nil && end.Stall.Spin,
	}
	r.collect(&out)
	// The charge must not depend on where a series happened to end.
	if !r.Stirred() && end.Leak == nil && len(out.Findings) == 0 {
		out.Work = stillCost + r.Work()
	}
	if cpu := end.CPU / sim.Slowdown; end.Stall == nil && cpu > 10*time.Millisecond+10*(r.earlier.Work+out.Work) {
		out.Work = cpu
	}
	return out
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
	refused, prove := r.refusal != "", r.overdue
	r.mu.Unlock()
	switch {
	case r.Clock == sim.Real:
		return end.Stall
	case end.Panic != nil:
		// A lock that the panic left held, or a goroutine left waiting, is no news.
		r.record(p.NoCrash, *end.Panic, r.simulated())
	case end.Deadlock != nil:
		r.record(p.NoDeadlock, *end.Deadlock, r.simulated())
	case end.Stall != nil:
		if prove == nil || r.skimmed.Load() {
			return end.Stall
		}
		why, at := prove()
		if why == "" {
			return end.Stall
		}
		r.played.Store(&at)
		r.record(p.Stalled(end.Stall), sim.Trouble{Message: why, Stacks: end.Stall.Stacks}, at)
	case !refused:
		r.passCommon()
		if p.NoLeak == nil || !r.IsClosed() || r.stopped.Load() || r.Cut() {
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

func (r *run) passCommon() {
	r.Pass(r.plan.NoCrash)
	r.Pass(r.plan.NoDeadlock)
	r.Pass(r.plan.NoSpin)
}

// Stalled returns the invariant that the stall breaks, if it is confirmed.
func (p *Plan) Stalled(stall *sim.Stall) *contract.Invariant {
	if stall.Spin {
		return p.NoSpin
	}
	return p.NoDeadlock
}

func litter(end sim.Ending, clock sim.Clock) int {
	switch {
	case clock == sim.Real, end.Stall != nil && end.Stall.Spin:
		return MaxLitter
	case end.Stall != nil, end.Deadlock != nil, end.Leak != nil && (end.Leak.Message != "" || clock == sim.Careful):
		return MaxLitter / 16
	case end.Leak != nil:
		return 1
	}
	return 0
}
