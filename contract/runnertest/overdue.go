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

// postWitness has the time noted after d, if a proof could come of it. The
// clock of a frozen bubble cannot be read from outside, but the timers that
// were due at that instant have all fired. It needs p.mu.
func (p *player) postWitness(d time.Duration) {
	switch {
	case p.witness != nil:
		p.witness.Reset(d)
	case p.ledger.runs >= habit:
		note := func(now time.Duration) { p.witnessed = now }
		p.witness = time.AfterFunc(d, func() { p.record(note) })
	}
}

// nextEvent returns the first time after now at which a run should start or end.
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
