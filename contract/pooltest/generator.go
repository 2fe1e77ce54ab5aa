package pooltest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// Small pools fill up in a few steps, and it is when full that pools go wrong.
func drawConfig(g *contract.Gen) contract.Args {
	c := Config{Size: contract.OneOf(g, 1, 1, 1, 2, 2, 2, 3, 3, 4, 8), PerResource: 1}
	if g.Chance(0.25) {
		c.PerResource = contract.OneOf(g, 2, 2, 3)
	}
	if g.Chance(0.25) {
		c.IdleTimeout = contract.OneOf(g, time.Second, 5*time.Second, 30*time.Second, 2*time.Minute, g.Interval())
	}
	return c.args()
}

// A drawer draws steps for one configuration.
type drawer struct {
	*contract.Gen
	*Target
	config Config
	keys   int
}

func (t *Target) drawSteps(g *contract.Gen) []contract.Step {
	d := drawer{Gen: g, Target: t, config: configOf(g.Config), keys: 1}
	if t.Keyed {
		d.keys = contract.OneOf(g, 1, 2, 2, 3)
	}
	var steps []contract.Step
	// A large pool is brought to the brink first.
	if n := d.config.Size*d.config.PerResource - d.IntN(3); n > 2 && d.Chance(0.6) {
		steps = append(steps, contract.Repeat(int64(n), opAcquire.With()))
	}
	mix := append(d.Swarm(allOps...), opAcquire, opAcquire)
	if d.Chance(0.7) {
		mix = slices.DeleteFunc(mix, func(op *contract.Op) bool { return op == opClose })
	}
	// A bug that needs no race is better shown without one, so races come later.
	late := g.Index > 600
	if late && d.Chance(0.08) {
		return append(steps, d.contention(mix))
	}
	racy := late && d.Chance(0.2)
	for range 2 + d.Count(40) {
		switch {
		case racy && d.Chance(0.25):
			steps = append(steps, d.race(mix))
		case d.Offers(opHold) && d.Chance(0.08):
			steps = append(steps, d.interruption(mix)...)
		default:
			steps = append(steps, d.step(contract.OneOf(g, mix...)))
		}
	}
	if d.Chance(0.05) {
		return []contract.Step{contract.Repeat(1+d.Count(10), append(steps, opReleaseAll.With())...)}
	}
	return steps
}

// interruption holds a call inside a hook while other things happen.
func (d drawer) interruption(mix []*contract.Op) []contract.Step {
	steps := []contract.Step{d.step(opHold), d.step(contract.OneOf(d.Gen, d.offered(opAcquire, opAcquire, opPrewarm, opDiscard)...))}
	for range 1 + d.IntN(2) {
		steps = append(steps, d.step(contract.OneOf(d.Gen, append(d.offered(opClose, opCancel, opResize, opAcquire), mix...)...)))
	}
	return append(steps, d.step(opResume))
}

// contention is the same race, round after round.
func (d drawer) contention(mix []*contract.Op) contract.Step {
	var round []contract.Step
	for range d.IntN(min(d.config.Size, 3) + 2) {
		round = append(round, d.step(opAcquire))
	}
	mix = slices.DeleteFunc(append(slices.Clone(mix), opRelease), func(op *contract.Op) bool { return op == opClose })
	return contract.Repeat(1+d.Count(100), append(round, d.race(mix), opReleaseAll.With())...)
}

func (d drawer) race(mix []*contract.Op) contract.Step {
	racers := slices.DeleteFunc(slices.Clone(mix), func(op *contract.Op) bool { return !op.Races })
	parts := make([]contract.Step, contract.OneOf(d.Gen, 2, 2, 2, 3, 4))
	for i := range parts {
		parts[i] = d.step(contract.OneOf(d.Gen, racers...))
	}
	return contract.Together(parts...)
}

func (d drawer) offered(ops ...*contract.Op) []*contract.Op {
	return slices.DeleteFunc(ops, func(op *contract.Op) bool { return !d.Offers(op) })
}

func (d drawer) step(op *contract.Op) contract.Step {
	var args contract.Args
	for _, f := range op.Fields {
		if a := d.arg(f); a.Raw != f.Plain {
			args = append(args, a)
		}
	}
	return op.With(args...)
}

func (d drawer) arg(f *contract.Field) contract.Arg {
	switch {
	case f == weight.Field && d.Weighted:
		return weight.Is(contract.OneOf(d.Gen, 1, 1, d.config.Size, 1+d.IntN(d.config.Size)))
	case f == key.Field:
		return f.Clamp(int64(d.IntN(d.keys)))
	case f == ctx.Field && d.Chance(0.08):
		return ctx.Is("cancelled")
	case f == timeout.Field && d.Chance(0.12), f == length.Field:
		return f.Clamp(int64(d.duration()))
	case f == which.Field:
		return which.Is(contract.OneOf(d.Gen, 0, 0, 0, 1, 1, 2, 3))
	case f == newSize.Field:
		return newSize.Is(contract.OneOf(d.Gen, 1, d.config.Size-1, d.config.Size, d.config.Size+1, d.config.Size+2))
	case f == hook.Field, f == outcome.Field, f == how.Field, f == heed.Field, f == first.Field:
		return d.Arg(f)
	}
	return contract.Arg{Field: f, Raw: f.Plain}
}

// duration comes from a few values, so that timers often fall due together.
func (d drawer) duration() time.Duration {
	if t := d.config.IdleTimeout; t > 0 && d.Chance(0.7) {
		return contract.OneOf(d.Gen, t/2, d.Near(t), d.Near(t), 2*t, 2*t+d.IdleSlack+time.Second)
	}
	return contract.OneOf(d.Gen, time.Second, time.Second, time.Millisecond, 2*time.Second, time.Minute)
}
