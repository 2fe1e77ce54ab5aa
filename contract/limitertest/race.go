package limitertest

import (
	"slices"
	"strconv"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// race makes several calls at one instant. In whatever order the limiter takes them,
// what it admits must fit. A refusal is wrong only if there was enough for them all.
func (d *driver) race(steps []contract.Step) {
	if d.SingleCaller && needsCallers(steps) {
		for i := range steps {
			d.do(&steps[i])
		}
		return
	}
	delay := d.approachTick(steps)
	d.run.Settle()
	d.partial = true
	var racers []*account
	var answers []answer
	asked, waits := map[*account]int{}, d.started
	for _, step := range steps {
		a, req := d.first, request{at: d.now + delay, n: 1, ownClock: step.Op != opAllowN}
		switch step.Op {
		case opTick:
			continue
		case opStartWait:
			d.launchWait(ctx.In(step.Args) == "cancelled", timeout.In(step.Args))
			continue
		case opAllowN:
			req.n = d.tokensIn(&step)
		case opAllowKey:
			a = d.accountOf(key.In(step.Args))
		}
		if delay > 0 {
			a.ceiling.raced = req.at
		}
		racers, a.partial = append(racers, a), true
		asked[a] += req.n
		d.launch(answer{req, a}, len(racers), &answers)
	}
	for _, w := range d.pending {
		w.alone = false
	}
	if d.ops.AllowKey != nil {
		d.arrive(racers...)
	}
	if delay > 0 {
		d.run.Sleep(delay)
	}
	if !d.await(len(racers), &answers) {
		d.run.Stop() // they are blocked, which no-deadlock reports
		return
	}
	if d.started > waits {
		asked[d.first] = 2*maxBurst + 1 // a Wait may have had what was owed
	}
	for _, a := range answers {
		d.account = a.of
		d.judge(a.request, asked[a.of])
		if a.admitted {
			asked[a.of] -= a.n
		}
	}
	d.account = d.first
}

// needsCallers reports whether a race makes a request beside another call. One caller may
// still race the limiter's own timers, and Waits may race one another.
func needsCallers(steps []contract.Step) bool {
	calls := slices.DeleteFunc(slices.Clone(steps), func(s contract.Step) bool { return s.Op == opTick })
	return len(calls) > 1 && slices.ContainsFunc(calls, func(s contract.Step) bool { return s.Op != opStartWait })
}

// An answer is a request of a race, and whose it is.
type answer struct {
	request
	of *account
}

func (d *driver) nextTick(step *contract.Step) time.Duration {
	period := every.In(step.Args)
	return add(d.now.Truncate(period), period)
}

// approachTick sleeps to just before the tick that the steps are to race, if there is one,
// and returns how long the racers have still to sleep.
func (d *driver) approachTick(steps []contract.Step) time.Duration {
	i := slices.IndexFunc(steps, func(s contract.Step) bool { return s.Op == opTick })
	if i < 0 || d.nextTick(&steps[i]) >= contract.Horizon {
		return 0
	}
	d.calls, d.askedSinceSleep = 0, 0
	d.sleepUntil(d.nextTick(&steps[i]) - 1)
	return 1
}

func (d *driver) launch(a answer, caller int, answers *[]answer) {
	delay := a.at - d.now
	d.run.Go(func() {
		var lane string
		if d.tracing {
			lane = "caller " + strconv.Itoa(caller)
			d.run.Name(lane)
		}
		if delay > 0 {
			time.Sleep(delay)
		}
		a.admitted = a.put(&d.ops, a.of.key, d.start)
		if d.tracing {
			d.noteAnswer(lane, a.of.key, a.request)
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		*answers = append(*answers, a)
	})
}

// await reports whether the calls have returned. They may sleep, or wait for a lock
// that a Wait holds until it is due.
func (d *driver) await(calls int, answers *[]answer) bool {
	done := func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		return len(*answers) == calls
	}
	d.run.Settle()
	latest := min(add(max(d.due, d.now), d.Slack+time.Hour), contract.Horizon)
	for nap := time.Microsecond; !done() && d.run.Now() < latest; nap *= 2 {
		if before := d.run.Now(); d.nap(nap) == before {
			break // the search has run out of time
		}
	}
	d.collect()
	return done()
}

func (d *driver) nap(length time.Duration) time.Duration {
	d.run.Sleep(length)
	return d.run.Now()
}
