package queuetest

import (
	"slices"
	"time"
)

// An item is what the driver knows of one key in the queue. After races and late adds
// it is not certain how often the key is queued, so the count is kept as a range.
type item struct {
	name string
	// owed is how many more times it must be handed out, and allowed how many it may be, besides its delays.
	owed, allowed int
	// folded counts the adds that a queue which kept duplicates would still hand out.
	folded  int
	delays  []delay // the earliest first
	holders int
	retries int
	used    bool // it has been handed out
	// delayed says that it is owed only because a delay has ended.
	delayed bool

	// These are about the turn under way: what it began with, and what has happened in it.
	wasOwed, wasReady bool
	added, handed     int
	limiting          bool // AddRateLimited or Forget has been called
}

// A delay lets its item be handed out once, from when it is due. If it is required,
// the item must be handed out by Slack later.
type delay struct {
	due      time.Duration
	required bool
}

// ready reports whether a worker that calls Get now must not be left waiting.
func (it *item) ready() bool { return it.owed > 0 && it.holders == 0 }

func (it *item) beginTurn() {
	it.wasOwed, it.wasReady = it.owed > 0, it.ready()
	it.added, it.handed, it.limiting = 0, 0, false
}

// dueCount counts the delays that are due.
func (it *item) dueCount(now time.Duration) int {
	if i := slices.IndexFunc(it.delays, func(dl delay) bool { return dl.due > now }); i >= 0 {
		return i
	}
	return len(it.delays)
}

func makeOptional(delays []delay) {
	for i := range delays {
		delays[i].required = false
	}
}

// delay records a delayed add. Where duplicates are folded, only the earliest is required.
func (d *driver) delay(it *item, wait time.Duration) {
	d.emptied = false
	due := d.run.Now() + wait
	at := it.dueCount(due)
	it.delays = slices.Insert(it.delays, at, delay{due: due, required: true})
	if !d.KeepsDuplicates {
		makeOptional(it.delays[it.dueCount(it.delays[0].due):])
	}
}

// handOut records the item that Get has returned.
func (d *driver) handOut(c *call) {
	it := d.item(c.got)
	if it == nil {
		d.fail(noExtra, "%s got %q, which was never added", c.caller, c.got)
		return
	}
	d.checkExclusive(it, c.caller)
	d.countServed(it, c)
	it.handed++
	it.holders++
	it.used = true
	d.holds = append(d.holds, hold{worker: c.caller, item: it})
}

// account sets one turn's adds against its handings out, in the orders that leave the
// least owed and the most allowed.
func (d *driver) account(it *item) {
	now := d.run.Now()
	queued := it.allowed + it.added
	if d.stopped() || d.AddReplacesDelay && queued > 0 {
		makeOptional(it.delays)
	}
	if it.handed > 0 && !d.KeepsDuplicates {
		makeOptional(it.delays[:it.dueCount(now)])
	}
	fromDelays := max(0, it.handed-queued)
	if fromDelays > it.dueCount(now) {
		d.blameExtra(it)
		return
	}
	it.delays = it.delays[fromDelays:]
	it.allowed = max(0, queued-it.handed)
	if !d.stopped() {
		it.owed += it.added
	}
	it.owed = max(0, it.owed-it.handed)
	if d.dropping() || it.handed > 0 && !d.KeepsDuplicates {
		it.owed = 0
	}
	it.delayed = it.delayed && it.added == 0 && it.owed > 0

	for len(it.delays) > 0 && it.delays[0].due+d.Slack <= now {
		if it.delays[0].required {
			it.delayed = it.delayed || it.owed == 0
			it.owed++
		}
		it.allowed++
		it.delays = it.delays[1:]
	}
	if !d.KeepsDuplicates {
		it.folded += max(0, it.allowed-1)
		it.owed, it.allowed = min(it.owed, 1), min(it.allowed, 1)
	}
}

// dropping reports whether the queue may now drop the items that are ready.
func (d *driver) dropping() bool {
	return d.DropsOnShutDown && (d.shutDownCalled || d.stopped() && d.DrainWaits != ForAll)
}
