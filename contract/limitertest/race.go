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
	if d.SingleCaller && slices.ContainsFunc(steps, func(s contract.Step) bool { return s.Op != opStartWait }) {
		for i := range steps {
			d.do(&steps[i])
		}
		return
	}
	d.run.Settle()
	d.partial = true
	var answers []request
	calls, asked, waits := 0, 0, d.started
	for _, step := range steps {
		if step.Op == opStartWait {
			d.launchWait(ctx.In(step.Args) == "cancelled", timeout.In(step.Args))
			continue
		}
		req := request{at: d.now, n: 1, ownClock: step.Op == opAllow}
		if !req.ownClock {
			req.n = tokens.In(step.Args)
		}
		calls, asked = calls+1, asked+req.n
		d.launch(req, calls, &answers)
	}
	for _, w := range d.pending {
		w.alone = false
	}
	if !d.await(calls, &answers) {
		d.run.Stop() // they are blocked, and no-deadlock has the say
		return
	}
	if d.started > waits {
		asked = 2*maxBurst + 1 // a Wait may have had what was owed
	}
	for _, req := range answers {
		if d.judge(req, asked); req.admitted {
			asked -= req.n
		}
	}
}

func (d *driver) launch(req request, caller int, answers *[]request) {
	stamp := d.start.Add(req.at)
	d.run.Go(func() {
		var lane string
		if d.tracing {
			lane = "caller " + strconv.Itoa(caller)
			d.run.Name(lane)
		}
		if req.ownClock {
			req.admitted = d.ops.Allow()
		} else {
			req.admitted = d.ops.AllowN(stamp, req.n)
		}
		if d.tracing {
			d.noteAnswer(lane, req)
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		*answers = append(*answers, req)
	})
}

// await reports whether the calls have returned. They may sleep, or wait for a lock
// that a Wait holds until it is due.
func (d *driver) await(calls int, answers *[]request) bool {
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
