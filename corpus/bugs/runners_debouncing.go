package bugs

import (
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract/runnertest"
)

type debouncerFlaw int

const (
	debouncerKeepsTimer debouncerFlaw = iota
	debouncerDropsWhileBusy
	debouncerMovesDeadline
	debouncerRunsForEach
	debouncerStaysBusy
)

func debouncers() []Specimen {
	specimen := func(name string, flaw debouncerFlaw, breaks, description string) Specimen {
		return Specimen{Flaw: description, Breaks: "runner." + breaks, Target: runnertest.Target{
			Name: name, Gap: runnertest.Debounced, RecoversPanic: true,
			New: func(c runnertest.Config, fn func() error) (runnertest.Ops, error) {
				d := &debouncer{Config: c, flaw: flaw, fn: fn}
				return runnertest.Ops{Trigger: d.trigger}, nil
			},
		}}
	}
	return []Specimen{
		specimen("impatient-debouncer", debouncerKeepsTimer, "keeps-quiet", "A later trigger does not put the run off."),
		specimen("forgetful-debouncer", debouncerDropsWhileBusy, "serves-last-trigger", "It drops a trigger that comes during a run."),
		specimen("starving-debouncer", debouncerMovesDeadline, "max-wait", "It counts its longest wait from the last trigger, not the first."),
		specimen("counting-debouncer", debouncerRunsForEach, "triggers-merge", "Once it is quiet, it runs once for each trigger."),
		specimen("stunned-debouncer", debouncerStaysBusy, "survives-panic", "It recovers from a panic, but takes the run to be still going on."),
	}
}

// A debouncer is correct but for its flaw.
type debouncer struct {
	runnertest.Config
	flaw debouncerFlaw
	fn   func() error

	mu         sync.Mutex
	triggers   int
	first, due time.Time
	busy       bool
}

func (d *debouncer) trigger() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.busy && d.flaw == debouncerDropsWhileBusy {
		return
	}
	d.triggers++
	if d.triggers > 1 && d.flaw == debouncerKeepsTimer {
		return
	}
	now := time.Now()
	if d.triggers == 1 || d.flaw == debouncerMovesDeadline {
		d.first = now
	}
	wait := min(d.Min, d.Max-now.Sub(d.first))
	d.due = now.Add(wait)
	time.AfterFunc(wait, d.serve)
}

func (d *debouncer) serve() {
	for d.claim() {
		returned := d.run()
		d.mu.Lock()
		d.busy = !returned && d.flaw == debouncerStaysBusy
		d.mu.Unlock()
	}
}

// claim reports whether a run is due, and if so takes its triggers.
func (d *debouncer) claim() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.busy || d.triggers == 0 || time.Now().Before(d.due) {
		return false
	}
	d.triggers--
	if d.flaw != debouncerRunsForEach {
		d.triggers = 0
	}
	d.busy = true
	return true
}

func (d *debouncer) run() (returned bool) {
	defer func() { _ = recover() }()
	_ = d.fn()
	return true
}
