package breakertest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A model holds every state that explains all that the breaker has done.
type model struct {
	*Target
	config Config
	run    contract.Run
	states []state

	ticked, next []state // reused by apply
}

func newModel(t *Target, c Config, run contract.Run) *model {
	return &model{Target: t, config: c, run: run, states: []state{{}}}
}

// age lets a breaker that forgets failures forget them, once time has passed.
func (m *model) age() {
	if !m.ForgetsFailures && !m.ByRate {
		return
	}
	for i := range m.states {
		m.states[i].fewest, m.states[i].due = 0, false
	}
}

// settle lets a breaker that goes by a rate catch up with the results, once all has come to rest.
func (m *model) settle() {
	for i, s := range m.states {
		m.states[i].due = m.ByRate && s.phase == closed && !s.diluted && s.fewest >= m.config.Threshold
	}
}

// progress is how many events of each move in a race have been played.
type progress [maxRace]uint8

// A stage holds the states that some order of a race's events leads to.
type stage struct {
	played progress
	states []state
}

// A mismatch is an answer that a correct breaker in some state would not have given.
type mismatch struct {
	state
	*call
}

// events counts the instants at which a move takes effect.
func (m move) events() uint8 {
	if m.arrives && m.ends {
		return 2
	}
	return 1
}

// stateCost is roughly the CPU time of following one state through one event.
const stateCost = 200 * time.Nanosecond

// follow plays the moves in every order, from every state. It returns the mismatch
// that came latest, and the flaws that some answer has ruled out.
func (m *model) follow(moves []move) (furthest mismatch, refuted []*contract.Invariant) {
	stages := []stage{{states: m.states}}
	for _, mv := range moves {
		for range mv.events() {
			var ends []mismatch
			stages, ends = m.extend(stages, moves)
			for _, end := range slices.Backward(ends) {
				if end.flaw == nil {
					furthest = end
				} else if !slices.Contains(refuted, end.flaw) {
					refuted = append(refuted, end.flaw)
				}
			}
		}
	}
	m.states = nil
	if len(stages) > 0 {
		m.states = stages[0].states
	}
	m.settle()
	return furthest, refuted
}

// extend adds one event to each stage, in every way.
func (m *model) extend(stages []stage, moves []move) (further []stage, ends []mismatch) {
	for _, from := range stages {
		for i, mv := range moves {
			if from.played[i] == mv.events() {
				continue
			}
			played := from.played
			played[i]++
			at := slices.IndexFunc(further, func(s stage) bool { return s.played == played })
			if at < 0 {
				at, further = len(further), append(further, stage{played: played})
			}
			for _, s := range from.states {
				next := m.apply(s, mv.call, mv.arrives && played[i] == 1)
				if len(next) == 0 {
					ends = append(ends, mismatch{m.ticked[0], mv.call})
				}
				further[at].add(next)
			}
			m.run.Spend(time.Duration(len(from.states)) * stateCost)
		}
	}
	for i := range further {
		further[i].prune()
	}
	return slices.DeleteFunc(further, func(s stage) bool { return len(s.states) == 0 }), ends
}

// apply returns the states that follow s when c arrives or ends. They last until the next call.
func (m *model) apply(s state, c *call, arrives bool) []state {
	m.ticked, m.next = m.tick(m.ticked[:0], s), m.next[:0]
	for _, s := range m.ticked {
		if arrives {
			m.next = m.arrive(m.next, s, c)
		} else {
			m.next = m.end(m.next, s, c)
		}
	}
	return m.next
}

func (st *stage) add(states []state) {
	for _, s := range states {
		if i := st.index(s.stateKey); i >= 0 {
			st.states[i].cover(s.stateRange)
		} else {
			st.states = append(st.states, s)
		}
	}
}

func (st *stage) index(o stateKey) int {
	for i := range st.states {
		if st.states[i].stateKey == o {
			return i
		}
	}
	return -1
}

// prune drops the flawed states that can do nothing which a correct one cannot.
func (st *stage) prune() {
	if !slices.ContainsFunc(st.states, func(s state) bool { return s.flaw != nil }) {
		return
	}
	kept := make([]state, 0, len(st.states))
	for _, s := range st.states {
		twin := st.index(stateKey{phase: s.phase, succeeded: s.succeeded})
		if s.flaw == nil || twin < 0 || !st.states[twin].covers(s.stateRange) {
			kept = append(kept, s)
		}
	}
	st.states = kept
}

// explains reports whether a breaker with this flaw, or with none if it is nil, could have
// done all that this one has.
func (m *model) explains(flaw *contract.Invariant) bool {
	return slices.ContainsFunc(m.states, func(s state) bool { return s.flaw == flaw })
}

// forced returns a state that a correct breaker could be in, and whether all such states
// allow only one answer to the next call.
func (m *model) forced() (s state, ok bool) {
	var admit, refuse bool
	for _, before := range slices.Backward(m.states) {
		if before.flaw != nil {
			continue
		}
		m.ticked = m.tick(m.ticked[:0], before)
		for _, s = range m.ticked {
			a, r := m.answers(s)
			admit, refuse = admit || a, refuse || r
		}
	}
	return s, admit != refuse
}
