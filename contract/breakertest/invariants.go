package breakertest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shakedown/shakedown/contract"
)

var (
	staysClosed = &contract.Invariant{
		Name:      "breaker.stays-closed",
		Guarantee: "Calls reach the service until Threshold of them in a row have failed.",
		Unmet:     "no call was made one failure short of the threshold",
	}
	shields = &contract.Invariant{
		Name:      "breaker.shields",
		Guarantee: "Once Threshold calls in a row have failed, none reaches the service for the cooldown.",
		Unmet:     "no call was made to a breaker that had to be open",
	}
	retries = &contract.Invariant{
		Name:      "breaker.retries",
		Guarantee: "Once the cooldown is over, trial calls reach the service, up to their limit.",
		Unmet:     "no call was made after a cooldown",
	}
	limitsTrials = &contract.Invariant{
		Name:      "breaker.limits-trials",
		Guarantee: "Until enough trials have succeeded, no more run at once than their limit.",
		Unmet:     "no call was made while the most trials were running",
	}
	reopens = &contract.Invariant{
		Name:      "breaker.reopens",
		Guarantee: "Until enough trials have succeeded, one that fails opens it for another cooldown.",
		Unmet:     "no call was made soon after a trial had failed",
	}
	closes = &contract.Invariant{
		Name:      "breaker.closes",
		Guarantee: "Once enough trials have succeeded, it is closed, and counts failures afresh.",
		Unmet:     "no breaker that had closed again was given more than a half-open one would take",
	}
	lateResults = &contract.Invariant{
		Name:      "breaker.late-results",
		Guarantee: "A call that ends after a change of state has no more effect than is declared.",
		Unmet:     "no call ended late enough to change an answer",
	}
	survivesPanic = &contract.Invariant{
		Name:      "breaker.survives-panic",
		Guarantee: "A call that panics is no success, and a trial that panics gives up its place.",
		Unmet:     "no call panicked where that could change an answer",
	}
	passesResults = &contract.Invariant{
		Name:      "breaker.passes-results",
		Guarantee: "A call reaches the service once and returns its result, or is turned away with an error.",
	}
	neverWaits = &contract.Invariant{
		Name:      "breaker.never-waits",
		Guarantee: "A call waits for nothing but its own service.",
		Unmet:     "no call was made while another was running",
	}
)

func (t *Target) invariants() []*contract.Invariant {
	all := []*contract.Invariant{
		staysClosed, shields, retries, limitsTrials, reopens, closes, lateResults, survivesPanic, passesResults, neverWaits,
	}
	return slices.DeleteFunc(all, func(inv *contract.Invariant) bool {
		return inv == limitsTrials && t.TrialLimit == NoLimit || inv == lateResults && t.LateResults == MayClose || inv == survivesPanic && t.NoPanics
	})
}

// checkReturned judges one call by itself, whatever the breaker's state.
func (d *driver) checkReturned(m move) {
	inService := m.admitted && !m.ends
	switch r := m.seen; {
	case r.reached > 1:
		d.fail(passesResults, "%s reached the service %d times, want once", m.name, r.reached)
	case inService && r.returned:
		d.fail(passesResults, "%s returned %v while the service was running, want it to wait for the result", m.name, r.err)
	case inService:
	case !r.returned && m.admitted:
		d.fail(neverWaits, "%s has not returned though the service has, want it to return", m.name)
	case !r.returned:
		d.fail(neverWaits, "%s is kept waiting, want it let through or turned away", m.name)
	case !m.admitted && r.err == nil:
		d.fail(passesResults, "%s returned nil and never reached the service, want an error", m.name)
	case m.admitted && m.outcome == panicking && !r.panicked && r.err == nil:
		d.fail(passesResults, "%s returned nil though the service panicked, want a panic or an error", m.name)
	case m.admitted && m.outcome != panicking && !errors.Is(r.err, m.err):
		d.fail(passesResults, "%s returned %v, want the service's result, %v", m.name, r.err, m.err)
	default:
		d.run.Pass(passesResults)
	}
	if !d.broken && m.arrives && len(d.running) > 0 {
		d.run.Pass(neverWaits)
	}
}

// checkExplained demands that a correct breaker could have given these answers.
func (d *driver) checkExplained(moves []move) {
	before, forced := d.model.forced()
	end, refuted := d.model.follow(moves)
	if !d.model.explains(nil) {
		d.blame(end)
		return
	}
	if len(moves) > 1 || !moves[0].arrives {
		return
	}
	for _, flaw := range refuted {
		d.run.Pass(flaw)
	}
	if admitted := moves[0].admitted; forced && d.atBound(before) {
		d.run.Pass(before.invariantFor(admitted))
	}
}

// invariantFor returns the invariant that has a breaker in s let a call through, or turn it away.
func (s state) invariantFor(admit bool) *contract.Invariant {
	switch {
	case s.due:
		return shields
	case s.phase == closed && s.tried:
		return closes
	case s.phase == closed:
		return staysClosed
	case s.phase == open && s.tried:
		return reopens
	case s.phase == open:
		return shields
	case admit:
		return retries
	}
	return limitsTrials
}

// atBound reports whether a breaker that was off by a little would answer otherwise in s.
func (d *driver) atBound(s state) bool {
	switch {
	case s.phase != closed || s.due:
		return true
	case s.tried:
		return s.most > 0 || s.current.count() >= d.config.Trials
	}
	return s.most == d.config.Threshold-1
}

func (d *driver) blame(end mismatch) {
	inv, what := end.invariantFor(!end.admitted), end.name+" was turned away %s, want it let through"
	if end.admitted {
		what = end.name + " was let through %s, want it turned away"
	}
	what = fmt.Sprintf(what, d.describe(end.state))
	switch {
	case d.model.explains(survivesPanic):
		d.fail(survivesPanic, "%s: it is as if a panic had counted as a success, or kept a trial's place", what)
	case d.model.explains(lateResults):
		d.fail(lateResults, "%s: it is as if a call from before the last change of state had counted", what)
	default:
		d.fail(inv, "%s", what)
	}
}

func (d *driver) describe(s state) string {
	switch s.phase {
	case closed:
		return fmt.Sprintf("by a closed breaker, after %d of %d failures", s.most, d.config.Threshold)
	case open:
		return fmt.Sprintf("%v into a cooldown of %v", d.run.Now()-s.earliest, d.config.Cooldown)
	}
	running := fmt.Sprintf("%d of %d", s.current.count(), d.config.Trials)
	if d.TrialLimit == NoLimit {
		running = fmt.Sprint(s.current.count())
	}
	return fmt.Sprintf("after the cooldown, with %s trials running and %d of %d successes", running, s.succeeded, d.config.Successes)
}
