package backofftest

import "time"

// A check counts as passed only where it could have failed. The methods in this file decide where that is.

// atCap reports whether a delay is the longest that there can be: Max held it
// down, or the delays do not grow.
func (o *oracle) atCap(delay time.Duration) bool {
	top := o.allowed(span{float64(o.Max), float64(o.Max)})
	return o.Factor == 1 || o.uncapped > top.high && float64(delay) >= top.low
}

// nearlySpent reports whether the next delay may bring the delays to the budget.
// The time that attempts take is left out, since a budget need not count it.
func (o *oracle) nearlySpent() bool {
	return o.Budget > 0 && o.spent+float64(o.longest()) >= float64(o.Budget-o.Slack)
}

// countContinuing is called for each delay, before it is spent.
func (o *oracle) countContinuing(cutShort bool) {
	if o.Budget == 0 || o.nearlySpent() {
		o.run.Pass(keepsTrying)
	}
	if cutShort {
		o.countStopping()
	}
}

// countStopping is called when a delay is cut short or not made. If the delays
// have used up the budget, then every one that it has room for has been seen.
func (o *oracle) countStopping() {
	if !o.nearlySpent() {
		return
	}
	o.run.Pass(withinBudget)
	if o.attempt > 1 {
		o.run.Pass(keepsTrying)
		o.run.Pass(withinBounds)
	}
}

// countLastAttempt is called when it gives up after MaxAttempts, by which every
// delay that it has room for has been seen.
func (o *oracle) countLastAttempt() {
	o.run.Pass(withinAttempts)
	if o.attempt > 1 {
		o.run.Pass(keepsTrying)
		o.run.Pass(withinBounds)
	}
}

// countHorizon is called when the next delay is too long to wait for. With no cap
// to reach, that is as far as a loop can be followed.
func (o *oracle) countHorizon() {
	if o.Max == forever && o.attempt > 1 {
		o.run.Pass(withinBounds)
	}
}

// resetShows reports whether this delay would differ, or not be made, had the
// last Reset done nothing.
func (o *oracle) resetShows() bool {
	outOfAttempts := o.MaxAttempts > 0 && o.beforeReset+o.attempt >= o.MaxAttempts
	return outOfAttempts || !o.flat() && o.plain.high < float64(o.Max) || o.reaches(o.made, o.run.Now(), duration(o.plain.low))
}

// delayAhead reports whether a loop that went on at the given time would have to wait.
func (o *oracle) delayAhead(at time.Duration) bool {
	return o.attempt != o.MaxAttempts && o.plain.high > float64(o.Slack) && !o.reaches(o.began, at, 0)
}
