package queuetest

import (
	"slices"
	"time"
)

// An item is what is known of one. Races and late adds leave it open how often it is
// queued, so that is kept as a range.
type item struct {
	name string
	// It must be handed out owed more times, and may be allowed more, besides its delays.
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

// A delay allows one handing out from when it is due, and if it is binding, demands
// one from Slack later.
type delay struct {
	due     time.Duration
	binding bool
}

// ready reports whether a worker that calls Get now must not be left waiting.
func (it *item) ready() bool { return it.owed > 0 && it.holders == 0 }

func (it *item) beginTurn() {
	it.wasOwed, it.wasReady = it.owed > 0, it.ready()
	it.added, it.handed, it.limiting = 0, 0, false
}

// ripe counts the delays that are due.
func (it *item) ripe(now time.Duration) int {
	if i := slices.IndexFunc(it.delays, func(dl delay) bool { return dl.due > now }); i >= 0 {
		return i
	}
	return len(it.delays)
}

func release(delays []delay) {
	for i := range delays {
		delays[i].binding = false
	}
}

// delay books a delayed add. Where duplicates are folded, only the earliest binds.
func (d *driver) delay(it *item, wait time.Duration) {
	d.emptied = false
	due := d.run.Now() + wait
	at := it.ripe(due)
	it.delays = slices.Insert(it.delays, at, delay{due: due, binding: true})
	if !d.KeepsDuplicates {
		release(it.delays[it.ripe(it.delays[0].due):])
	}
}

// handOut books the item that Get has returned.
func (d *driver) handOut(c *call) {
	it := d.item(c.got)
	if it == nil {
		d.fail(noExtra, "%s got %q, which was never added", c.lane, c.got)
		return
	}
	d.checkExclusive(it, c.lane)
	d.countServed(it, c)
	it.handed++
	it.holders++
	it.used = true
	d.holds = append(d.holds, hold{worker: c.lane, item: it})
}

// account sets one turn's adds against its handings out, in the orders that leave the
// least owed and the most allowed.
func (d *driver) account(it *item) {
	now := d.run.Now()
	queued := it.allowed + it.added
	if d.stopped() || d.AddReplacesDelay && queued > 0 {
		release(it.delays)
	}
	if it.handed > 0 && !d.KeepsDuplicates {
		release(it.delays[:it.ripe(now)])
	}
	fromDelays := max(0, it.handed-queued)
	if fromDelays > it.ripe(now) {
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
		if it.delays[0].binding {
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
