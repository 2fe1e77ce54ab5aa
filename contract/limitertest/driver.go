package limitertest

import (
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

// A driver plays one scenario, and feeds each answer to the oracle.
type driver struct {
	*Target
	run     contract.Run
	tracing bool
	config  Config
	ops     Ops
	rate    float64
	start   time.Time
	now     time.Duration
	round   int64
	// Since the scenario last slept there have been so many calls, and the first key has
	// asked for so many tokens.
	calls, askedSinceSleep int
	// periods is the most rounds of steady traffic that have been served.
	periods int64

	// account is that of the key that is being judged, and otherwise of the first.
	*account
	keys
	waits

	unchanged    bool // the rate is still the one configured
	repeatFailed bool // a repeat has already failed
	// blamed, if set, is the invariant that every check from now on counts towards.
	blamed *contract.Invariant
}

// An account is what is known of one limit. A limiter has one for each key, or just one.
type account struct {
	ceiling ceiling
	floor   floor
	// The latest timestamps that the limiter has been given, and has acted on.
	lastSeen, lastAdmitted time.Duration
	everAdmitted           bool
	history
	client
}

func (t *Target) newAccount(c Config, key string) *account {
	return &account{ceiling: newCeiling(t, c), floor: newFloor(t, c), client: client{key: key}}
}

// A request is one call of AllowN, Allow or AllowKey, or, with n 0, of SetRate.
type request struct {
	at                 time.Duration
	n                  int
	rate               float64
	ownClock, admitted bool
}

func (t *Target) play(run contract.Run) {
	config := t.taken(run.Config())
	ops, err := t.New(config)
	if err == nil {
		err = ops.validate()
	}
	if err != nil {
		run.Refuse(err)
		return
	}
	d := &driver{
		Target: t, run: run, tracing: run.Tracing(), config: config, ops: ops, rate: config.Rate,
		now: run.Now(), unchanged: true, account: t.newAccount(config, firstKey),
	}
	d.first = d.account
	buffer := spareHistory.Swap(nil)
	if buffer == nil {
		buffer = new([maxHistory]request)
	}
	defer spareHistory.Store(buffer)
	d.requests = buffer[:0]
	d.start = time.Now().Add(-d.now)
	d.declare()
	d.noteRate()
	for step := range run.Steps() {
		// Rounds with no sleep in them are a flood, not steady traffic.
		d.round = run.Round()
		if d.calls > steadyRounds/2 {
			d.round = 0
		}
		d.do(step)
	}
	if d.periods > 0 {
		run.Cover(noDrift, d.periods)
	}
	d.recover()
}

func (d *driver) noteRate() {
	if extreme(d.rate, d.config.Burst) {
		d.blamed = extremeRates
	}
}

// call makes the request of a limiter whose scenario began at start.
func (d *driver) call(req request, ops *Ops, start time.Time) bool {
	if req.ownClock || d.ReadsClock {
		d.run.Settle() // time.Now catches up
	}
	return req.put(ops, d.key, start)
}

func (req request) put(ops *Ops, key string, start time.Time) bool {
	switch {
	case !req.ownClock:
		return ops.AllowN(start.Add(req.at), req.n)
	case ops.AllowKey != nil:
		return ops.AllowKey(key)
	}
	return ops.Allow()
}

func (d *driver) ask(req request) {
	if req.at < d.now && d.blamed == nil {
		d.blamed = staleClock
	}
	if d.ops.AllowKey != nil {
		d.arrive(d.account)
	}
	d.judge(d.answered(req), req.n)
}

// answered returns the request with the limiter's answer.
func (d *driver) answered(req request) request {
	req.admitted = d.call(req, &d.ops, d.start)
	// It may have slept, or waited for a lock that a Wait held.
	if d.run.Now() != d.now {
		d.run.Settle()
		d.collect()
		d.partial = true
	}
	if d.tracing {
		d.noteAnswer("", d.key, req)
	}
	return req
}

// judge checks an answer, given while this many tokens were being asked for in all.
func (d *driver) judge(req request, asked int) {
	// A limiter may take a stale request to be as late as the last that it saw,
	// or as early as the last that it admitted. Each check assumes the kinder.
	d.lastSeen = max(d.lastSeen, req.at)
	if req.ownClock {
		d.lastSeen = d.now
	}
	if d.ops.AllowKey != nil {
		d.judgeKey(req)
	}
	if req.at == d.now && len(d.pending) == 0 && d.floor.owes(d.now, asked) {
		d.checkOwed(req)
	}
	d.countDemand(d.lastSeen, req.n)
	if req.admitted {
		d.checkAdmitted(d.lastSeen, req)
		d.everAdmitted, d.lastAdmitted = true, max(d.lastAdmitted, req.at)
		d.ceiling.take(d.lastAdmitted, req.n)
		d.charge(req.n)
	}
	d.remember(req)
}

func (d *driver) noteAnswer(lane, key string, req request) {
	answer := "refused"
	if req.admitted {
		answer = "admitted"
	}
	switch {
	case d.ops.AllowKey != nil:
		d.run.Note(lane, "allow %s -> %s", key, answer)
	case req.at < d.now:
		d.run.Note(lane, "allow %d, stamped %s ago -> %s", req.n, human.Duration(d.now-req.at), answer)
	default:
		d.run.Note(lane, "allow %d -> %s", req.n, answer)
	}
}

func (d *driver) sleep(length time.Duration) {
	if len(d.pending) == 0 {
		d.run.Skip(length)
		d.now += length
		return
	}
	d.run.Sleep(length)
	d.collect()
}

func (d *driver) sleepUntil(t time.Duration) {
	if t > d.now && t < contract.Horizon {
		d.sleep(t - d.now)
	}
}

func (d *driver) setRate(rate float64) {
	if d.ops.Allow != nil || d.ops.Wait != nil || d.ReadsClock {
		d.run.Settle() // it may read time.Now
	}
	d.ops.SetRate(d.start.Add(d.now), rate)
	if d.run.Now() != d.now { // it has waited for a lock, while Waits went on at the old rate
		d.run.Settle()
		d.collect()
	}
	if d.tracing {
		d.run.Note("", "set the rate to %s", human.Rate(rate))
	}
	d.rate, d.unchanged, d.lastSeen = rate, false, d.now
	d.noteRate()
	d.ceiling.setRate(d.now, rate)
	d.floor.setRate(d.now, rate)
	d.remember(request{at: d.now, rate: rate})
	d.rebook()
}
