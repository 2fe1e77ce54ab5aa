package runnertest

import (
	"time"

	"github.com/shakedown/shakedown/contract"
)

var keepsQuiet = &contract.Invariant{
	Name:      "runner.keeps-quiet",
	Guarantee: "A debouncer runs only once Min has passed with no trigger, or the triggers have gone on for Max.",
	Unmet:     "no trigger came while another was waiting for Min to pass",
}

var servesLastTrigger = &contract.Invariant{
	Name:      "runner.serves-last-trigger",
	Guarantee: "A debouncer runs within Min of the last trigger, or of the end of a run that was in its way.",
}

var maxWait = &contract.Invariant{
	Name:      "runner.max-wait",
	Guarantee: "However the triggers go on, a debouncer keeps none waiting for longer than Max.",
	Unmet:     "the triggers never went on for Max with no pause of Min, as they cannot if Min is 0 or equals Max",
}

// A triggerGroup tracks the runs that a debouncer may make. Triggers less than Min apart form
// one group, which allows one run once it is over, and one for each Max that it lasts.
type triggerGroup struct {
	// open says that the current group's run is still to come, and extended that a later
	// trigger has put that run off.
	open, extended bool
	last           time.Duration // its latest trigger
	// since is the soonest that a correct debouncer can count Max from. Some count from
	// the first trigger that waits, and some from the last run.
	since time.Duration
	// unserved counts the earlier groups that have had no run. The last of them ended at unservedSince.
	// The debouncer may have decided on those runs before it saw the next trigger.
	unserved      int
	unservedSince time.Duration
}

// closeGroup closes the current group if it is over, and forgets the groups whose runs are no longer due.
func (l *ledger) closeGroup(now time.Duration) {
	f := &l.triggerGroup
	if l.running == 0 && now > max(f.unservedSince, l.lastEnd)+tolerance(l.Min)+grace {
		f.unserved = 0
	}
	if f.open && now >= f.last+l.Min-tolerance(l.Min) {
		f.open, f.unserved, f.unservedSince = false, f.unserved+1, f.last+l.Min
		// While a run was in the way, it may have decided on one for each Max as well.
		if !l.noMax && f.extended && (l.running > 0 || f.unservedSince <= l.lastEnd) {
			overdue := max(0, f.unservedSince-f.since) / l.Max
			f.unserved, f.since = f.unserved+int(overdue), f.since+overdue*l.Max
		}
	}
}

func (l *ledger) debounceTrigger(now time.Duration) {
	f := &l.triggerGroup
	if l.running == 0 && now > max(f.last, l.lastEnd)+l.rest() {
		f.since = now
	}
	l.closeGroup(now)
	if f.open {
		l.causes.merged++
	}
	f.extended = f.open && (f.extended || now > f.last+2*tolerance(l.Min))
	f.open, f.last = true, now
	l.demands[triggered].due = now + l.Min
	if !l.noMax {
		l.ask(postponed, now+l.Max)
	}
}

// debounceRun judges the start of a debouncer's run, and spends its cause.
func (l *ledger) debounceRun(now time.Duration) {
	f := &l.triggerGroup
	// A run that waited for the last to end may have been decided on long ago.
	queued := l.runs > 0 && now <= l.lastEnd
	l.closeGroup(now)
	caused := true
	switch {
	case f.unserved > 0:
		f.unserved--
		if f.extended && !f.open {
			l.run.Pass(keepsQuiet)
		}
	case !f.open:
		caused = false
	case l.stoppedAt != never: // it may flush what is waiting
		f.open = now == f.last
	case !l.noMax && now >= f.since+l.Max-tolerance(l.Max):
		f.open = queued || now == f.last
		f.since += l.Max - tolerance(l.Max)
	default:
		l.run.Fail(keepsQuiet, "a run started %s after the last trigger, want none until %s has passed without one", show(now-f.last), show(l.Min))
	}
	if !queued {
		f.since = now
	}
	l.checkCause(now, caused)
	if l.demands[triggered].due <= now+tolerance(l.Max) { // Max was not what ended the wait
		l.demands[postponed].due = never
	}
}
