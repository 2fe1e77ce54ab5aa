package pooltest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// Small pools fill up in a few steps, and it is when full that pools go wrong.
func (t *Target) drawConfig(g *contract.Gen) contract.Args {
	c := Config{Size: contract.OneOf(g, 1, 1, 1, 2, 2, 2, 3, 3, 4, 8), PerResource: 1}
	if g.Chance(0.25) {
		c.PerResource = contract.OneOf(g, 2, 2, 3)
	}
	if g.Chance(0.25) {
		c.IdleTimeout = contract.OneOf(g, time.Second, 5*time.Second, 30*time.Second, 2*time.Minute, g.Interval())
	}
	if t.takes()&MaxLifetime != 0 && g.Chance(0.25) {
		c.MaxLifetime = contract.OneOf(g, 5*time.Second, 30*time.Second, 2*time.Minute, 10*time.Minute)
	}
	if t.takes()&MinIdle != 0 && g.Chance(0.3) {
		c.MinIdle = contract.OneOf(g, 1, 1, 1+g.IntN(c.Size))
	}
	return c.args()
}

// A generator draws the steps of one scenario.
type generator struct {
	*contract.Gen
	*Target
	config Config
	keys   int
}

func (t *Target) drawSteps(gen *contract.Gen) []contract.Step {
	g := generator{Gen: gen, Target: t, config: t.configOf(gen.Config), keys: 1}
	if t.Keyed {
		g.keys = contract.OneOf(gen, 1, 2, 2, 3)
	}
	if g.large() {
		if steps := g.tour(); steps != nil {
			return steps
		}
	}
	var steps []contract.Step
	// A large pool is brought to the brink first.
	if n := g.leases() - g.IntN(3); n > 2 && (g.Chance(0.6) || g.large() && g.Chance(0.75)) {
		steps = append(steps, contract.Repeat(int64(n), opAcquire.With()))
	}
	mix := append(g.Swarm(allOps...), opAcquire, opAcquire)
	if g.Chance(0.7) {
		mix = slices.DeleteFunc(mix, func(op *contract.Op) bool { return op == opClose })
	}
	if g.config.IdleTimeout > 0 && g.Chance(0.1) {
		return g.fillAndEmpty()
	}
	if g.config.MaxLifetime > 0 && g.Chance(0.15) {
		return g.busy()
	}
	if g.Connect != nil && g.Chance(0.05) {
		steps = append(steps, g.outage())
	}
	if g.Chance(0.2) {
		return append(steps, g.contention(mix)...)
	}
	if g.Offers(opClose) && g.Offers(opResume) && g.Chance(0.08) {
		return g.shutdown()
	}
	racy := g.Chance(0.25)
	n := 2 + int(g.Count(40))
	steps = slices.Grow(steps, n)
	for range n {
		switch {
		case racy && g.Chance(0.25):
			steps = append(steps, g.race(mix))
		case g.Offers(opResume) && g.Chance(0.08):
			steps = append(steps, g.interruption(mix)...)
		default:
			steps = append(steps, g.step(contract.OneOf(gen, mix...)))
		}
	}
	if g.Chance(0.05) {
		return []contract.Step{contract.Repeat(1+g.Count(10), append(steps, opReleaseAll.With())...)}
	}
	return steps
}

// hold returns a step that blocks the next call of some hook until it is resumed.
func (g generator) hold() contract.Step {
	if g.Connect == nil {
		return g.step(opHold)
	}
	return g.holdIn(contract.OneOf(g.Gen, hookCreate, hookDestroy))
}

func (g generator) holdIn(name string) contract.Step {
	switch {
	case g.Connect == nil:
		return opHold.With(hook.Is(name))
	case name == hookCreate:
		return opIgnoreDial.With()
	}
	return opSlowClose.With(length.Is(time.Minute))
}

// outage refuses so many dials in a row that a pool runs out of retries.
func (g generator) outage() contract.Step {
	return contract.Repeat(g.Magnitude(2, maxCalls), opRefuseDial.With())
}

// busy keeps a pool in use for longer than its resources may live, with or without a waiter.
func (g generator) busy() []contract.Step {
	pause := opSleep.With(length.Is((g.config.MaxLifetime + g.Slack) / 2))
	round := []contract.Step{opAcquire.With(), opRelease.With(), pause}
	if g.Chance(0.5) {
		return []contract.Step{contract.Repeat(6, round...)}
	}
	return []contract.Step{acquires(min(g.leases(), 3)), contract.Repeat(6, round...)}
}

// interruption holds a call inside a hook while other things happen.
func (g generator) interruption(mix []*contract.Op) []contract.Step {
	steps := []contract.Step{g.hold(), g.step(contract.OneOf(g.Gen, g.offered(opAcquire, opAcquire, opPrewarm, opDiscard, opReset)...))}
	for range 1 + g.IntN(2) {
		steps = append(steps, g.step(contract.OneOf(g.Gen, append(g.offered(opClose, opRetire, opCancel, opResize, opAcquire), mix...)...)))
	}
	steps = append(steps, g.step(opResume))
	// What the hook settled may not stay true until the next in line is served.
	if g.Offers(opSpoil) && g.Chance(0.2) {
		steps = append(steps, g.step(opSpoil), g.step(opRelease))
	}
	return steps
}

// shutdown closes a pool while a few calls are inside its hooks, and lets them go at once.
func (g generator) shutdown() (steps []contract.Step) {
	var ends []contract.Step
	for range 1 + g.IntN(2) {
		op, in := contract.OneOf(g.Gen, g.offered(opAcquire, opPrewarm, opDiscard, opReset)...), hookCreate
		if op == opDiscard || op == opReset {
			steps, in = slices.Insert(steps, 0, opAcquire.With()), hookDestroy
		}
		steps = append(steps, g.holdIn(in), op.With())
		ends = append(ends, opResume.With(outcome.Is(contract.OneOf(g.Gen, succeeds, succeeds, fails))))
	}
	if g.Chance(0.3) {
		ends = append(ends, g.step(contract.OneOf(g.Gen, opAcquire, opRelease)))
	}
	if len(ends) == 1 || g.Chance(0.3) {
		return append(steps, contract.Together(append(ends, opClose.With())...))
	}
	return append(steps, opClose.With(), contract.Together(ends...))
}

// fillAndEmpty fills a pool and empties it by degrees, so that each resource has a deadline of its own.
func (g generator) fillAndEmpty() []contract.Step {
	leases := min(g.leases(), 6)
	steps := []contract.Step{contract.Repeat(int64(leases), opAcquire.With())}
	for range leases {
		steps = append(steps, g.step(opRelease), g.step(opSleep))
	}
	return steps
}

// contention is one race, after just enough to set it up. Most races are tried this way:
// the fewer the other steps, the likelier the one order that goes wrong.
func (g generator) contention(mix []*contract.Op) (steps []contract.Step) {
	for range g.IntN(min(g.config.Size, 3) + 2) {
		steps = append(steps, g.step(opAcquire))
	}
	for range g.Magnitude(0, 2) {
		steps = append(steps, g.step(contract.OneOf(g.Gen, mix...)))
	}
	return append(steps, g.race(append(g.Swarm(allOps...), opAcquire, opRelease)))
}

func (g generator) race(mix []*contract.Op) contract.Step {
	racers := slices.DeleteFunc(slices.Clone(mix), func(op *contract.Op) bool { return !op.Races })
	parts := make([]contract.Step, contract.OneOf(g.Gen, 2, 2, 2, 3, 4))
	for i := range parts {
		parts[i] = g.step(contract.OneOf(g.Gen, racers...))
	}
	return contract.Together(parts...)
}

func (g generator) offered(ops ...*contract.Op) []*contract.Op {
	return slices.DeleteFunc(ops, func(op *contract.Op) bool { return !g.Offers(op) })
}

func (g generator) step(op *contract.Op) contract.Step {
	var args contract.Args
	for _, f := range op.Fields {
		if a := g.arg(f); a.Raw != f.Plain {
			args = append(args, a)
		}
	}
	return op.With(args...)
}

func (g generator) arg(f *contract.Field) contract.Arg {
	switch {
	case f == weight.Field && g.Weighted:
		return weight.Is(contract.OneOf(g.Gen, 1, 1, g.config.Size, 1+g.IntN(g.config.Size)))
	case f == key.Field:
		return f.Clamp(int64(g.IntN(g.keys)))
	case f == ctx.Field && g.Chance(0.08):
		return ctx.Is("cancelled")
	case f == timeout.Field && g.Chance(0.12), f == length.Field:
		return f.Clamp(int64(g.duration()))
	case f == which.Field:
		return which.Is(contract.OneOf(g.Gen, 0, 0, 0, 1, 1, 2, 3))
	case f == newSize.Field:
		return newSize.Is(contract.OneOf(g.Gen, 1, g.config.Size-1, g.config.Size, g.config.Size+1, g.config.Size+2))
	case f == hook.Field, f == outcome.Field, f == how.Field, f == heed.Field, f == first.Field:
		return g.Arg(f)
	}
	return contract.Arg{Field: f, Raw: f.Plain}
}

// duration comes from a few values, so that timers often fall due together.
func (g generator) duration() time.Duration {
	if t := g.LeaseTTL; t > 0 && g.Chance(0.4) {
		return contract.OneOf(g.Gen, t/2, g.Near(t), g.Near(t), 2*t)
	}
	if t := g.config.IdleTimeout; t > 0 && g.Chance(0.7) {
		return contract.OneOf(g.Gen, t/2, g.Near(t), g.Near(t), 2*t, 2*t+g.Slack+time.Second)
	}
	return contract.OneOf(g.Gen, time.Second, time.Second, time.Millisecond, 2*time.Second, time.Minute)
}
