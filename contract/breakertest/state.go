package breakertest

import (
	"time"

	"github.com/shakedown/shakedown/contract"
)

type phase uint8

const (
	closed phase = iota
	open
	halfOpen
)

// A state is one that the breaker could be in. Two states with the same key are merged
// into one whose range covers both, so there are never many.
type state struct {
	stateKey
	stateRange
}

// A stateKey is the part of a state that is known exactly.
type stateKey struct {
	phase phase
	// succeeded counts the successful trials, while it is half-open.
	succeeded int
	// flaw, if set, makes this a state that only a breaker which breaks that invariant
	// could be in. Following such states too tells which invariant a wrong answer breaks,
	// and when a check could have failed.
	flaw *contract.Invariant
}

// A stateRange is the part of a state that is known only within bounds.
type stateRange struct {
	// tried says that it came to this phase from half-open.
	tried bool
	// Of the calls under way, current were let through in this phase, and maybeCurrent
	// may have been. trials may have been let through while it was half-open, now or earlier.
	current, maybeCurrent, trials slots
	// The cooldown, or else the last trial, began from earliest to latest.
	earliest, latest time.Duration

	// While it is closed, it has counted from fewest to most failures.
	fewest, most int
	// For a closed breaker that goes by a rate, diluted says that its window may hold
	// a success, and due that it has had the time to see that it must open.
	diluted, due bool
	// While it is open, lateSuccess says that a late success may have done the work of the trials.
	lateSuccess bool
	// While it is half-open, begun counts its trials, spare the places that late results
	// may have freed, and lost the places that a flawed breaker may have lost to panics.
	begun, spare, lost int
}

func (l *stateRange) cover(other stateRange) {
	for i := range l.current {
		l.current[i] &= other.current[i]
		l.maybeCurrent[i] |= other.maybeCurrent[i]
		l.trials[i] |= other.trials[i]
	}
	l.earliest, l.latest = min(l.earliest, other.earliest), max(l.latest, other.latest)
	l.fewest, l.most = min(l.fewest, other.fewest), max(l.most, other.most)
	l.diluted, l.due = l.diluted || other.diluted, l.due && other.due
	l.lateSuccess = l.lateSuccess || other.lateSuccess
	l.begun, l.spare, l.lost = max(l.begun, other.begun), max(l.spare, other.spare), max(l.lost, other.lost)
}

func (l stateRange) covers(other stateRange) bool {
	wider := l
	wider.cover(other)
	return wider == l
}

// enter returns s as it begins a phase.
func (m *model) enter(s state, p phase) state {
	now := m.run.Now()
	return state{stateKey{phase: p, flaw: s.flaw}, stateRange{tried: s.phase == halfOpen, diluted: m.ByRate, trials: s.trials, earliest: now, latest: now}}
}

// mayLast and mayBeOver are about the cooldown. At its very end both are true.

func (m *model) mayLast(s state) bool { return m.run.Now() <= s.latest+m.config.Cooldown+m.Slack }

func (m *model) mayBeOver(s state) bool { return m.run.Now() >= s.earliest+m.config.Cooldown-m.Slack }

// Each method below appends to its argument next the states that may follow s.

// tick lets the cooldown end, or a rate be worked out, if it may.
func (m *model) tick(next []state, s state) []state {
	if s.phase != open || m.mayLast(s) {
		next = append(next, s)
	}
	if m.ByRate && s.phase == closed && s.most >= m.config.Threshold {
		next = append(next, m.enter(s, open))
	}
	if s.phase == open && m.mayBeOver(s) {
		next = append(next, m.enter(s, halfOpen))
		if s.lateSuccess {
			next = append(next, m.closeLate(s))
		}
	}
	return next
}

// closeLate returns s once a late success has closed it. Late failures may have followed.
func (m *model) closeLate(s state) state {
	s = m.enter(s, closed)
	s.most = m.config.Threshold - 1
	return s
}

// answers reports whether a breaker in s may let a call through, and whether it may turn one away.
func (m *model) answers(s state) (admit, refuse bool) {
	if s.phase != halfOpen {
		return s.phase == closed && !s.due, s.phase == open
	}
	running, placed := s.current.count(), s.trials.count()+s.lost
	admit = running < m.config.Trials+s.spare
	// Trials that have ended may still count, and so may those from an earlier cooldown.
	refuse = placed > 0 && max(s.begun, running)+placed-running >= m.config.Trials
	if m.TrialLimit == NoLimit {
		admit, refuse = true, s.lost > 0
	}
	if m.PacesTrials && s.begun > 0 {
		admit, refuse = admit || m.mayBeOver(s), refuse || m.mayLast(s)
	}
	return admit, refuse
}

// arrive appends nothing if s does not explain the answer that c got.
func (m *model) arrive(next []state, s state, c *call) []state {
	switch admit, refuse := m.answers(s); {
	case !c.admitted && refuse:
		return append(next, s)
	case !c.admitted || !admit:
		return next
	}
	s.current.add(c.slot)
	s.maybeCurrent.add(c.slot)
	if s.phase == halfOpen {
		s.trials.add(c.slot)
		s.begun = min(s.begun+1, m.config.Trials)
		s.earliest, s.latest = m.run.Now(), m.run.Now()
	}
	return append(next, s)
}

func (m *model) end(next []state, s state, c *call) []state {
	maybeLate, maybeCurrent := !s.current.has(c.slot), s.maybeCurrent.has(c.slot)
	s.current.remove(c.slot)
	s.maybeCurrent.remove(c.slot)
	s.trials.remove(c.slot)
	if maybeLate {
		next = m.endLate(next, s, c.outcome == succeeding)
	}
	switch {
	case !maybeCurrent:
		return next
	case c.outcome == succeeding:
		return m.succeed(next, s)
	case c.outcome == failing:
		return m.fail(next, s)
	}
	return m.panic(next, s)
}

func (m *model) succeed(next []state, s state) []state {
	switch {
	case s.phase == closed && m.ByRate:
		s.diluted, s.due = true, false
	case s.phase == closed && m.KeepsFailures:
		s.fewest = 0
	case s.phase == closed:
		s.fewest, s.most = 0, 0
	case s.succeeded+1 == m.config.Successes:
		s = m.enter(s, closed)
	default:
		s.succeeded++
	}
	return append(next, s)
}

func (m *model) fail(next []state, s state) []state {
	opened := m.enter(s, open)
	if s.phase == halfOpen {
		if m.PacesTrials && s.begun > 0 {
			opened.earliest = s.earliest
		}
		return append(next, opened)
	}
	if s.most+1 >= m.config.Threshold {
		next = append(next, opened)
	}
	if m.ByRate {
		s.fewest, s.most = min(s.fewest+1, m.config.Threshold), min(s.most+1, m.config.Threshold)
		return append(next, s)
	}
	if s.fewest+1 < m.config.Threshold {
		s.fewest, s.most = s.fewest+1, min(s.most+1, m.config.Threshold-1)
		next = append(next, s)
	}
	return next
}

func (m *model) panic(next []state, s state) []state {
	next = m.fail(next, s)
	ignored := s
	if s.phase == halfOpen && !m.PacesTrials {
		ignored.begun = max(0, s.begun-1)
	}
	next = append(next, ignored)
	if s.flaw == nil || s.flaw == survivesPanic {
		s.flaw = survivesPanic
		next = m.succeed(next, s)
		if s.phase == halfOpen {
			s.lost = min(s.lost+1, m.config.Trials)
			next = append(next, s)
		}
	}
	return next
}

// endLate appends the state in which a late result is ignored, and every state in which
// some breaker might count it. A way that the target has not declared is marked as a flaw.
func (m *model) endLate(next []state, s state, success bool) []state {
	next = append(next, s)
	flawed := s
	flawed.flaw = lateResults
	mayBeFlawed := s.flaw == nil || s.flaw == lateResults
	switch {
	case m.LateResults != Ignored:
		next = m.countLate(next, s, success)
	case mayBeFlawed:
		next = m.countLate(next, flawed, success)
	}
	switch {
	case !success || s.phase != open:
	case m.LateResults == MayClose:
		next = append(next, m.closeLate(s))
	case mayBeFlawed:
		next = append(next, m.closeLate(flawed))
	}
	return next
}

func (m *model) countLate(next []state, s state, success bool) []state {
	switch {
	case s.phase == open && success:
		s.lateSuccess = true
		return append(next, s)
	case s.phase == open:
		s.latest = m.run.Now()
		return append(next, s)
	case !success:
		return m.fail(next, s)
	case s.phase == halfOpen:
		s.spare++
	}
	return m.succeed(next, s)
}
