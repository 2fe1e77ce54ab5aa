package limitertest

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

var asks = []*contract.Op{opAllowN, opAllow}

const unreached = "no scenario used up the burst; with AllowN, one of any size takes a single call"

var (
	withinRate = &contract.Invariant{
		Name:      "limiter.within-rate",
		Guarantee: "No stretch of time admits more than burst + rate x time.",
		Unmet:     unreached,
	}
	startsFull = &contract.Invariant{
		Name:      "limiter.starts-full",
		Guarantee: "A new limiter admits its burst.",
		Unmet:     unreached,
		Needs:     asks,
	}
	admitsWhenOwed = &contract.Invariant{
		Name:      "limiter.admits-when-owed",
		Guarantee: "A request is admitted when its tokens have been earned.",
		Unmet:     unreached,
		Needs:     asks,
	}
	noDrift = &contract.Invariant{
		Name:      "limiter.no-drift",
		Guarantee: "Steady traffic within the rate is admitted however long it goes on.",
		Unmet:     "no scenario kept up a hundred periods of steady traffic",
	}
	refusalIsFree = &contract.Invariant{
		Name:      "limiter.refusal-is-free",
		Guarantee: "A refused request changes nothing for those that follow.",
		Unmet:     unreached,
		Needs:     asks,
	}
	waitOnTime = &contract.Invariant{
		Name:      "limiter.wait-on-time",
		Guarantee: "Wait succeeds as soon as its token has been earned.",
		Unmet:     unreached,
		Needs:     []*contract.Op{opWait},
	}
	waitHonoursContext = &contract.Invariant{
		Name:      "limiter.wait-honours-context",
		Guarantee: "Wait returns when its context ends.",
		Unmet:     unreached,
		Needs:     []*contract.Op{opWait},
	}
	keysIndependent = &contract.Invariant{
		Name:      "limiter.keys-independent",
		Guarantee: "One key's traffic, and its eviction, never change what another is given.",
		Unmet:     "no key came to its limit while another was in use; that is checked for bursts of up to about 200",
		Needs:     []*contract.Op{opAllowKey},
	}
	staleClock = &contract.Invariant{
		Name:      "limiter.stale-clock",
		Guarantee: "Timestamps that arrive out of order neither mint tokens nor lose them.",
		Needs:     []*contract.Op{opStale},
	}
	extremeRates = &contract.Invariant{
		Name:      "limiter.extreme-rates",
		Guarantee: "An absurd rate is refused or kept to; a NaN or negative one earns nothing.",
	}
	extremeRequests = &contract.Invariant{
		Name:      "limiter.extreme-requests",
		Guarantee: "A request for an absurd number of tokens is refused.",
		Needs:     []*contract.Op{opHuge},
	}
)

func (t *Target) invariants() []*contract.Invariant {
	list := []*contract.Invariant{withinRate}
	add := func(when bool, invs ...*contract.Invariant) {
		if when {
			list = append(list, invs...)
		}
	}
	add(!t.StartsEmpty, startsFull)
	add(true, admitsWhenOwed, noDrift, refusalIsFree, waitOnTime)
	add(t.cancels(), waitHonoursContext)
	add(true, keysIndependent)
	add(t.StaleClock, staleClock)
	add(t.Extremes, extremeRates, extremeRequests)
	return list
}

// steadyRounds is how often the same traffic must have been served for a failure
// to be drift, and not a flaw that shows at once.
const steadyRounds = 100

// invariantFor returns the invariant that a check counts towards. Once a scenario has
// gone where the target had to opt in, all that follows is put down to that.
func (d *driver) invariantFor(inv *contract.Invariant) *contract.Invariant {
	if d.blamed != nil {
		return d.blamed
	}
	return inv
}

// serviceInvariantFor is like invariantFor, for a request that is owed, which may be steady traffic.
func (d *driver) serviceInvariantFor(inv *contract.Invariant) *contract.Invariant {
	if d.round >= steadyRounds {
		inv = noDrift
	}
	return d.invariantFor(inv)
}

// countDemand counts a check of within-rate if a request is for one token more than can be had,
// so that a limiter which is too generous by that much is caught by it. Those that are
// made with no sleep between them add up, as a limiter that never waits would admit them all.
func (d *driver) countDemand(at time.Duration, n int) {
	d.calls++
	oneTooMany := false
	if d.account == d.first {
		d.askedSinceSleep += n
		oneTooMany = d.askedSinceSleep == d.ceiling.most+1
	}
	justOver := !d.ceiling.permits(at, n) && (n == 1 || d.ceiling.permits(at, n-1))
	if n <= d.ceiling.most && !d.ceiling.unlimited && (justOver || oneTooMany) {
		d.run.Pass(d.invariantFor(withinRate))
	}
}

// countServed counts a check of a request that was owed and served. It needs to have been for
// the last that was owed, unless it is steady traffic.
func (d *driver) countServed(inv *contract.Invariant, last bool) {
	if inv == noDrift {
		d.periods = max(d.periods, d.round+1)
	}
	if last || inv == noDrift {
		d.run.Pass(inv)
	}
}

// checkAdmitted judges a request that was granted at time at against the faster limiter.
func (d *driver) checkAdmitted(at time.Duration, req request) {
	if d.ceiling.permits(at, req.n) {
		return
	}
	when := ""
	if at != d.now {
		when = " as of " + human.Duration(at)
	}
	message := fmt.Sprintf("admitted %s%s, want it refused: at most %.9g can have been earned",
		d.what(req), when, math.Floor(d.ceiling.left(at)*1e8)/1e8)
	d.ceiling.drain(at)
	if !d.blameKeys(req, message) {
		d.run.Fail(d.invariantFor(withinRate), "%s", message)
	}
}

// checkOwed judges the answer to a request that the slower limiter admits.
func (d *driver) checkOwed(req request) {
	inv := admitsWhenOwed
	if d.now == 0 && d.unchanged && !d.StartsEmpty {
		inv = startsFull
	}
	inv = d.serviceInvariantFor(inv)
	if req.admitted {
		last := !d.floor.owes(d.now, req.n+1)
		d.countServed(inv, last)
		if d.refusals > 0 && last {
			d.run.Pass(d.invariantFor(refusalIsFree))
		}
		return
	}
	d.floor.drain(d.now)
	message := fmt.Sprintf("refused %s, want it admitted: %s", d.what(req), d.earned())
	if !d.blameKeys(req, message) && !d.blameRefusals(req) {
		d.failService(inv, message)
	}
}

func (d *driver) what(req request) string {
	if d.ops.AllowKey != nil {
		return d.key
	}
	return strconv.Itoa(req.n)
}

// failService reports a request that was not served. Traffic that has failed in
// earlier rounds says nothing new by failing in a late one.
func (d *driver) failService(inv *contract.Invariant, message string) {
	if d.repeatFailed && d.round >= steadyRounds {
		return
	}
	d.repeatFailed = d.repeatFailed || d.round > 1
	if inv == noDrift {
		message = fmt.Sprintf("in period %s it %s", human.Count(d.round+1), message)
	}
	d.run.Fail(inv, "%s", message)
}

func (d *driver) earned() string {
	if !d.everAdmitted {
		return "nothing has been taken yet"
	}
	return fmt.Sprintf("the last admission was %s ago, and the rate is %s", human.Duration(d.now-d.lastAdmitted), human.Rate(d.rate))
}

// checkWait judges a Wait that has returned, or that is still running now.
func (d *driver) checkWait(w *waiter) {
	at := d.now
	if w.returned {
		at = w.at
	}
	switch {
	case d.cancels() && at > add(w.ends, d.Slack) && !w.flagged:
		w.flagged = true
		d.run.Fail(d.invariantFor(waitHonoursContext), "%s was still blocked at %s, want it to return when its context ended at %s",
			w.name, human.Duration(at), human.Duration(w.ends))
	case at > add(d.due, d.Slack) && !w.flagged:
		w.flagged = true
		d.failService(d.serviceInvariantFor(waitOnTime), fmt.Sprintf("kept %s blocked until %s at least, want it served by %s",
			w.name, human.Duration(at), human.Duration(d.due)))
	case !w.returned || w.flagged:
	case w.err == nil:
		d.countServed(d.serviceInvariantFor(waitOnTime), w.throttled)
	case at >= w.ends && d.cancels():
		d.countServed(d.invariantFor(waitHonoursContext), w.throttled)
	case w.alone && add(d.due, d.Slack) < w.ends:
		// It may give up on a deadline that it cannot meet, or on a queue that is full.
		d.failService(d.serviceInvariantFor(waitOnTime), fmt.Sprintf("failed %s with %q, want it served by %s", w.name, w.err, human.Duration(d.due)))
	}
}
