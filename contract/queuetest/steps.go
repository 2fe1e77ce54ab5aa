package queuetest

import (
	"time"

	"github.com/shakedown/shakedown/contract"
)

var (
	key    = contract.Choice("item", "a", "b", "c", "d", "e", "f")
	after  = contract.Duration("after", time.Second, 0, time.Hour)
	which  = contract.Int("which", 0, 0, maxWorkers)
	length = contract.Duration("for", time.Second, 0, time.Hour)
)

var (
	opAdd = &contract.Op{Name: "add", Fields: []*contract.Field{key.Field}, Races: true}
	// opGet has an idle worker call Get, and hold what it gets until a done step.
	opGet = &contract.Op{Name: "get", Races: true}
	// opDone has one of the workers that hold an item be done with it.
	opDone = &contract.Op{Name: "done", Fields: []*contract.Field{which.Field}, Races: true}
	// opSleep, in a race, has the other steps begin at the instant when it ends.
	opSleep    = &contract.Op{Name: "sleep", Fields: []*contract.Field{length.Field}, Races: true}
	opLen      = &contract.Op{Name: "len", Races: true}
	opAddAfter = &contract.Op{Name: "add-after", Fields: []*contract.Field{key.Field, after.Field}, Races: true}
	opRetry    = &contract.Op{Name: "add-rate-limited", Fields: []*contract.Field{key.Field}, Races: true}
	opForget   = &contract.Op{Name: "forget", Fields: []*contract.Field{key.Field}, Races: true}
	opShutDown = &contract.Op{Name: "shut-down", Races: true}
	opDrain    = &contract.Op{Name: "drain", Races: true}

	allOps = []*contract.Op{opAdd, opGet, opDone, opSleep, opLen, opAddAfter, opRetry, opForget, opShutDown, opDrain}

	// These are no steps. opStop stands for either way to shut down, and opHold for
	// a queue's knowing which items are held.
	opStop = &contract.Op{Name: "stop"}
	opHold = &contract.Op{Name: "hold"}
)

// offer tells the run which steps this queue has an operation for.
func (d *driver) offer() {
	d.run.Offer(opHold, d.ops.Done != nil)
	d.run.Offer(opLen, d.ops.Len != nil)
	d.run.Offer(opAddAfter, d.ops.AddAfter != nil)
	d.run.Offer(opRetry, d.ops.AddRateLimited != nil)
	d.run.Offer(opForget, d.ops.Forget != nil)
	d.run.Offer(opShutDown, d.ops.ShutDown != nil)
	d.run.Offer(opDrain, d.ops.ShutDownWithDrain != nil)
	d.run.Offer(opStop, d.ops.ShutDown != nil || d.ops.ShutDownWithDrain != nil)
}

// do plays one step, or several together, and judges what came of it.
func (d *driver) do(parts ...contract.Step) {
	d.sleep(parts)
	if d.broken {
		return
	}
	for _, c := range d.prepareAll(parts) {
		if c != nil {
			c.alone = len(parts) == 1
			d.start(c)
		}
	}
	d.run.Settle()
	d.judge()
	for d.lateCall != nil && !d.broken {
		d.sleepUntil(d.lateCall.deadline)
	}
}

// sleep lets the longest sleep among parts pass. In a race it does not settle at the
// end, so that the calls which follow meet whatever the queue's timers have just begun.
func (d *driver) sleep(parts []contract.Step) {
	var longest time.Duration
	for _, part := range parts {
		if part.Op == opSleep {
			longest = max(longest, length.In(part.Args))
		}
	}
	if len(parts) == 1 || longest == 0 {
		d.sleepUntil(d.run.Now() + longest)
		return
	}
	d.sleepUntil(d.run.Now() + longest - time.Nanosecond)
	time.Sleep(time.Nanosecond)
}

// prepareAll books every step before any is called, so that no lock of ours keeps racing
// calls apart. A shutdown is booked first, since an add that races it is a late one.
func (d *driver) prepareAll(parts []contract.Step) []*call {
	calls := make([]*call, len(parts))
	for _, stops := range []bool{true, false} {
		for i, part := range parts {
			if stops == (part.Op == opShutDown || part.Op == opDrain) {
				calls[i] = d.prepare(part)
			}
		}
	}
	return calls
}

// prepare books a step and returns its call, or nil if there is nothing to do.
func (d *driver) prepare(step contract.Step) *call {
	it := d.item(key.In(step.Args))
	switch step.Op {
	case opAdd:
		return d.add(it)
	case opGet:
		return d.get()
	case opDone:
		return d.done(which.In(step.Args))
	case opLen:
		return &call{op: opLen, caller: "len", name: "Len", do: func(c *call) { c.count = d.ops.Len() }}
	case opAddAfter:
		return d.addAfter(it, after.In(step.Args))
	case opRetry:
		return d.retry(it)
	case opForget:
		return d.forget(it)
	case opShutDown:
		return d.shutDown()
	case opDrain:
		return d.drain()
	}
	return nil
}
