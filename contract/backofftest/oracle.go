package backofftest

import (
	"time"

	"github.com/shakedown/shakedown/contract"
)

// An oracle judges delays, however they were seen.
type oracle struct {
	*Target
	Config
	run contract.Run

	attempt int  // whose delay is next, from 1
	plain   span // the next delay without jitter, from rounding always down to always up
	// uncapped is the next delay with no jitter, rounding or cap.
	uncapped float64
	// made is when the backoff was built, and began when it was last built or reset. Its
	// budget may count all the time since began, or only the sum of its delays, spent.
	made, began time.Duration
	spent       float64
	tick        time.Duration // the extra wait after the last delay, added to spent if another follows
	// correctInARow is how many delays in a row this backoff has got right, and beforeReset is
	// that count at the last Reset. If one of those delays is wrong now, Reset is to blame.
	correctInARow, beforeReset int
	spread                     spread
}

func (o *oracle) beginNew() {
	o.made, o.correctInARow = o.run.Now(), 0
	o.beginAfterReset()
}

func (o *oracle) beginAfterReset() {
	o.attempt, o.plain = 1, span{float64(o.Base), float64(o.Base)}
	o.uncapped = float64(o.Base)
	if o.decorrelated() {
		o.growFrom(float64(o.Base))
	}
	o.began, o.spent, o.tick, o.beforeReset = o.run.Now(), 0, 0, o.correctInARow
}

// advance moves on to the next attempt. last bounds the delay just made.
func (o *oracle) advance(last span) {
	o.attempt++
	if o.decorrelated() {
		o.growFrom(max(last.high, float64(o.Base)))
		return
	}
	if o.JitterCompounds && o.Jitter > 0 {
		o.compound(last)
		return
	}
	precision := coarse
	if o.Factor == 1 { // to round the same number again changes nothing
		precision = fine
	}
	o.uncapped *= o.Factor
	grown := span{o.plain.low * o.Factor, o.plain.high * o.Factor}.widened(o.Slack, precision)
	o.plain = span{min(max(grown.low, o.plain.low), float64(o.Max)), min(grown.high, float64(o.Max))}
}

func (o *oracle) allowed(plain span) span {
	s := o.jittered(plain)
	if o.Jitter > 0 { // a difference keeps the error of its terms
		s.low -= plain.low * coarse
	}
	if !o.CapBeforeJitter {
		s.high = min(s.high, float64(o.Max))
	}
	return s.widened(o.Slack, coarse)
}

func (o *oracle) bounds() span { return o.allowed(span{float64(o.Base), float64(o.Max)}) }

// longest returns the most that the next delay may be.
func (o *oracle) longest() time.Duration { return duration(o.allowed(o.plain).high + 1) }

// reaches reports whether a delay from now may use up a budget that started at since.
func (o *oracle) reaches(since, now, delay time.Duration) bool {
	return o.Budget > 0 && delay >= o.Budget-(now-since)-o.Slack
}

// checkDelay judges a delay that began at the given time, of which up to overlap
// may have passed unseen during the attempt. It returns how much time should pass
// before the next: a budget that is spent to the nanosecond needs the clock to
// tick, as a real one would, before it is seen to be exceeded.
func (o *oracle) checkDelay(at, delay, overlap time.Duration) (tick time.Duration) {
	if o.run.Tracing() {
		o.run.Note("", "delay %d is %v", o.attempt, delay)
	}
	if o.attempt == o.MaxAttempts {
		o.run.Fail(withinAttempts, "it went on after attempt %d, want it to give up", o.attempt)
	}
	bounds, want := o.bounds(), o.allowed(o.plain)
	cutShort := delay >= 0 && float64(delay) < max(want.low, bounds.low) && o.reaches(o.began, at, delay)
	o.countContinuing(cutShort)
	if !cutShort {
		// A delay that passes only because part of it may have gone unseen is not known to be right.
		if want.has(delay) && o.attempt == o.correctInARow+1 {
			o.correctInARow++
		}
		bounds.low, want.low = max(0, bounds.low-float64(overlap)), max(0, want.low-float64(overlap))
		if o.checkLength(delay, bounds, want) && overlap == 0 && !o.reaches(o.began, at, o.longest()) {
			o.checkSpread(delay)
		}
	}
	o.spent += float64(o.tick)
	o.checkSpending(delay)
	if cutShort && delay == 0 && overlap == 0 && o.spent >= float64(o.Budget) {
		tick = o.Slack + time.Millisecond
	}
	o.tick = tick
	last := span{float64(delay), float64(delay) + float64(overlap)}
	if o.reaches(o.began, at, duration(last.high)) { // it may have been cut short
		last.high = want.high
	}
	o.advance(last)
	return tick
}

func (o *oracle) checkLength(delay time.Duration, bounds, want span) bool {
	if !bounds.has(delay) {
		o.run.Fail(withinBounds, "delay %d is %v, want %v", o.attempt, delay, bounds)
		return false
	}
	if o.atCap(delay) {
		o.run.Pass(withinBounds)
	}
	inv := grows
	if o.Jitter > 0 {
		inv = jitterInRange
	}
	again := o.attempt <= o.beforeReset
	switch {
	case want.has(delay):
		o.run.Pass(inv)
		if again && o.resetShows() {
			o.run.Pass(resets)
		}
		return true
	case again && (o.Jitter == 0 || float64(delay) > 2*want.high): // too far for stray jitter
		o.run.Fail(resets, "delay %d after Reset is %v, want %v as before", o.attempt, delay, want)
	default:
		o.run.Fail(inv, "delay %d is %v, want %v", o.attempt, delay, want)
	}
	return false
}

func (o *oracle) checkSpread(delay time.Duration) {
	whole := o.jittered(o.plain)
	width := whole.high - whole.low
	// The cap or zero may flatten the range, and rounding may blur it.
	capped := !o.CapBeforeJitter && whole.high >= float64(o.Max) || whole.high > float64(forever) || whole.low < 0
	if o.Jitter == 0 || capped || width < 32*(o.plain.high-o.plain.low+float64(o.Slack)+o.plain.high*coarse) {
		return
	}
	if o.decorrelated() && o.attempt == 1 { // it may be Base itself, which would pass for a spread
		return
	}
	if !o.JitterMode.hasAmount() {
		width *= o.Jitter // a pinned one under 1 may mean that only so much is random
	}
	o.spread.add(o.attempt, (float64(delay)-whole.low)/width)
	if o.spread.conclusive(o.MaxAttempts) {
		o.run.Check(jitterSpreads, o.spread.width() >= spreadWanted,
			"%d delays cover %.0f%% of the range that jitter gives them, want at least %.0f%%",
			o.spread.samples, 100*o.spread.width(), 100*spreadWanted)
		o.spread = spread{}
	}
}

// checkSpending only reports failures. Its passes are counted in [oracle.countStopping].
func (o *oracle) checkSpending(delay time.Duration) {
	if o.Budget == 0 {
		return
	}
	o.spent += float64(max(delay, 0))
	if (span{0, float64(o.Budget)}).widened(o.Slack, fine).has(duration(o.spent)) {
		return
	}
	o.run.Fail(withinBudget, "delay %d is %v, which brings the delays to %v, want at most the budget of %v",
		o.attempt, delay, duration(o.spent), o.Budget)
}

// checkGivingUp judges the decision, made at the given time, to try no more.
func (o *oracle) checkGivingUp(at time.Duration) {
	o.run.Note("", "it gives up after attempt %d", o.attempt)
	switch {
	case o.reaches(o.began, at, o.longest()):
		o.countStopping()
	case o.attempt == o.MaxAttempts:
		o.countLastAttempt()
	case o.attempt > o.MaxAttempts && o.MaxAttempts > 0: // it has been blamed for going on
	case o.attempt <= o.beforeReset && o.MaxAttempts > 0:
		o.run.Fail(resets, "it gave up after attempt %d since Reset, want all %d attempts again", o.attempt, o.MaxAttempts)
	case o.Budget == 0 && o.MaxAttempts > 0:
		o.run.Fail(keepsTrying, "it gave up after attempt %d, want %d attempts", o.attempt, o.MaxAttempts)
	case o.Budget == 0:
		o.run.Fail(keepsTrying, "it gave up after attempt %d with no budget set, want a delay of %v", o.attempt, o.allowed(o.plain))
	case o.reaches(o.made, at, o.longest()):
		o.run.Fail(resets, "it gave up %v after Reset, want the whole budget of %v again", at-o.began, o.Budget)
	default:
		o.run.Fail(keepsTrying, "it gave up after attempt %d with %v of its budget left, want a delay of %v",
			o.attempt, o.Budget-(at-o.began), o.allowed(o.plain))
	}
}
