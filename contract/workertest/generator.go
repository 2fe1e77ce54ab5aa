package workertest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

func drawConfig(g *contract.Gen) contract.Args {
	return contract.Args{size.Is(contract.OneOf(g, 1, 1, 1, 2, 2, 2, 3, 3, 4, 8))}
}

// A generator draws the steps of one scenario.
type generator struct {
	*contract.Gen
	size        int
	ops         []*contract.Op
	paces, ends []string
}

func (t *Target) drawSteps(gen *contract.Gen) []contract.Step {
	g := t.generator(gen)
	if steps := g.tour(); steps != nil {
		return steps
	}
	switch p := g.Float64(); {
	case p < 0.12:
		return g.atRoundTime()
	case p < 0.3 && g.Offers(opShutdown):
		return g.shutdown()
	}
	var steps []contract.Step
	// What goes wrong mostly does so around the last free worker.
	if n := g.size + contract.OneOf(gen, -g.size, -2, -1, -1, 0, 0, 1, 2); n > 4 {
		steps = append(steps, contract.Repeat(int64(n), g.submit(held)))
	} else {
		for range n {
			steps = append(steps, g.submit(held))
		}
	}
	if g.Chance(0.35) {
		return append(steps, g.contention()...)
	}
	racy := g.Chance(0.25)
	steps = append(steps, g.steps(g.Count(24), racy)...)
	if g.Chance(0.1) {
		steps = append(steps, contract.Repeat(1+g.Count(100), g.steps(g.Magnitude(1, 3), racy)...))
	}
	// Little happens after a stop, so each kind comes once, and towards the end.
	for _, op := range []*contract.Op{opClose, opCancel} {
		if g.Offers(op) && g.Chance(0.3) {
			stop := op.With()
			if g.Chance(0.25) {
				stop = g.race(stop)
			}
			steps = slices.Insert(steps, len(steps)-int(g.Magnitude(0, int64(len(steps)))), stop)
		}
	}
	return steps
}

// contention is one race, and hardly anything else. Most races are tried this way: the
// fewer the other steps, the likelier the one order that goes wrong.
func (g *generator) contention() []contract.Step {
	first := g.submit(contract.OneOf(g.Gen, g.paces...))
	if op := contract.OneOf(g.Gen, opClose, opCancel); g.Offers(op) && g.Chance(0.3) {
		first = op.With()
	}
	return slices.Concat(g.steps(g.Magnitude(0, 2), false), []contract.Step{g.race(first)}, g.steps(g.Magnitude(0, 2), false))
}

// atRoundTime has calls arrive at a round time, which is when a pool stops its idle workers.
func (g *generator) atRoundTime() (steps []contract.Step) {
	for range 1 + g.IntN(min(g.size, 3)) {
		steps = append(steps, g.submit(contract.OneOf(g.Gen, quick, quick, slow, held)))
	}
	round := opSleep.With(length.Is(time.Second * contract.OneOf[time.Duration](g.Gen, 1, 2, 3, 5, 10, 30, 60)))
	race := g.race(g.submit(held))
	return append(steps, contract.Together(append(race.Steps, round)...), g.step())
}

// shutdown races the stop of a pool that has little or nothing left to do, so that it
// can get to its end while the other calls are under way.
func (g *generator) shutdown() []contract.Step {
	stop := opClose
	if !g.Offers(opClose) || g.Offers(opCancel) && g.Chance(0.25) {
		stop = opCancel
	}
	parts := g.race(g.submit(contract.OneOf(g.Gen, g.paces...))).Steps
	parts[len(parts)-1] = stop.With()
	g.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	return append(g.steps(g.Magnitude(0, 2), false), contract.Together(parts...))
}

func (t *Target) generator(gen *contract.Gen) *generator {
	g := &generator{
		Gen:   gen,
		size:  size.In(gen.Config),
		ops:   append(gen.Swarm(opSubmit, opFinish, opSleep), opSubmit),
		paces: contract.OneOf(gen, []string{held}, []string{held, held, quick}, []string{held, quick, slow}, []string{quick, slow}),
		ends:  []string{returns},
	}
	if g.Offers(opResize) && g.Chance(0.3) {
		g.ops = append(g.ops, opResize)
	}
	for _, end := range []string{panics, exits} {
		if g.Chance(0.4) {
			g.ends = append(g.ends, t.survivable(end))
		}
	}
	return g
}

func (g *generator) steps(n int64, racy bool) []contract.Step {
	steps := make([]contract.Step, n)
	for i := range steps {
		steps[i] = g.step()
		if racy && g.Chance(0.4) {
			steps[i] = g.race(steps[i])
		}
	}
	return steps
}

// race returns step together with up to three others.
func (g *generator) race(step contract.Step) contract.Step {
	parts := []contract.Step{step}
	for n := contract.OneOf(g.Gen, 2, 2, 2, 3, 4); len(parts) < n; {
		if other := g.step(); other.Op != opSleep {
			parts = append(parts, other)
		}
	}
	return contract.Together(parts...)
}

func (g *generator) step() contract.Step {
	switch op := contract.OneOf(g.Gen, g.ops...); op {
	case opFinish:
		return op.With(which.Is(g.IntN(min(g.size, int(which.Max)))))
	case opSleep:
		// Long enough for a slow task to end, or for idle workers to be stopped.
		return op.With(length.Is(g.Near(slowTask * contract.OneOf[time.Duration](g.Gen, 1, 1, 1, 2, 3, 5, 10, 61))))
	case opResize:
		return op.With(size.Is(contract.OneOf(g.Gen, 1, g.size-1, g.size, g.size+1, g.size+2)))
	}
	return g.submit(contract.OneOf(g.Gen, g.paces...))
}

func (g *generator) submit(how string) contract.Step {
	return opSubmit.With(pace.Is(how), ending.Is(contract.OneOf(g.Gen, g.ends...)))
}
