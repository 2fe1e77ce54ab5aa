package play

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/report"
)

// run implements contract.Run, which documents its methods. Its World does the
// driving and keeps the time.
type run struct {
	sim.World
	plan *Plan
	opts Options

	series  Series
	index   int // of scenario
	earlier Tally
	scratch Outcome

	scenario  contract.Scenario
	allowance time.Duration
	round     int64
	// allowanceSpent says that the allowance ended the steps early.
	allowanceSpent bool

	checks        []atomic.Int64
	stopped, done atomic.Bool
	skimmed       atomic.Bool
	played        atomic.Pointer[time.Duration] // the time at which Play returned

	mu       sync.Mutex
	findings []Finding
	refusal  string
	doubt    string
	excuse   string
	lacking  []*contract.Op // written by the driver alone, which reads it freely
	overdue  func() (string, time.Duration)
	timeline timeline
	faults   []report.Fault
	covered  Coverage
	seen     []string // sorted

	unconfirmed map[string]string
	unswept     string
}

func newRun(p *Plan, series Series, opts Options) *run {
	r := &run{plan: p, series: series, opts: opts, checks: make([]atomic.Int64, len(p.Invariants))}
	r.Options = sim.Options{MaxDelay: p.MaxDelay, StepCost: p.StepCost, Hasty: opts.Hasty, Trace: opts.Trace}
	r.timeline.tail = int64(cmp.Or(p.Timeline, tailNotes))
	r.begin()
	return r
}

func (r *run) Config() contract.Args     { return r.scenario.Config }
func (r *run) Round() int64              { return r.round }
func (r *run) OnJam(release func() bool) { r.World.OnJam = release }
func (r *run) Tracing() bool             { return r.opts.Trace }

func (r *run) Skimming() bool {
	r.skimmed.Store(r.opts.Skim)
	return r.opts.Skim
}

func (r *run) Refuse(err error) {
	refusal := fmt.Sprintf("(%v): %v", r.scenario.Config, err)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refusal = refusal
}

func (r *run) Offer(op *contract.Op, offered bool) {
	if offered {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lacking = append(r.lacking, op)
}

func (r *run) Overdue(prove func() (string, time.Duration)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.overdue = prove
}

func (r *run) Stop() {
	r.stopped.Store(true)
	r.done.Store(true)
}

func (r *run) Pass(inv *contract.Invariant) {
	i := slices.Index(r.plan.Invariants, inv)
	if i < 0 {
		panic(fmt.Sprintf("the contract checks %s, which is not among its Spec's Invariants", inv.Name))
	}
	if !r.Cut() {
		r.checks[i].Add(1)
	}
}

func (r *run) Fail(inv *contract.Invariant, format string, args ...any) {
	r.Blame(inv, "", format, args...)
}

func (r *run) Blame(inv *contract.Invariant, flaw, format string, args ...any) {
	if r.Cut() || r.Crashed() { // a failure after a crash only follows from it
		return
	}
	r.mu.Lock()
	known := r.broken(inv)
	r.mu.Unlock()
	if known {
		r.Pass(inv) // counts the check, and saves formatting a message that is not kept
		return
	}
	r.record(inv, sim.Trouble{Message: fmt.Sprintf(format, args...), Site: flaw}, r.Now())
}

func (r *run) broken(inv *contract.Invariant) bool {
	return slices.ContainsFunc(r.findings, func(f Finding) bool { return f.Invariant == inv.Name })
}

func (r *run) record(inv *contract.Invariant, trouble sim.Trouble, at time.Duration) {
	r.Pass(inv)
	f := Finding{inv.Name, trouble.Message, trouble.Stacks, at, r.World.Steps(), trouble.Site}
	r.mu.Lock()
	if r.excuse != "" && r.doubt == "" && !r.broken(inv) {
		r.doubt = r.excuse + "\nthen " + inv.Name + " was broken: " + trouble.Message
		r.done.Store(true)
	}
	known := r.broken(inv) || r.doubt != ""
	if !known {
		r.findings = append(r.findings, f)
	}
	if inv.Name == r.opts.Until {
		r.done.Store(true)
		r.timeline.ended = true
	}
	r.mu.Unlock()
	if !known && r.series.Found != nil {
		r.series.Found(f)
	}
}

func (r *run) Check(inv *contract.Invariant, ok bool, format string, args ...any) bool {
	if ok {
		r.Pass(inv)
	} else {
		r.Fail(inv, format, args...)
	}
	return ok
}

func (r *run) Later() func(*contract.Invariant, string, string, ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at, then := r.Now(), r.timeline.clone()
	return func(inv *contract.Invariant, flaw, format string, args ...any) {
		if r.Cut() || r.Crashed() {
			return
		}
		r.mu.Lock()
		if len(r.findings) == 0 || inv.Name == r.opts.Until {
			r.timeline = then.clone()
		}
		r.mu.Unlock()
		r.record(inv, sim.Trouble{Message: fmt.Sprintf(format, args...), Site: flaw}, at)
	}
}

func (r *run) Doubt(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.doubt = cmp.Or(r.doubt, fmt.Sprintf(format, args...))
	r.done.Store(true)
}

func (r *run) Excuse(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.excuse = cmp.Or(r.excuse, fmt.Sprintf(format, args...))
}

func (r *run) Unconfirmed(inv *contract.Invariant, format string, args ...any) {
	if r.Cut() || r.Crashed() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unconfirmed == nil {
		r.unconfirmed = map[string]string{}
	}
	r.unconfirmed[inv.Name] = cmp.Or(r.unconfirmed[inv.Name], fmt.Sprintf(format, args...))
}

func (r *run) Unswept(format string, args ...any) {
	if r.opts.Sweeping {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unswept = cmp.Or(r.unswept, fmt.Sprintf(format, args...))
	}
}

func (r *run) Equal(inv *contract.Invariant, what string, got, want any) bool {
	diff := gocmp.Diff(want, got)
	return r.Check(inv, diff == "", "%s (-want +got):\n%s", what, diff)
}

func (r *run) Cover(inv *contract.Invariant, periods int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.Cut() {
		r.covered = r.covered.with(Coverage{inv.Name: {periods, r.Now()}})
	}
}

func (r *run) Note(lane, format string, args ...any) {
	if r.opts.Trace {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.timeline.add(note{r.Now(), r.World.Steps(), lane, format, args, false})
	}
}

func (r *run) Log(line string) {
	if r.opts.Trace {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.timeline.log(note{r.Now(), r.World.Steps(), "log", "%s", []any{line}, false})
	}
}

func (r *run) Fired(op *contract.Op, format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faults = addFault(r.faults, report.Fault{Name: op.Name, Fired: 1})
	if r.opts.Trace {
		r.timeline.add(note{r.Now(), r.World.Steps(), "fault", format, args, true})
	}
}

// addFault adds f's counts to those of its kind, keeping the list sorted.
func addFault(faults []report.Fault, f report.Fault) []report.Fault {
	i, found := slices.BinarySearchFunc(faults, f.Name, func(f report.Fault, name string) int { return strings.Compare(f.Name, name) })
	if !found {
		return slices.Insert(faults, i, f)
	}
	faults[i].Planned += f.Planned
	faults[i].Fired += f.Fired
	return faults
}

func (r *run) Measure(name string, value, bound float64) {
	if r.opts.Trace {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.timeline.measure(name, report.Point{At: r.Now(), Value: value, Bound: bound})
	}
}

func (r *run) Saw(site string) {
	if len(r.scenario.Steps) > 0 && !r.opts.Sweeping {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if i, known := slices.BinarySearch(r.seen, site); !known {
		r.seen = slices.Insert(r.seen, i, site)
	}
}
