package limitertest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// largestCrowd is the most new keys that are drawn at once. It overflows the tables that
// people configure. A limiter that looks at every key on each request is slow with so many,
// so it is drawn only twice, and after crowdsFrom other scenarios.
const largestCrowd, crowdsFrom = 20_000, 1000

// keyed is traffic from several keys.
func (g *generator) keyed() []contract.Step {
	switch p := g.Float64(); {
	case p < 0.5:
		return g.bystander()
	case p < 0.7:
		return g.newcomers()
	case p < 0.85 && g.config.Burst <= 100:
		return g.sweptAgain()
	}
	return g.takingTurns()
}

// spend has a key take its whole burst but for so many, if that is quick.
func (g *generator) spend(ask contract.Step, but int) []contract.Step {
	if n := min(g.config.Burst-but, 1000); n > 0 {
		return []contract.Step{contract.Repeat(int64(n), ask)}
	}
	return nil
}

// bystander leaves a key at its limit while others come, or fall idle and are swept.
func (g *generator) bystander() (steps []contract.Step) {
	ask := g.step(opAllowKey)
	if g.Chance(0.5) {
		steps = append(steps, g.step(opAllowKey), g.step(opSleep))
	}
	steps = append(steps, g.spend(ask, g.IntN(2))...)
	for range g.Magnitude(1, 4) {
		switch g.IntN(4) {
		case 0:
			steps = append(steps, g.step(opSleep))
		case 1:
			steps = append(steps, opCrowd.With(guests.Is(g.crowdSize())))
		case 2:
			steps = append(steps, g.spend(g.step(opAllowKey), -1)...)
		default:
			steps = append(steps, g.step(opAllowKey))
		}
	}
	return append(steps, ask, ask, ask)
}

// overflow leaves a key at its limit while the largest crowd comes.
func (g *generator) overflow() []contract.Step {
	ask := opAllowKey.With()
	return append(g.spend(ask, 0), opCrowd.With(guests.Is(largestCrowd)), ask)
}

func (g *generator) crowdSize() int {
	switch {
	case g.MaxKeys > 1 && g.MaxKeys <= maxCrowd && g.Chance(min(0.5, 100/float64(g.MaxKeys))):
		return g.MaxKeys - 1 // the most that it must withstand
	case g.Chance(0.02):
		return int(g.Magnitude(100, largestCrowd/10))
	}
	return int(g.Magnitude(1, 100))
}

// newcomers race to be the first of their keys, or come back just as they are swept.
func (g *generator) newcomers() (steps []contract.Step) {
	ask := g.step(opAllowKey)
	racers := []contract.Step{ask, contract.OneOf(g.Gen, ask, g.step(opAllowKey))}
	if g.Chance(0.5) {
		steps = append(steps, ask, g.step(opSleep))
		racers = append(racers[:1+g.IntN(2)], g.step(opTick))
	}
	// A limit that was made twice, or dropped, shows only in what is admitted next.
	return slices.Concat(steps, []contract.Step{contract.Together(racers...)}, g.spend(ask, 0))
}

// sweptAgain is a key that comes back at sweep after sweep, and then takes all that it can.
// A window forgives one forgotten request, as it may just have ended, but not several.
func (g *generator) sweptAgain() []contract.Step {
	ask, sweep := opAllowKey.With(), g.step(opTick)
	if window := g.timeFor(float64(g.config.Burst)); window < time.Hour && every.In(sweep.Args) <= window {
		sweep = opTick.With(every.Is(window.Truncate(time.Minute) + time.Minute)) // by when it has fallen idle
	}
	round := append([]contract.Step{contract.Together(ask, sweep)}, g.spend(ask, 0)...)
	return []contract.Step{contract.Repeat(g.Magnitude(3, 8), round...)}
}

// takingTurns is a few keys that each ask at about their rate.
func (g *generator) takingTurns() []contract.Step {
	var round []contract.Step
	for range g.Magnitude(2, 5) {
		round = append(round, g.step(opAllowKey))
	}
	return []contract.Step{contract.Repeat(1+g.Count(40), append(round, g.step(opSleep))...)}
}
