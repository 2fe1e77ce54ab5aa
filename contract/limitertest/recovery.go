package limitertest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// recover ends every Wait, demands the whole burst back, and closes the limiter.
func (d *driver) recover() {
	idle := d.endWaits()
	// A long repeat has made that demand already, and a new limiter has lost nothing.
	if idle && d.everAdmitted && d.round < steadyRounds-2 && (d.ops.AllowN != nil || d.ops.allows()) {
		n := d.config.Burst
		if d.ops.AllowN == nil || d.Policy == Pacer {
			n = 1
		}
		if at := d.floor.when(n); at < contract.Horizon {
			d.round = 0
			if d.Policy != SteppedBucket { // whose ticks may all have to be played
				at = add(at, time.Second).Truncate(time.Second)
			}
			d.sleepUntil(at)
			d.ask(request{at: d.now, n: n, ownClock: d.ops.AllowN == nil})
		}
	}
	if d.ops.Close != nil {
		d.run.Go(d.ops.Close)
		d.run.Settle()
		if idle {
			d.run.Closed()
		}
	}
}

// endWaits cancels or waits out every Wait, and reports whether all have returned.
func (d *driver) endWaits() bool {
	for _, w := range slices.Clone(d.pending) {
		d.end(w)
	}
	if len(d.pending) > 0 {
		d.sleep(d.Slack + time.Second)
	}
	if len(d.pending) > 0 {
		d.sleepUntil(add(d.due, d.Slack+1))
	}
	return len(d.pending) == 0
}
