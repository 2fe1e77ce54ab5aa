package runnertest

import (
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

func (t *Target) invariants() []*contract.Invariant {
	debounces := t.Gap == Debounced
	var all []*contract.Invariant
	add := func(applies bool, invariants ...*contract.Invariant) {
		if applies {
			all = append(all, invariants...)
		}
	}
	add(!t.Overlaps, noOverlap)
	add(debounces, keepsQuiet, servesLastTrigger)
	add(debounces && !t.NoMax, maxWait)
	add(!debounces, minGap)
	add(t.hasPeriod(), maxGap)
	add(!debounces, servesTrigger)
	add(true, triggersMerge, neverBlocks, retryAfter)
	add(!t.RunsAtStart, quietStart)
	add(true, noNeedlessRun, stops)
	add(t.Gap == StartToStart, runsWhenAllowed)
	add(t.RetriesOnError, retriesOnError)
	add(t.RecoversPanic, survivesPanic)
	add(t.ChecksConfig, checksConfig)
	return all
}

// Checks call Pass and Fail rather than Check, whose arguments would be
// allocated on every run.

var noOverlap = &contract.Invariant{
	Name:      "runner.no-overlap",
	Guarantee: "A run never starts while another is going on.",
	Unmet:     "no run lasted until another was due and the rate limit allowed it",
}

func (l *ledger) checkNoOverlap() {
	if l.running > 0 && !l.overlaps {
		l.run.Fail(noOverlap, "a run started while the one from %s was still going on", show(l.lastStart))
	}
}

// countNoOverlap is called as a run ends. It counts one that alone held the next back.
func (l *ledger) countNoOverlap(now time.Duration) {
	due := l.soonestDemand()
	if l.hasPeriod {
		due = min(due, l.lastStart+l.Max)
	}
	if !l.overlaps && l.running == 1 && max(due, l.lastStart, l.slow.nextToken()) < min(now, l.stoppedAt) {
		l.run.Pass(noOverlap)
	}
}

var minGap = &contract.Invariant{
	Name:      "runner.min-gap",
	Guarantee: "Runs are at least Min apart, except for a burst that has been saved up.",
	Needs:     []*contract.Op{canBeEarly},
	Unmet:     "no run was asked for while the burst was used up and Min had yet to pass",
}

func (l *ledger) checkMinGap(now time.Duration) {
	wanted := max(l.soonestDemand(), l.lastEnd)
	switch rested := l.lastEnd + l.Min - tolerance(l.Min); {
	case l.runs == 0:
	case now < l.fast.nextToken():
		l.run.Fail(minGap, "a run started %s after the last one did, %s too soon for min %s and burst %d",
			show(now-l.lastStart), show(l.fast.nextToken()-now+tolerance(l.Min)), show(l.Min), l.Burst)
	case l.gap == EndToStart && now < rested:
		l.run.Fail(minGap, "a run started %s after the last one ended, want at least %s",
			show(now-l.lastEnd), show(l.Min))
	case wanted < l.fast.nextToken(), l.gap == EndToStart && wanted < rested: // the limit held it back
		l.run.Pass(minGap)
	}
}

var maxGap = &contract.Invariant{
	Name:      "runner.max-gap",
	Guarantee: "The runner never goes longer than Max without a run.",
}

var servesTrigger = &contract.Invariant{
	Name:      "runner.serves-trigger",
	Guarantee: "Every trigger is followed by a run, at once or at most Min after the last run ended.",
	Needs:     []*contract.Op{opTrigger},
}

var retryAfter = &contract.Invariant{
	Name:      "runner.retry-after",
	Guarantee: "A run follows RetryAfter within the soonest time asked for, once Min allows.",
	Needs:     []*contract.Op{opRetryAfter},
}

var retriesOnError = &contract.Invariant{
	Name:      "runner.retries-on-error",
	Guarantee: "A run that fails is followed by another within Retry, once Min allows.",
	Unmet:     "no retry came due before the next run, as none can if Retry is longer than Max",
}

var survivesPanic = &contract.Invariant{
	Name:      "runner.survives-panic",
	Guarantee: "After a run has panicked, the next comes when it is due.",
	Unmet:     "no run was due after one that had panicked",
}

// checkNotLate judges the five invariants above: each demand has its deadline.
// A missed one is reported once. They pass in [ledger.serve].
func (l *ledger) checkNotLate(now time.Duration) {
	for kind := range l.demands {
		d := &l.demands[kind]
		if now <= l.deadline(kind) {
			continue
		}
		broken, after := d.invariant, ""
		if l.lastPanicked {
			broken, after = survivesPanic, "after a run had panicked, "
		}
		l.run.Fail(broken, "%s%s was due at %s, but no run had started %s later", after, d.name, show(d.due), show(now-d.due))
		d.due = never
	}
}

var runsWhenAllowed = &contract.Invariant{
	Name:      "runner.runs-when-allowed",
	Guarantee: "A trigger that finds a token saved up is served at once, or as soon as the current run ends. If Punctual, so is one that sees a token earned.",
	Needs:     []*contract.Op{opTrigger},
}

func (l *ledger) checkRunsWhenAllowed(now time.Duration) {
	seen, token := max(l.demands[triggered].due, l.lastEnd), l.slow.nextToken()
	switch {
	case l.gap != StartToStart || seen == never || token > seen && !l.punctual:
	case now <= max(seen, token+grace):
		l.run.Pass(runsWhenAllowed)
	case token > seen:
		l.run.Fail(runsWhenAllowed, "a trigger waited until %s, want it served when a token was earned at %s", show(now), show(token))
	default:
		l.run.Fail(runsWhenAllowed, "a trigger waited %s from %s, want no wait: a token was saved up", show(now-seen), show(seen))
	}
}

var triggersMerge = &contract.Invariant{
	Name:      "runner.triggers-merge",
	Guarantee: "Triggers that wait together are served by one run, not by one each.",
	Needs:     []*contract.Op{opTrigger},
	Unmet:     "no triggers that waited together were followed by a quiet period, which needs Max longer than Min",
}

var quietStart = &contract.Invariant{
	Name:      "runner.quiet-start",
	Guarantee: "Nothing runs at start-up: the first run waits for a request, or for Max.",
	Unmet:     "the runner was never left alone from its start until Max",
}

var noNeedlessRun = &contract.Invariant{
	Name:      "runner.no-needless-run",
	Guarantee: "Every run has a cause since the last one: a trigger, a retry that is due, or Max having passed.",
	Unmet:     "the runner was never left alone from the end of a run until Max",
}

// checkCause judges the three invariants above, which share the blame for a run
// that nothing called for. The last two pass once a whole period has been quiet.
func (l *ledger) checkCause(now time.Duration, caused bool) {
	switch {
	case caused && now < l.lastEnd+l.Max-tolerance(l.Max):
	case caused:
		l.countQuietPeriod()
	case l.runs == 0 && !l.runsAtStart:
		l.run.Fail(quietStart, "the first run started at %s with nothing asked for, want none before %s", show(now), show(l.Max))
	case l.causes.merged > 0:
		l.causes.merged--
		l.run.Fail(triggersMerge, "another run started at %s, for a trigger that an earlier run had served", show(now))
	case l.lastFailed && !l.retriesOnError:
		l.run.Fail(noNeedlessRun, "a run started %s after one failed, with nothing asked for", show(now-l.lastEnd))
	default:
		l.run.Fail(noNeedlessRun, "a run started %s after the last one ended, with nothing asked for or due; want none for %s",
			show(now-l.lastEnd), show(l.Max))
	}
}

func (l *ledger) countQuietPeriod() {
	switch {
	case l.runs > 0:
		l.run.Pass(noNeedlessRun)
	case !l.runsAtStart:
		l.run.Pass(quietStart)
	}
}

// countIdle counts a quiet period for a runner that has no periodic run to end one.
func (l *ledger) countIdle(now time.Duration) {
	idle := l.running == 0 && l.soonestDemand() == never && l.stoppedAt == never
	if !l.hasPeriod && idle && now >= l.lastEnd+l.rest()+l.Max {
		l.countQuietPeriod()
		l.checkMerged()
	}
}

// checkMerged is called when the runner has gone a whole period with no run, so
// that the triggers which should have merged are known to be gone.
func (l *ledger) checkMerged() {
	if l.causes.merged > 0 {
		l.causes.merged = 0
		l.run.Pass(triggersMerge)
	}
}

var neverBlocks = &contract.Invariant{
	Name:      "runner.never-blocks",
	Guarantee: "Trigger and RetryAfter return at once, even during a run.",
	Needs:     []*contract.Op{opTrigger, opRetryAfter},
	Unmet:     "no call was made during a run, or while another request was waiting",
}

// checkNeverBlocks is called when nothing can move. It passes in [ledger.returned].
func (l *ledger) checkNeverBlocks() bool {
	switch {
	case l.calls == 0:
		return true
	case l.running > 0:
		l.run.Fail(neverBlocks, "%s blocked during a run, want it to return at once", l.lastCall)
	default:
		l.run.Fail(neverBlocks, "%s blocked, want it to return at once", l.lastCall)
	}
	return false
}

var stops = &contract.Invariant{
	Name:      "runner.stops",
	Guarantee: "Once cancelled, Loop returns within Min of the last run's end, and nothing runs after that.",
	Needs:     []*contract.Op{opStop},
}

func (l *ledger) checkNoRunAfterStop(now time.Duration) bool {
	if l.stoppedAt == never || now <= min(l.stopDeadline(), max(l.stoppedAt, l.exitedAt)) {
		return true
	}
	l.run.Fail(stops, "a run started %s after the runner was told to stop, want none", show(now-l.stoppedAt))
	return false
}

func (l *ledger) checkLoopReturned() {
	l.run.Check(stops, l.exitedAt <= l.stopDeadline(), "Loop was cancelled at %s and had not returned by %s",
		show(l.stoppedAt), show(l.stopDeadline()))
}

var checksConfig = &contract.Invariant{
	Name:      "runner.checks-config",
	Guarantee: "A configuration is refused if it makes no sense, and only then.",
}

func (t *Target) checkRefusesInvalid(run contract.Run, c Config) {
	for _, bad := range t.invalidConfigs(c) {
		run.Spend(time.Microsecond)
		_, err := t.New(bad, func() error { return nil })
		run.Check(checksConfig, err != nil, "it took %+v, want it refused", bad)
	}
	_, err := t.New(c, nil)
	run.Check(checksConfig, err != nil, "it took a nil function, want it refused")
}

func show(d time.Duration) string { return human.Duration(d) }
