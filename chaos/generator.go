package chaos

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

func (p *plan) drawSteps(g *contract.Gen) []contract.Step { return generator{g, p}.mixture() }

type generator struct {
	*contract.Gen
	*plan
}

func sleep(d time.Duration) contract.Step { return opSleep.With(length.Is(d)) }

func (g generator) mixture() []contract.Step {
	kinds := slices.DeleteFunc(slices.Clone(allOps), func(op *contract.Op) bool {
		return !op.Fault && op != opUpdate || op == opCycle || !g.Offers(op) || slices.Contains(op.Fields, site.Field) && len(g.sites(op)) == 0
	})
	// A few kinds of fault at a time get to meet one another.
	g.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
	kinds = kinds[:min(len(kinds), 1+g.IntN(4))]
	names := []string{early}
	var steps []contract.Step
	if g.Chance(0.4) {
		names, steps = append(names, late, late), append(steps, opCreate.With())
	}
	if g.Chance(0.1) { // what one fault leaks, many exhaust
		body := []contract.Step{g.step(kinds[0], names), g.step(opWork, names), opSleep.With()}
		return append(steps, contract.Repeat(g.Magnitude(2, 24), body...))
	}
	for range 3 + g.Magnitude(0, 16) {
		switch p := g.Float64(); {
		case p < 0.35:
			steps = append(steps, g.step(contract.OneOf(g.Gen, kinds...), names))
		case p < 0.4:
			steps = append(steps, contract.Together(g.step(opStartWork, names), g.step(opStartWork, names)))
		default:
			steps = append(steps, g.step(contract.OneOf(g.Gen, opWork, opWork, opStartWork, opStartWork, opSleep, opSleep), names))
		}
	}
	return steps
}

func (g generator) sites(op *contract.Op) []string {
	switch op {
	case opLagWatch, opStaleRestart, opMissDeletion:
		return g.seen(sawWatch)
	case opDeleteObject, opRecreate:
		return g.seen(sawInput)
	case opDeleteChild, opEditChild:
		return g.seen(sawChild)
	}
	return g.seen(op.Name)
}

func (g generator) step(op *contract.Op, names []string) contract.Step {
	var args contract.Args
	for _, f := range op.Fields {
		var a contract.Arg
		switch f {
		case where.Field:
			a = where.Is(contract.OneOf(g.Gen, names...))
		case site.Field:
			a = site.Is(contract.OneOf(g.Gen, append(g.sites(op), "")...))
		case skip.Field, which.Field, limit.Field:
			a = f.Clamp(contract.OneOf[int64](g.Gen, 0, 0, 0, 1, 1, 2))
		case back.Field:
			a = back.Is(int(g.Magnitude(1, 6)))
		case many.Field:
			a = many.Is(contract.OneOf(g.Gen, 2, 2, 3, 6))
		case length.Field:
			a = length.Is(g.duration())
		default:
			a = g.Arg(f)
		}
		if a.Raw != f.Plain {
			args = append(args, a)
		}
	}
	return op.With(args...)
}

// duration aims inside a request, at a pod's start, and at the idle timeout.
func (g generator) duration() time.Duration {
	if t := g.pods.IdleTimeout; t > 0 && g.Chance(0.15) {
		return g.Near(t) + contract.OneOf(g.Gen, 0, -100*time.Millisecond, 5*time.Second)
	}
	return contract.OneOf(g.Gen, time.Millisecond, 50*time.Millisecond, 100*time.Millisecond, 150*time.Millisecond,
		time.Second, 2*time.Second, 2*time.Second, startupTime, time.Minute)
}
