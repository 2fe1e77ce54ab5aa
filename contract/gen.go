package contract

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// A Gen draws one scenario. Its helpers favour the values that people
// configure and the edges where code breaks, which uniform draws never touch.
type Gen struct {
	*rand.Rand
	// Index counts the scenarios drawn before this one, for this configuration
	// if it is pinned. Draw small scenarios first.
	Index int64
	// Config is the configuration that steps are being drawn for.
	Config Args
	// Pinned says that Config is the user's own, and deserves long horizons.
	Pinned bool
	// Lacking names the operations that the target does not offer.
	Lacking []string
	// Seen holds what [Run.Saw] was told in scenarios with no steps and in the sweep, sorted.
	Seen []string
	// SeenBy, for Spec.Sweep alone, returns what it was told in the sweep's scenario with
	// these steps. That is nothing until the scenario has been played.
	SeenBy func([]Step) []string
}

// Offers reports whether the target offers op.
func (g *Gen) Offers(op *Op) bool { return !slices.Contains(g.Lacking, op.Name) }

// Chance returns true with probability p.
func (g *Gen) Chance(p float64) bool { return g.Float64() < p }

// OneOf returns one of values, which must not be empty.
func OneOf[T any](g *Gen, values ...T) T { return values[g.IntN(len(values))] }

// Magnitude returns a number from lo to hi, both at least 0, with every order
// of magnitude equally likely.
func (g *Gen) Magnitude(lo, hi int64) int64 {
	from, to := math.Log(float64(lo)+1), math.Log(float64(hi)+2)
	v := math.Exp(from+g.Float64()*(to-from)) - 1
	if v >= float64(hi) {
		return hi
	}
	return max(int64(v), lo)
}

// Count returns a number from 1 to most, for the length of a list or a repeat.
// It keeps well below most in the first scenarios.
func (g *Gen) Count(most int64) int64 {
	return g.Magnitude(1, max(1, min(most, 4+g.Index*g.Index/16)))
}

// Near returns d, or a nanosecond or a few to either side, and never less than 0.
func (g *Gen) Near(d time.Duration) time.Duration {
	return max(0, min(d, Horizon)+OneOf[time.Duration](g, 0, 0, 0, -1, 1, -3, 3))
}

// Interval returns a positive duration of the kind that people configure:
// mostly whole seconds, sometimes round milliseconds or minutes.
func (g *Gen) Interval() time.Duration {
	switch g.IntN(8) {
	case 0, 1:
		return OneOf[time.Duration](g, 1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 300, 500) * time.Millisecond
	case 2:
		return OneOf[time.Duration](g, 1, 2, 3, 5, 10, 15, 30, 60) * time.Minute
	case 3, 4:
		return time.Duration(1+g.IntN(120)) * time.Second
	default:
		return time.Duration(g.Magnitude(1, 30)) * time.Second
	}
}

// Arg draws a value for f, the plain one half of the time. A duration is often
// on or beside one of the durations in g.Config.
func (g *Gen) Arg(f *Field) Arg {
	switch {
	case g.Chance(0.5), f.Kind == KindSite && len(g.Seen) == 0:
		return Arg{f, f.Plain}
	case f.Kind == KindSite:
		return Arg{f, siteIndex(OneOf(g, g.Seen...))}
	case f.Kind == KindChoice:
		return Arg{f, g.Int64N(f.Max + 1)}
	case g.Chance(0.05):
		return Arg{f, OneOf(g, f.Min, f.Max)}
	case f.Kind == KindInt:
		return f.Clamp(max(f.Min, 0) + g.Magnitude(0, 16))
	case f.Kind == KindRate:
		return f.Clamp(floatToRaw(1e9 / float64(g.Interval())))
	case f.Kind == KindFloat:
		return f.Clamp(floatToRaw(OneOf(g, 0, 0.1, 0.5, 1, 1.5, 2, 10, g.Float64())))
	}
	if len(g.Config) > 0 {
		if a := OneOf(g, g.Config...); a.Field.Kind == KindDuration {
			return f.Clamp(int64(g.Near(time.Duration(a.Raw) / OneOf[time.Duration](g, 1, 1, 1, 2))))
		}
	}
	return f.Clamp(int64(g.Interval()))
}

// Args draws a value for each of fields.
func (g *Gen) Args(fields ...*Field) Args {
	args := make(Args, len(fields))
	for i, f := range fields {
		args[i] = g.Arg(f)
	}
	return args
}

// Swarm returns a mix to draw one scenario's steps from with [OneOf]: the
// offered ops, some left out and some several times over. A scenario that never
// releases, or hardly sleeps, reaches states that an even mix does not. The mix
// is empty only if no op is offered.
func (g *Gen) Swarm(ops ...*Op) []*Op {
	mix := make([]*Op, 0, 2*len(ops))
	for len(mix) == 0 && slices.ContainsFunc(ops, g.Offers) {
		for _, op := range ops {
			if g.Offers(op) {
				for range OneOf(g, 0, 1, 1, 2, 4) {
					mix = append(mix, op)
				}
			}
		}
	}
	return mix
}

// Steps draws a list of steps from a [Gen.Swarm] of ops, with a repeat or a
// race now and then.
func (g *Gen) Steps(ops ...*Op) []Step {
	mix := g.Swarm(ops...)
	if len(mix) == 0 {
		return nil
	}
	draw := func(from []*Op, n int64) []Step {
		steps := make([]Step, n)
		for i := range steps {
			op := OneOf(g, from...)
			steps[i] = op.With(g.Args(op.Fields...)...)
		}
		return steps
	}
	steps := draw(mix, 2+g.Count(60))
	if g.Chance(0.25) {
		steps[g.IntN(len(steps))] = Repeat(1+g.Count(500), draw(mix, g.Magnitude(1, 4))...)
	}
	racers := slices.DeleteFunc(slices.Clone(mix), func(op *Op) bool { return !op.Races })
	if len(racers) > 0 && g.Chance(0.25) {
		steps[g.IntN(len(steps))] = Together(draw(racers, g.Magnitude(2, 4))...)
	}
	return steps
}
