package queuetest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

var (
	noLost = &contract.Invariant{
		Name:      "queue.no-lost-item",
		Guarantee: "An item that is added is then handed out, even if a worker held it at the time.",
		Unmet:     "no worker asked for an item that had been added",
	}
	noExtra = &contract.Invariant{
		Name:      "queue.no-extra-item",
		Guarantee: "No item is handed out more often than it was added.",
		Unmet:     "no worker asked for more once an item was done",
	}
	folds = &contract.Invariant{
		Name:      "queue.folds-duplicates",
		Guarantee: "An item that is added again before a worker gets it is handed out once.",
		Unmet:     "no worker asked for more once an item that was added twice was done",
	}
	oneWorker = &contract.Invariant{
		Name:      "queue.one-worker-an-item",
		Guarantee: "No item is handed out while a worker holds it.",
		Needs:     []*contract.Op{opHold},
		Unmet:     "no worker asked while another held an item that was added again",
	}
	noStranded = &contract.Invariant{
		Name:      "queue.no-stranded-worker",
		Guarantee: "No worker is left waiting in Get when an item becomes ready.",
		Unmet:     "no item became ready while a worker was waiting",
	}
	staysOpen = &contract.Invariant{
		Name:      "queue.stays-open",
		Guarantee: "Get reports a shutdown only if there has been one.",
		Unmet:     "no worker asked an empty queue",
	}
	callsReturn = &contract.Invariant{
		Name:      "queue.calls-return",
		Guarantee: "Only Get and a drain keep their caller waiting.",
		Unmet:     "no call was made while a worker was waiting or held an item",
	}
	lenCounts = &contract.Invariant{
		Name:      "queue.len-counts",
		Guarantee: "Len counts every item that is ready, and none that is not queued.",
		Needs:     []*contract.Op{opLen},
		Unmet:     "Len was never called on a queue that had been used",
	}
	notEarly = &contract.Invariant{
		Name:      "queue.not-early",
		Guarantee: "An item is not handed out before its delay is over.",
		Needs:     []*contract.Op{opAddAfter, opRetry},
		Unmet:     "no worker was waiting just before a delay ended",
	}
	notLate = &contract.Invariant{
		Name:      "queue.not-late",
		Guarantee: "An item is ready once its delay is over, or the earliest of several.",
		Needs:     []*contract.Op{opAddAfter, opRetry},
		Unmet:     "no worker asked for an item whose delay had ended",
	}
	stopWakes = &contract.Invariant{
		Name:      "queue.shutdown-wakes",
		Guarantee: "No worker is left waiting in Get once the queue has shut down.",
		Needs:     []*contract.Op{opStop},
		Unmet:     "no worker was waiting when the queue shut down",
	}
	drainWaits = &contract.Invariant{
		Name:      "queue.drain-waits",
		Guarantee: "A drain does not return before the items that it declares it waits for are done.",
		Needs:     []*contract.Op{opDrain},
		Unmet:     "no drain began while a worker held an item",
	}
	drainReturns = &contract.Invariant{
		Name:      "queue.drain-returns",
		Guarantee: "A drain returns once every item is done, or if so declared, at a ShutDown.",
		Needs:     []*contract.Op{opDrain},
		Unmet:     "no drain had to wait",
	}
)

func (t *Target) invariants() []*contract.Invariant {
	all := []*contract.Invariant{
		noLost, noExtra, folds, oneWorker, noStranded, staysOpen, callsReturn, lenCounts,
		notEarly, notLate, stopWakes, drainWaits, drainReturns,
	}
	return slices.DeleteFunc(all, func(inv *contract.Invariant) bool {
		return inv == folds && t.KeepsDuplicates || inv == oneWorker && t.SharesItems || inv == drainWaits && t.DrainWaits == ForNothing
	})
}

func (d *driver) checkExclusive(it *item, worker string) {
	if it.holders > 0 && d.exclusive() {
		other := d.holds[slices.IndexFunc(d.holds, func(h hold) bool { return h.item == it })].worker
		d.fail(oneWorker, "%s got %s while %s held it, want it kept until that one is done", worker, it.name, other)
	}
}

// blameExtra names what is broken when an item is handed out that was not allowed.
func (d *driver) blameExtra(it *item) {
	switch {
	case it.folded > 0:
		d.fail(folds, "%s was handed out again for an add that found it queued, want once for both", it.name)
	case len(it.delays) > it.dueCount(d.run.Now()):
		d.fail(notEarly, "%s was handed out before its delay was over, want it kept until %v", it.name, it.delays[it.dueCount(d.run.Now())].due)
	default:
		d.fail(noExtra, "%s was handed out more often than it was added, want once for an add at most", it.name)
	}
}

// checkShutDown judges a Get that has reported a shutdown.
func (d *driver) checkShutDown(c *call) {
	left := d.first(func(it *item) bool { return it.wasReady && it.ready() })
	switch {
	case !d.stopped():
		d.fail(staysOpen, "%s was told that the queue has shut down, which it has not, want an item or a wait", c.caller)
	case left != nil:
		d.fail(noLost, "%s was told that the queue has shut down while %s was ready, want that handed out first", c.caller, left.name)
	default:
		d.passIf(c.turn < d.turn, stopWakes)
	}
	if c.alone && c.turn == d.turn && len(d.holds) == 0 && !d.delaying() {
		d.emptied = true
	}
}

func (d *driver) delaying() bool {
	return d.first(func(it *item) bool { return len(it.delays) > 0 }) != nil
}

func (d *driver) checkLen(got int) {
	least, most := 0, 0
	for _, it := range d.items {
		if it.ready() {
			least += it.owed
		}
		most += it.allowed + len(it.delays)
	}
	switch {
	case got < least:
		d.fail(lenCounts, "Len is %d, want at least the %d that are ready", got, least)
	case got > most:
		d.fail(lenCounts, "Len is %d, want at most the %d that can be queued", got, most)
	default:
		d.passIf(least > 0 || d.first(func(it *item) bool { return it.used }) != nil, lenCounts)
	}
}

func (d *driver) drainMustWait() bool { return d.DrainWaits != ForNothing && !d.shutDownCalled }

// checkDrainWaited judges a drain that has returned, before this turn's Gets are recorded.
// A queue with no Done can wait only until its items have been handed out.
func (d *driver) checkDrainWaited() {
	queued := d.first(func(it *item) bool { return it.wasOwed })
	switch {
	case !d.drainMustWait():
	case len(d.holds) > 0 && d.ops.Done != nil:
		d.fail(drainWaits, "the drain returned while %s held %s, want it to wait", d.holds[0].worker, d.holds[0].item.name)
	case d.DrainWaits == ForAll && queued != nil && (d.ops.Done != nil || d.waiting == 0):
		d.fail(drainWaits, "the drain returned before %s was handed out and done, want it to wait", queued.name)
	}
}

// countServed counts the checks that handing out this item has passed.
func (d *driver) countServed(it *item, c *call) {
	due := it.dueCount(d.run.Now()) > 0 && it.delays[0].required
	switch {
	case it.delayed || due && it.allowed+it.added == 0:
		d.pass(notLate)
	case it.wasReady:
		d.pass(noLost)
	default:
		d.passIf(c.turn < d.turn && !d.stopped(), noStranded)
	}
}

// countKeptWaiting counts the checks that a queue passes by keeping a caller waiting.
func (d *driver) countKeptWaiting() {
	if len(d.drains) > 0 && d.drainMustWait() {
		backlog := d.DrainWaits == ForAll && d.first((*item).ready) != nil
		d.passIf(backlog || len(d.holds) > 0 && d.ops.Done != nil, drainWaits)
	}
	if d.waiting == 0 || d.stopped() {
		return
	}
	d.pass(staysOpen)
	for _, it := range d.items {
		spent := it.allowed == 0 && it.holders == 0
		d.passIf(spent && it.used, noExtra)
		d.passIf(spent && it.folded > 0, folds)
		d.passIf(spent && len(it.delays) > 0 && it.delays[0].due == d.run.Now()+time.Nanosecond, notEarly)
		d.passIf(it.owed > 0 && it.holders > 0 && d.exclusive(), oneWorker)
	}
}
