package limitertest

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract"
)

const maxWaiters = 16

// waits is the calls of Wait that are running.
type waits struct {
	pending []*waiter
	started int
	// due is when all of them must have been served. They may go in any order, and
	// a later caller may get in first.
	due time.Duration

	mu       sync.Mutex
	finished []*waiter // since the last collect, in order of time
}

type waiter struct {
	name   string
	cancel func()
	ends   time.Duration // when its context does, or never
	// throttled says that no token was owed when it was called.
	alone, throttled bool
	// excused says that it may hold a place booked at an earlier rate.
	excused bool

	at                time.Duration
	err               error
	returned, flagged bool
}

// wait is a caller that blocks.
func (d *driver) wait() {
	if w := d.startWait(false, 0); w != nil && !w.returned {
		d.sleepUntil(add(d.due, d.Slack+1))
		if !w.returned {
			d.end(w)
		}
	}
}

func (d *driver) startWait(cancelled bool, timeout time.Duration) *waiter {
	d.run.Settle()
	w := d.launchWait(cancelled, timeout)
	d.run.Settle()
	d.collect()
	return w
}

// launchWait books a call of Wait, which is made at the next Settle.
func (d *driver) launchWait(cancelled bool, timeout time.Duration) *waiter {
	// One that cannot be cancelled is not started unless it can be waited for.
	if len(d.pending) == maxWaiters || !d.cancels() && d.floor.when(1) > contract.Horizon {
		return nil
	}
	d.started++
	w := &waiter{name: "wait #" + strconv.Itoa(d.started), ends: never, alone: len(d.pending) == 0}
	var ctx context.Context
	if timeout > 0 && d.cancels() {
		ctx, w.cancel = context.WithTimeout(context.Background(), timeout)
		w.ends = d.now + timeout
	} else {
		ctx, w.cancel = context.WithCancel(context.Background())
	}
	if cancelled && d.cancels() {
		w.cancel()
		w.ends = d.now
	}
	if w.alone {
		d.due = 0
	}
	d.countDemand(d.now, 1)
	w.throttled = !d.floor.owes(d.now, 1)
	d.due = max(d.due, d.floor.reserve(d.now))
	d.pending, d.partial, d.lastSeen = append(d.pending, w), true, d.now
	d.run.Note(w.name, "called")
	d.run.Go(func() {
		d.run.Name(w.name)
		err := d.ops.Wait(ctx)
		if err == nil {
			d.run.Note(w.name, "admitted")
		} else {
			d.run.Note(w.name, "failed: %v", err)
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		w.at, w.err = d.run.Now(), err
		d.finished = append(d.finished, w)
	})
	return w
}

// collect judges the Waits that have returned, and those that should have.
func (d *driver) collect() {
	d.mu.Lock()
	finished := d.finished
	d.finished = nil
	d.mu.Unlock()
	d.now = d.run.Now()
	for _, w := range finished {
		w.returned = true
		w.cancel()
		d.pending = slices.DeleteFunc(d.pending, func(other *waiter) bool { return other == w })
		d.checkWait(w)
		d.lastSeen = max(d.lastSeen, w.at)
		switch {
		case w.err == nil && !w.excused:
			d.checkAdmitted(w.at, request{at: w.at, n: 1, admitted: true})
			d.ceiling.take(w.at, 1)
			d.everAdmitted, d.lastAdmitted = true, w.at
		case w.err != nil && w.excused:
			// What a place booked at another rate is worth now cannot be known.
			d.ceiling.fill(w.at)
			d.excuse()
			for _, other := range finished {
				other.excused = true
			}
		}
	}
	for _, w := range d.pending {
		d.checkWait(w)
	}
}

// charge takes tokens from the floor, which puts off those who are waiting.
func (d *driver) charge(n int) {
	d.floor.take(d.now, n)
	if len(d.pending) > 0 {
		d.due = max(d.due, d.floor.reserve(d.now))
	}
}

// rebook lets the running Waits be served by either the old rate or the new.
func (d *driver) rebook() {
	if len(d.pending) == 0 {
		return
	}
	for range d.pending {
		d.due = max(d.due, d.floor.reserve(d.now))
	}
	d.excuse()
	d.run.Settle()
	d.collect()
}

func (d *driver) excuse() {
	for _, w := range d.pending {
		w.excused = true
	}
}

func (d *driver) cancel(which int) {
	if len(d.pending) > 0 {
		d.end(d.pending[which%len(d.pending)])
	}
}

func (d *driver) end(w *waiter) {
	if w.ends > d.now {
		d.run.Note(w.name, "cancelled")
		w.ends = d.now
	}
	w.cancel()
	d.run.Settle()
	d.collect()
}
