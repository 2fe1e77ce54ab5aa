package queuetest

import (
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A driver drives one queue, and holds all that is known of it. Calls only report
// that they have returned; they are judged together, once everything has settled.
type driver struct {
	*Target
	run    contract.Run
	config Config
	ops    Ops

	items []*item
	holds []hold
	// idle holds the workers that have been used and are free again.
	idle                 []string
	workersUsed, waiting int
	// drains and unanswered hold the calls that have not returned, other than Get.
	drains, unanswered []*call
	stops              int
	shutDownCalled     bool
	drainBegins        bool // in this step
	emptied            bool // since the last add, Get has shown that nothing is left
	turn               int  // how often judge has been called
	lateCall           *lateCall
	broken             bool

	mu       sync.Mutex
	returned []*call
}

// A hold is an item that a worker has got and is not done with.
type hold struct {
	worker string
	item   *item
}

// A call is one call into the queue, on a goroutine of its own.
type call struct {
	op           *contract.Op
	caller, name string
	do           func(*call)
	turn         int  // the driver's turn when it began
	alone        bool // it races nothing
	ended        bool // it is a drain that ShutDown must end

	// What Get and Len returned.
	got      string
	shutDown bool
	count    int
}

func (t *Target) play(run contract.Run) {
	d := &driver{Target: t, run: run, config: Config{Workers: workers.In(run.Config()), Backoff: backoff.In(run.Config())}}
	var err error
	d.ops, err = t.New(d.config)
	if err == nil && (d.ops.Add == nil || d.ops.Get == nil) {
		err = errors.New("its Ops need both Add and Get")
	}
	if err != nil {
		run.Refuse(err)
		return
	}
	for _, name := range key.Choices {
		d.items = append(d.items, &item{name: name})
	}
	d.offer()
	run.Settle() // its goroutines get ready
	for step := range run.Steps() {
		d.do(step.Parts()...)
	}
	d.recover()
}

func (d *driver) stopped() bool { return d.stops > 0 }

func (d *driver) exclusive() bool { return !d.SharesItems && d.ops.Done != nil }

func (d *driver) item(name string) *item {
	return d.first(func(it *item) bool { return it.name == name })
}

func (d *driver) first(is func(*item) bool) *item {
	if i := slices.IndexFunc(d.items, is); i >= 0 {
		return d.items[i]
	}
	return nil
}

// freeWorker returns the name of a worker that is free, if there is one.
func (d *driver) freeWorker() (worker string, ok bool) {
	switch {
	case len(d.idle) > 0:
		worker, d.idle = d.idle[0], d.idle[1:]
		return worker, true
	case d.workersUsed < d.config.Workers:
		d.workersUsed++
		return "worker " + strconv.Itoa(d.workersUsed), true
	}
	return "", false
}

func (d *driver) start(c *call) {
	c.turn = d.turn
	if c.op != opGet && c.op != opDrain {
		d.unanswered = append(d.unanswered, c)
	}
	d.run.Go(func() {
		d.run.Name(c.caller)
		c.do(c)
		d.note(c)
		d.mu.Lock()
		defer d.mu.Unlock()
		d.returned = append(d.returned, c)
	})
}

func (d *driver) note(c *call) {
	switch {
	case c.op == opGet && c.shutDown:
		d.run.Note(c.caller, "is told that the queue has shut down")
	case c.op == opGet:
		d.run.Note(c.caller, "gets %s", c.got)
	case c.op == opLen:
		d.run.Note("", "Len is %d", c.count)
	case c.op == opDrain:
		d.run.Note(c.caller, "returned")
	}
}

// sleepUntil lets time pass, and judges at each instant when something falls due.
func (d *driver) sleepUntil(end time.Duration) {
	for now := d.run.Now(); now < end && !d.broken; {
		next := end
		stopAt := func(t time.Duration) {
			if t > now {
				next = min(next, t)
			}
		}
		for _, it := range d.items {
			for _, dl := range it.delays {
				stopAt(dl.due - time.Nanosecond)
				stopAt(dl.due + d.Slack)
			}
		}
		if d.lateCall != nil {
			stopAt(d.lateCall.deadline)
		}
		d.run.Sleep(next - now)
		d.judge()
		now = d.run.Now()
		if now < next {
			d.abandon() // the run has no time left
		}
	}
}

// judge checks the calls that have returned since the last turn. They may have taken
// effect in any order.
func (d *driver) judge() {
	d.mu.Lock()
	returned := d.returned
	d.returned = nil
	d.mu.Unlock()

	// A drain need not wait for what is handed out as it returns, so drains come first.
	for _, c := range returned {
		if c.op == opDrain {
			d.drained(c)
		}
	}
	for _, c := range returned {
		d.answered(c)
	}
	for _, it := range d.items {
		d.account(it)
	}
	for _, c := range returned {
		switch {
		case c.op == opGet && c.shutDown:
			d.checkShutDown(c)
		case c.op == opLen && c.alone:
			d.checkLen(c.count)
		}
	}
	d.checkLateCall(len(returned) > 0)
	d.countKeptWaiting()
	for _, it := range d.items {
		it.beginTurn()
	}
	d.turn++
	d.drainBegins = false
}

func (d *driver) drained(c *call) {
	d.drains = slices.DeleteFunc(d.drains, func(other *call) bool { return other == c })
	d.checkDrainWaited()
	d.passIf(c.turn < d.turn || d.DrainWaits == ForNothing, drainReturns)
}

func (d *driver) answered(c *call) {
	if i := slices.Index(d.unanswered, c); i >= 0 {
		d.unanswered = slices.Delete(d.unanswered, i, i+1)
		d.passIf(d.waiting > 0 || len(d.holds) > 0, callsReturn)
	}
	if c.op == opGet {
		d.waiting--
	}
	switch {
	case c.op == opDone, c.op == opGet && c.shutDown:
		d.idle = append(d.idle, c.caller)
	case c.op == opGet:
		d.handOut(c)
	}
}

// fail ends the scenario, because what the queue holds is no longer known.
func (d *driver) fail(inv *contract.Invariant, format string, args ...any) {
	if !d.broken {
		d.run.Fail(inv, format, args...)
		d.abandon()
	}
}

func (d *driver) abandon() {
	d.broken = true
	d.run.Stop()
}

func (d *driver) pass(inv *contract.Invariant) { d.passIf(true, inv) }

// passIf counts a check that held, if a queue with the flaw would have failed it.
func (d *driver) passIf(reached bool, inv *contract.Invariant) {
	if reached && !d.broken {
		d.run.Pass(inv)
	}
}
