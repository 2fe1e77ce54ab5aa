package runnertest

import (
	"math"
	"time"

	"github.com/shakedown/shakedown/contract"
)

const (
	never   = time.Duration(math.MaxInt64)
	longAgo = -50 * year
)

// A ledger is told what happens to a runner, and judges it. It keeps two
// accounts: demands, for which a run must come, and causes, for which one may.
// Correct runners differ only in the room between them. Times count from the
// start of the scenario.
type ledger struct {
	run contract.Run
	Config
	gap                                     Gap
	retriesOnError, punctual                bool
	noMax, hasPeriod, overlaps, runsAtStart bool

	runs                     int64
	running                  int
	lastStart, lastEnd       time.Duration
	lastFailed, lastPanicked bool
	// The runner's own bucket lies between these two.
	fast, slow bucket

	demands      [demandKinds]demand
	causes       causes
	triggerGroup triggerGroup

	calls    int // to Trigger and RetryAfter, that have not returned
	lastCall string

	stoppedAt, exitedAt time.Duration
}

// The kinds of demand.
const (
	periodic = iota
	triggered
	retried
	failed
	postponed
	demandKinds
)

// A demand is the soonest request of its kind since the last run started.
type demand struct {
	name      string
	invariant *contract.Invariant
	due       time.Duration
	// punctual counts the demands of this kind that were served
	// the moment they were due, with the rate limit clear.
	punctual int64
}

func newLedger(run contract.Run, t *Target, c Config) ledger {
	l := ledger{
		run: run, Config: c, gap: t.Gap, retriesOnError: t.RetriesOnError, punctual: t.Punctual,
		noMax: t.NoMax, hasPeriod: t.hasPeriod(), overlaps: t.Overlaps, runsAtStart: t.RunsAtStart,
		fast: newBucket(max(0, c.Min-tolerance(c.Min)), c.Burst),
		slow: newBucket(c.Min+tolerance(c.Min), c.Burst),
		demands: [...]demand{
			periodic:  {name: "the periodic run", invariant: maxGap, due: c.Max},
			triggered: {name: "a triggered run", invariant: servesTrigger, due: never},
			retried:   {name: "the run that RetryAfter asked for", invariant: retryAfter, due: never},
			failed:    {name: "the retry of a failed run", invariant: retriesOnError, due: never},
			postponed: {name: "the run for a trigger that had waited for Max", invariant: maxWait, due: never},
		},
		causes:       causes{retryDue: never, retryAsked: longAgo},
		triggerGroup: triggerGroup{last: longAgo},
		stoppedAt:    never, exitedAt: never,
	}
	if !l.hasPeriod {
		l.demands[periodic].due = never
	}
	if l.gap == Debounced {
		l.demands[triggered] = demand{name: "the run for the last trigger", invariant: servesLastTrigger, due: never}
	}
	return l
}

// deadline returns when a run must have started for the demand of this kind.
func (l *ledger) deadline(kind int) time.Duration {
	due := l.demands[kind].due
	switch {
	case due == never || l.running > 0 || l.stoppedAt != never:
		return never
	// A debouncer may not see a trigger until the run that it came in has ended.
	case kind == postponed:
		return max(due-l.Max, l.lastEnd) + l.Max + tolerance(l.Max) + grace
	case l.gap == Debounced:
		return max(due-l.Min, l.lastEnd) + l.rest()
	}
	return max(due, l.lastEnd+l.rest())
}

// stopDeadline leaves room for a rest that cannot be interrupted.
func (l *ledger) stopDeadline() time.Duration {
	return max(l.stoppedAt, l.lastEnd) + l.rest()
}

// soonestDemand returns when the next run is first called for.
func (l *ledger) soonestDemand() time.Duration {
	due := never
	for i := range l.demands {
		due = min(due, l.demands[i].due)
	}
	return due
}

// busy reports whether a call made now finds a run going on, or a request waiting.
func (l *ledger) busy() bool {
	return l.running > 0 || l.demands[triggered].due != never || l.demands[retried].due != never
}

func (l *ledger) ask(kind int, due time.Duration) {
	l.demands[kind].due = min(l.demands[kind].due, due)
}

// A request is a demand from the moment it is made, but a trigger is counted as
// a cause only when the call returns: until then it may land after any run.

func (l *ledger) triggerCalled(now time.Duration) {
	l.calls++
	l.lastCall = "Trigger"
	l.causes.triggering++
	if l.gap == Debounced {
		l.debounceTrigger(now)
		return
	}
	l.ask(triggered, now)
}

func (l *ledger) triggerReturned() {
	l.causes.triggering--
	if l.gap != Debounced {
		l.causes.addTrigger(l.running > 0)
	}
}

func (l *ledger) retryCalled(now, after time.Duration) {
	l.calls++
	l.lastCall = "RetryAfter"
	l.causes.addRetry(now, now+after)
	l.ask(retried, now+after)
}

func (l *ledger) returned(call string, took time.Duration, wasBusy bool) {
	l.calls--
	if took > 0 {
		l.run.Fail(neverBlocks, "%s blocked for %s, want it to return at once", call, show(took))
	} else if wasBusy {
		l.run.Pass(neverBlocks)
	}
}

func (l *ledger) runStarted(now time.Duration) {
	l.checkNoOverlap()
	if l.gap == Debounced {
		l.checkNotLate(now)
		l.debounceRun(now)
	} else {
		l.limitedRun(now)
	}
	l.serve(now)
	l.runs++
	l.running++
	l.lastStart, l.lastPanicked = now, false
}

// limitedRun judges the start of a run under a rate limit, and spends its cause and its token.
func (l *ledger) limitedRun(now time.Duration) {
	if l.running == 0 || l.overlaps {
		l.checkMinGap(now)
	}
	if l.running == 0 {
		l.checkNotLate(now)
		if l.stoppedAt == never {
			l.checkRunsWhenAllowed(now)
		}
	}
	periodOver := l.hasPeriod && now >= l.lastStart+l.Max-tolerance(l.Max)
	startingUp := l.runsAtStart && l.runs == 0 && now == 0
	l.checkCause(now, l.causes.spend(now, l.lastEnd, periodOver || startingUp))
	if now >= l.lastEnd+l.Max && l.running == 0 && l.Max > l.Min {
		l.checkMerged()
	}
	l.fast.take(now)
	l.slow.take(now)
}

// serve clears every demand, as a run has started. A demand that was not yet due counts no pass.
func (l *ledger) serve(now time.Duration) {
	for i := range l.demands {
		d := &l.demands[i]
		if d.due <= now+tolerance(l.Max) && l.stoppedAt == never {
			l.run.Pass(d.invariant)
			if l.lastPanicked {
				l.run.Pass(survivesPanic)
			}
		}
		if d.due == now && l.limitClearAt(now) {
			d.punctual++
		}
		d.due = never
	}
}

// limitClearAt reports whether every correct rate limit allows a run at now.
func (l *ledger) limitClearAt(now time.Duration) bool { return now > l.lastEnd+l.rest() }

func (l *ledger) runEnded(now time.Duration, s script) {
	if previous := l.lastEnd + l.Max; l.hasPeriod && l.lastStart < previous && previous <= now {
		// A periodic timer that is left running fires during the run.
		l.causes.triggers = max(l.causes.triggers, 1)
	}
	l.countNoOverlap(now)
	l.running--
	l.lastEnd, l.lastFailed, l.lastPanicked = now, s.fails && !s.panics, s.panics
	if l.hasPeriod {
		l.demands[periodic].due = now + l.Max
	}
	if l.retriesOnError && l.lastFailed {
		l.ask(failed, now+l.Retry)
	}
	if l.retriesOnError && (s.fails || s.panics) {
		l.causes.addRetry(now, l.lastStart+l.Retry)
	}
}

// causes are the requests that a correct runner may still be holding.
type causes struct {
	triggers   int // that the runner may be holding
	triggering int // calls of Trigger under way
	merged     int // triggers beyond what may be held, since the runner was last quiet

	retryDue, retryAsked time.Duration
}

// addTrigger allows for one trigger in a one-slot channel and, unless a run is
// going on, another that the runner has taken out and is waiting to serve.
func (c *causes) addTrigger(duringRun bool) {
	if c.triggers == 0 || c.triggers == 1 && !duringRun {
		c.triggers++
	} else {
		c.merged++
	}
}

func (c *causes) addRetry(now, due time.Duration) {
	c.retryDue, c.retryAsked = min(c.retryDue, due), now
}

// spend reports whether a run at now has a cause, and keeps what may outlive it.
func (c *causes) spend(now, lastEnd time.Duration, periodOver bool) bool {
	timer := periodOver || c.retryDue <= now
	caused := timer || c.triggers > 0 || c.triggering > 0
	if timer {
		c.triggers = min(c.triggers, 1)
	} else {
		c.triggers = max(c.triggers-1, 0)
	}
	if now > max(c.retryAsked, lastEnd) {
		c.retryDue = never
	}
	return caused
}

// A bucket is a token bucket kept as the time at which it will be full, in
// whole nanoseconds, so that it cannot drift.
type bucket struct {
	every, depth, fullAt time.Duration
}

func newBucket(every time.Duration, burst int) bucket {
	return bucket{every: every, depth: every * time.Duration(burst), fullAt: longAgo}
}

func (b *bucket) nextToken() time.Duration { return b.fullAt - b.depth + b.every }

// take never goes into debt, so one early run does not taint the next.
func (b *bucket) take(now time.Duration) {
	b.fullAt = min(max(b.fullAt, now)+b.every, now+b.depth)
}
