package workertest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

func drawConfig(g *contract.Gen) contract.Args {
	return contract.Args{size.Is(contract.OneOf(g, 1, 1, 1, 2, 2, 2, 3, 3, 4, 8))}
}

// A mix is what one scenario is drawn from.
type mix struct {
	*contract.Gen
	size        int
	ops         []*contract.Op
	paces, ends []string
}

func (t *Target) drawSteps(g *contract.Gen) []contract.Step {
	m := t.drawMix(g)
	if g.Chance(0.04) {
		return m.hammer()
	}
	var steps []contract.Step
	// What goes wrong mostly does so around the last free worker.
	if n := m.size + contract.OneOf(g, -m.size, -2, -1, -1, 0, 0, 1, 2); n > 4 {
		steps = append(steps, contract.Repeat(int64(n), m.submit(held)))
	} else {
		for range n {
			steps = append(steps, m.submit(held))
		}
	}
	racy := g.Chance(0.1)
	steps = append(steps, m.steps(g.Count(24), racy)...)
	if g.Chance(0.1) {
		steps = append(steps, contract.Repeat(1+g.Count(100), m.steps(g.Magnitude(1, 3), racy)...))
	}
	// Little happens after a stop, so each kind comes once, and towards the end.
	for _, op := range []*contract.Op{opClose, opCancel} {
		if g.Offers(op) && g.Chance(0.3) {
			stop := op.With()
			if g.Chance(0.25) {
				stop = m.race(stop)
			}
			steps = slices.Insert(steps, len(steps)-int(g.Magnitude(0, int64(len(steps)))), stop)
		}
	}
	return steps
}

// hammer repeats one race. Most races are tried this way: a rare one is hard to
// shrink, so it is best found in a scenario that is small already.
func (m *mix) hammer() []contract.Step {
	first := m.submit(contract.OneOf(m.Gen, m.paces...))
	if op := contract.OneOf(m.Gen, opClose, opCancel); m.Offers(op) && m.Chance(0.2) {
		first = op.With()
	}
	body := append(m.steps(m.Magnitude(0, 2), false), m.race(first))
	return []contract.Step{contract.Repeat(20+m.Count(400), body...)}
}

func (t *Target) drawMix(g *contract.Gen) *mix {
	m := &mix{
		Gen:   g,
		size:  size.In(g.Config),
		ops:   append(g.Swarm(opSubmit, opFinish, opSleep), opSubmit),
		paces: contract.OneOf(g, []string{held}, []string{held, held, quick}, []string{held, quick, slow}, []string{quick, slow}),
		ends:  []string{returns},
	}
	if g.Offers(opResize) && g.Chance(0.3) {
		m.ops = append(m.ops, opResize)
	}
	for _, end := range []string{panics, exits} {
		if g.Chance(0.4) {
			m.ends = append(m.ends, t.survivable(end))
		}
	}
	return m
}

func (m *mix) steps(n int64, racy bool) []contract.Step {
	steps := make([]contract.Step, n)
	for i := range steps {
		if steps[i] = m.step(); racy && steps[i].Op.Races && m.Chance(0.4) {
			steps[i] = m.race(steps[i])
		}
	}
	return steps
}

// race returns step together with up to three others.
func (m *mix) race(step contract.Step) contract.Step {
	parts := []contract.Step{step}
	for n := contract.OneOf(m.Gen, 2, 2, 2, 3, 4); len(parts) < n; {
		if other := m.step(); other.Op.Races {
			parts = append(parts, other)
		}
	}
	return contract.Together(parts...)
}

func (m *mix) step() contract.Step {
	switch op := contract.OneOf(m.Gen, m.ops...); op {
	case opFinish:
		return op.With(which.Is(m.IntN(m.size)))
	case opSleep:
		// Long enough for a slow task to end, or for idle workers to be sent home.
		return op.With(length.Is(m.Near(slowTask * contract.OneOf[time.Duration](m.Gen, 1, 1, 1, 2, 3, 5, 10, 61))))
	case opResize:
		return op.With(size.Is(contract.OneOf(m.Gen, 1, m.size-1, m.size, m.size+1, m.size+2)))
	}
	return m.submit(contract.OneOf(m.Gen, m.paces...))
}

func (m *mix) submit(how string) contract.Step {
	return opSubmit.With(pace.Is(how), ending.Is(contract.OneOf(m.Gen, m.ends...)))
}
