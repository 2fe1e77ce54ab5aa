package chaos

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

func (p *plan) drawSteps(g *contract.Gen) []contract.Step { return drawer{g, p}.mixture() }

type drawer struct {
	*contract.Gen
	*plan
}

func sleep(d time.Duration) contract.Step { return opSleep.With(length.Is(d)) }

func (d drawer) mixture() []contract.Step {
	kinds := slices.DeleteFunc(slices.Clone(allOps), func(op *contract.Op) bool {
		return !op.Fault && op != opUpdate || op == opCycle || !d.Offers(op) || slices.Contains(op.Fields, site.Field) && len(d.sites(op)) == 0
	})
	// A few kinds of fault at a time get to meet one another.
	d.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
	kinds = kinds[:min(len(kinds), 1+d.IntN(4))]
	names := []string{early}
	var steps []contract.Step
	if d.Chance(0.4) {
		names, steps = append(names, late, late), append(steps, opCreate.With())
	}
	if d.Chance(0.1) { // what one fault leaks, many exhaust
		body := []contract.Step{d.step(kinds[0], names), d.step(opWork, names), opSleep.With()}
		return append(steps, contract.Repeat(d.Magnitude(2, 24), body...))
	}
	for range 3 + d.Magnitude(0, 16) {
		switch p := d.Float64(); {
		case p < 0.35:
			steps = append(steps, d.step(contract.OneOf(d.Gen, kinds...), names))
		case p < 0.4:
			steps = append(steps, contract.Together(d.step(opStartWork, names), d.step(opStartWork, names)))
		default:
			steps = append(steps, d.step(contract.OneOf(d.Gen, opWork, opWork, opStartWork, opStartWork, opSleep, opSleep), names))
		}
	}
	return steps
}

func (d drawer) sites(op *contract.Op) []string {
	switch op {
	case opLagWatch, opStaleRestart, opMissDeletion:
		return d.seen(sawWatch)
	case opDeleteObject, opRecreate:
		return d.seen(sawInput)
	case opDeleteChild, opEditChild:
		return d.seen(sawChild)
	}
	return d.seen(op.Name)
}

func (d drawer) step(op *contract.Op, names []string) contract.Step {
	var args contract.Args
	for _, f := range op.Fields {
		var a contract.Arg
		switch f {
		case where.Field:
			a = where.Is(contract.OneOf(d.Gen, names...))
		case site.Field:
			a = site.Is(contract.OneOf(d.Gen, append(d.sites(op), "")...))
		case skip.Field, which.Field, limit.Field:
			a = f.Clamp(contract.OneOf[int64](d.Gen, 0, 0, 0, 1, 1, 2))
		case back.Field:
			a = back.Is(int(d.Magnitude(1, 6)))
		case many.Field:
			a = many.Is(contract.OneOf(d.Gen, 2, 2, 3, 6))
		case length.Field:
			a = length.Is(d.duration())
		default:
			a = d.Arg(f)
		}
		if a.Raw != f.Plain {
			args = append(args, a)
		}
	}
	return op.With(args...)
}

// duration aims inside a request, at a pod's start, and at the idle timeout.
func (d drawer) duration() time.Duration {
	if t := d.pods.IdleTimeout; t > 0 && d.Chance(0.15) {
		return d.Near(t) + contract.OneOf(d.Gen, 0, -100*time.Millisecond, 5*time.Second)
	}
	return contract.OneOf(d.Gen, time.Millisecond, 50*time.Millisecond, 100*time.Millisecond, 150*time.Millisecond,
		time.Second, 2*time.Second, 2*time.Second, startupTime, time.Minute)
}
