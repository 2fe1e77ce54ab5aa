package runnertest

import "time"

// recover heals the function, waits for all that is owed, and stops the runner.
func (d *driver) recover() {
	c := d.ledger.Config
	d.record(func(time.Duration) { d.next, d.failures = script{}, 0 })
	d.mu.Lock()
	held := d.endSlowRun()
	d.mu.Unlock()
	if held {
		d.settle()
	}
	if !d.stopped {
		// Two rests for the triggers that may be held, and then a quiet period.
		d.sleep(2*c.rest() + c.Max + 1)
	}
	if d.ops.Loop != nil {
		d.stop()
		d.settle()
		d.awaitExit()
		// A timer that was left armed shows within a period.
		d.sleep(c.Max + c.rest())
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.over && d.ops.Loop != nil {
		d.run.Closed()
	}
	d.over = true
}

// awaitExit waits for Loop to return. A select that finds both a run due and
// its context done picks either, so each run buys more time; 64 in a row are
// not chance.
func (d *driver) awaitExit() {
	for range 64 {
		var wait time.Duration
		d.record(func(now time.Duration) {
			if d.ledger.exitedAt == never {
				wait = d.ledger.stopDeadline() - now
			}
		})
		if wait <= 0 {
			break
		}
		d.sleep(wait)
	}
	d.record(func(time.Duration) { d.ledger.checkLoopReturned() })
}
