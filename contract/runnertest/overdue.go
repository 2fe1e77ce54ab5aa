package runnertest

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/internal/text/human"
)

// habit is how often a kind of demand must have been served on the dot before
// a runner that freezes on it is blamed. One that needs the clock to tick past
// its deadlines, which is harmless on a real clock, freezes the first time.
const habit = 16

// overdue is asked when virtual time has stopped, at d.witnessed or later. It
// blames the runner only if no tick of a real clock could be what it waits for.
func (d *driver) overdue() (why string, at time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	l, now := &d.ledger, d.witnessed
	if d.over || l.running > 0 || l.stoppedAt != never || !l.limitClearAt(now) {
		return "", 0
	}
	for _, demand := range l.demands {
		if demand.due <= now && demand.punctual >= habit {
			return fmt.Sprintf("stopped at period %s, after %s: %s is due and never starts, though the last run ended %s ago and min is %s",
				human.Count(l.runs+1), show(now), demand.name, show(now-l.lastEnd), show(l.Min)), now
		}
	}
	return "", 0
}

// witness notes that the clock has reached now, and has the next event noted too
// if a proof could come of it. The clock of a frozen bubble cannot be read from
// outside, but the timers that were due at that instant have all fired. It needs d.mu.
func (d *driver) witness(now time.Duration) {
	if d.witnessed = now; d.skimming || d.ledger.runs < habit {
		return
	}
	switch next := d.nextEvent(now); {
	case next == never:
	case d.alarm == nil:
		d.alarm = time.AfterFunc(next-now, func() { d.record(d.witness) })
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
