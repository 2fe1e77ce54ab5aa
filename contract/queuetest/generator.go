package queuetest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// Random steps can have this many workers waiting at once.
const fewWorkers = 4

func drawConfig(g *contract.Gen) contract.Args {
	first := time.Second
	if g.Offers(opRetry) {
		first = contract.OneOf(g, 5*time.Millisecond, time.Second, time.Second, 3*time.Second)
	}
	return contract.Args{workers.Is(contract.OneOf(g, 1, 2, 2, 2, 3, 3, fewWorkers)), backoff.Is(first)}
}

// A generator draws the steps of one scenario.
type generator struct {
	*contract.Gen
	workers    int
	items      []string
	ops, stops []*contract.Op
	// stopsAgain says that the queue may be shut down more than once.
	stopsAgain bool
}

func (t *Target) drawSteps(gen *contract.Gen) []contract.Step {
	g := t.generator(gen)
	if g.workers > fewWorkers && g.Index%16 == 0 {
		return g.allWaiting()
	}
	switch p := g.Float64(); {
	case p < 0.3:
		return slices.Concat(g.opening(), []contract.Step{g.race(g.step())}, g.steps(g.Magnitude(0, 2), false))
	case p < 0.55 && len(g.stops) > 0:
		return append(g.opening(), g.shutdown()...)
	case p < 0.7 && (g.Offers(opAddAfter) || g.Offers(opRetry)):
		return g.delays()
	}
	racy := g.Chance(0.3)
	steps := append(g.opening(), g.steps(g.Count(24), racy)...)
	if g.Chance(0.1) {
		steps = append(steps, contract.Repeat(1+g.Count(100), g.steps(g.Magnitude(1, 4), racy)...))
	}
	if len(g.stops) > 0 && g.Chance(0.3) {
		steps = append(steps, g.shutdown()...)
	}
	return steps
}

func (t *Target) generator(gen *contract.Gen) *generator {
	g := &generator{
		Gen:        gen,
		workers:    workers.In(gen.Config),
		items:      key.Choices[:contract.OneOf(gen, 1, 1, 2, 2, 3, len(key.Choices))],
		ops:        gen.Swarm(opAdd, opGet, opDone, opSleep, opLen, opAddAfter, opRetry, opForget),
		stopsAgain: t.SecondShutDown != Forbidden,
	}
	g.ops = append(g.ops, opAdd, opGet, opDone)
	g.stops = slices.DeleteFunc([]*contract.Op{opShutDown, opDrain}, func(op *contract.Op) bool { return !g.Offers(op) })
	return g
}

// opening has some workers hold items, some of which are added again, and others wait.
// That is where a queue has decisions to make.
func (g *generator) opening() (steps []contract.Step) {
	held := g.IntN(min(g.workers, 2) + 1)
	for _, name := range key.Choices[:held] {
		steps = append(steps, opAdd.With(key.Is(name)), opGet.With())
		if g.Chance(0.4) {
			steps = append(steps, opAdd.With(key.Is(name)))
		}
	}
	if g.Chance(0.25) {
		return append(steps, g.of(opAdd))
	}
	for range g.IntN(min(g.workers-held, fewWorkers) + 1) {
		steps = append(steps, opGet.With())
	}
	return steps
}

// shutdown stops the queue, often in a race, and has the workers go on for a little.
func (g *generator) shutdown() (steps []contract.Step) {
	stops := 1
	if g.stopsAgain {
		stops = contract.OneOf(g.Gen, 1, 2, 2, 2, 3)
	}
	for range stops {
		stop := contract.OneOf(g.Gen, g.stops...).With()
		if g.Chance(0.5) {
			stop = g.race(stop)
		}
		steps = append(append(steps, stop), g.steps(g.Magnitude(0, 2), true)...)
	}
	return steps
}

// delays has several run at once, and calls arrive as one of them ends.
func (g *generator) delays() []contract.Step {
	timed := g.Swarm(opAddAfter, opRetry)
	steps := g.opening()
	for range g.Magnitude(1, 6) {
		steps = append(steps, g.of(contract.OneOf(g.Gen, timed...)))
		steps = append(steps, g.steps(g.Magnitude(0, 1), false)...)
	}
	if g.Chance(0.6) {
		race := g.race(g.of(contract.OneOf(g.Gen, timed...)))
		steps = append(steps, contract.Together(append(race.Steps, opSleep.With(length.Is(g.wait())))...))
	}
	return append(steps, g.steps(g.Magnitude(0, 4), false)...)
}

// allWaiting has every worker wait, before anything else happens.
func (g *generator) allWaiting() []contract.Step {
	return append([]contract.Step{contract.Repeat(int64(g.workers), opGet.With())}, g.steps(g.Count(12), true)...)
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
	g.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	return contract.Together(parts...)
}

func (g *generator) step() contract.Step { return g.of(contract.OneOf(g.Gen, g.ops...)) }

func (g *generator) of(op *contract.Op) contract.Step {
	item := key.Is(contract.OneOf(g.Gen, g.items...))
	switch op {
	case opAdd, opRetry, opForget:
		return op.With(item)
	case opAddAfter:
		return op.With(item, after.Is(contract.OneOf(g.Gen, g.wait(), g.wait(), g.wait(), g.Near(g.wait()), g.Near(0))))
	case opDone:
		return op.With(which.Is(g.IntN(min(g.workers, fewWorkers))))
	case opSleep:
		return op.With(length.Is(g.Near(g.wait())))
	}
	return op.With()
}

// wait returns one of a few lengths, so that delays and sleeps often end together.
func (g *generator) wait() time.Duration {
	return contract.OneOf(g.Gen, time.Second, time.Second, time.Second, 2*time.Second, 2*time.Second, 3*time.Second,
		100*time.Millisecond, 10*time.Second, 30*time.Second)
}
