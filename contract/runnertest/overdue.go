package runnertest

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/internal/human"
)

// habit is how often a kind of demand must have been served on the dot before
// a runner that freezes on it is blamed. One that needs the clock to tick past
// its deadlines, which is harmless on a real clock, freezes the first time.
const habit = 16

// overdue is asked when virtual time has stopped, at p.witnessed or later. It
// blames the runner only if no tick of a real clock could be what it waits for.
func (p *player) overdue() (why string, at time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l, now := &p.ledger, p.witnessed
	if p.over || l.running > 0 || l.stoppedAt != never || !l.limitClearAt(now) {
		return "", 0
	}
	for _, d := range l.demands {
		if d.due <= now && d.punctual >= habit {
			return fmt.Sprintf("stopped at period %s, after %s: %s is due and never starts, though the last run ended %s ago and min is %s",
				human.Count(l.runs+1), show(now), d.name, show(now-l.lastEnd), show(l.Min)), now
		}
	}
	return "", 0
}

// nextEvent returns the first time after now at which a run should start or
// end. The driver wakes then, since nobody can read a frozen bubble's clock.
func (p *player) nextEvent(now time.Duration) time.Duration {
	next := never
	if p.heldUntil > now {
		next = p.heldUntil
	}
	for i := range p.ledger.demands {
		if due := p.ledger.demands[i].due; due > now {
			next = min(next, due)
		}
	}
	return next
}
