package runnertest

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/internal/text/human"
)

// minPunctualRuns is how often a kind of demand must have been served exactly on
// time before a runner that stalls on it is blamed. A runner that needs the clock to tick
// past its deadlines, which is harmless on a real clock, stalls the first time.
const minPunctualRuns = 16

// overdue is asked when virtual time has stopped, at d.clockReached or later. It
// blames the runner only if no tick of a real clock could be what it waits for.
func (d *driver) overdue() (why string, at time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	l, now := &d.ledger, d.clockReached
	if d.over || l.running > 0 || l.stoppedAt != never || !l.limitClearAt(now) {
		return "", 0
	}
	for _, demand := range l.demands {
		if demand.due <= now && demand.punctual >= minPunctualRuns {
			return fmt.Sprintf("stopped at period %s, after %s: %s is due and never starts, though the last run ended %s ago and min is %s",
				human.Count(l.runs+1), show(now), demand.name, show(now-l.lastEnd), show(l.Min)), now
		}
	}
	return "", 0
}

// noteClock records that the clock has reached now, and sets a timer to record the next
// deadline too, if overdue could use it. The clock of a stalled bubble cannot be read from outside,
// but the timers that were due at that instant have all fired. It needs d.mu.
func (d *driver) noteClock(now time.Duration) {
	d.clockReached = now
	if d.skimming || d.ledger.runs < minPunctualRuns {
		return
	}
	switch next := d.nextEvent(now); {
	case next == never:
	case d.alarm == nil:
		d.alarm = time.AfterFunc(next-now, func() { d.record(d.noteClock) })
	default:
		d.alarm.Reset(next - now)
	}
}

// nextEvent returns the first time after now at which a run should start.
func (d *driver) nextEvent(now time.Duration) time.Duration {
	next := never
	for i := range d.ledger.demands {
		if due := d.ledger.demands[i].due; due > now {
			next = min(next, due)
		}
	}
	return next
}
