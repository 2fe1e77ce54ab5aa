package chaos

import (
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/contract"
)

func (p *plan) drawSteps(g *contract.Gen) []contract.Step {
	d := drawer{g, p}
	sweep := d.sweep()
	// Mixtures begin before a long sweep has ended, so that a small budget has some.
	if i := g.Index - g.Index/4; g.Index%4 != 3 && i < int64(len(sweep)) {
		return sweep[i]
	}
	return d.mixture()
}

type drawer struct {
	*contract.Gen
	*plan
}

func sleep(d time.Duration) contract.Step { return opSleep.With(length.Is(d)) }

// sweep returns each fault once, at each site that has been seen.
func (d drawer) sweep() [][]contract.Step {
	work, start, rest, settle := opWork.With(), opStartWork.With(), opSleep.With(), sleep(startupTime)
	create, workLate, startLate := opCreate.With(), opWork.With(where.Is(late)), opStartWork.With(where.Is(late))
	sweep := [][]contract.Step{
		{create, workLate, rest, workLate},
		{create, settle, startLate, startLate, opDelete.With()},
		{work, opCreate.With(fresh.Is(early))},
		{contract.Together(start, start, start), rest, contract.Repeat(int64(min(d.pods.Max, 12)+2), start)},
		{opStorm.With(many.Is(4))},
		{opCycle.With()},
		{start, sleep(50 * time.Millisecond), opLeave.With(), work},
	}
	sweep = append(sweep, d.crowds()...)
	for _, op := range []*contract.Op{opUpdate, opKillPod, opDropWatches, opRestart} {
		if d.Offers(op) {
			sweep = append(sweep, []contract.Step{work, rest, op.With(), settle, work})
		}
	}
	for _, op := range []*contract.Op{opSlowPod, opStuckPod, opQuota, opLagWatches} {
		if d.Offers(op) {
			sweep = append(sweep, []contract.Step{op.With(), create, startLate, start, start, settle})
		}
	}
	// Panics go first. Each is tried on a cold call and on a warm one.
	var panics, others [][]contract.Step
	for _, seen := range d.Seen {
		op, at := splitSite(seen)
		trap := op.With(site.Is(at))
		switch {
		case strings.HasPrefix(at, "list ") || strings.HasPrefix(at, "watch "):
			others = append(others, []contract.Step{trap, create, opRestart.With(), settle, work})
		case op == opPanicInCall:
			panics = append(panics, []contract.Step{trap, work}, []contract.Step{op.With(site.Is(at), when.Is("after")), work})
		case strings.HasPrefix(op.Name, "panic"):
			panics = append(panics, []contract.Step{work, rest, trap, work, start, start})
		default:
			others = append(others, []contract.Step{trap, work, rest, work, sleep(d.pods.IdleTimeout + time.Minute)})
		}
	}
	return slices.Concat(sweep, panics, others)
}

// crowds returns scenarios with more work than the pods can take: all at once, and
// then piling up, for a service that adds its pods one by one.
func (d drawer) crowds() [][]contract.Step {
	n, start := int64(d.crowd()), opStartWork.With()
	if n == 0 || d.pods.Max == 0 && d.pods.PerPod == 0 {
		return nil
	}
	crowds := [][]contract.Step{{contract.Repeat(n, start), opSleep.With()}}
	if d.Offers(opSlowWork) {
		// The first unit must still be under way when the last has its pod.
		gap := min(2*time.Second, (d.Recovery / time.Duration(2*n)).Truncate(time.Millisecond))
		crowds = append(crowds, []contract.Step{
			opSlowWork.With(length.Is(min(d.Recovery, time.Hour))), contract.Repeat(n, start, sleep(gap)), sleep(startupTime),
		})
	}
	return crowds
}

func (d drawer) mixture() []contract.Step {
	kinds := slices.DeleteFunc(slices.Clone(allOps), func(op *contract.Op) bool {
		return !op.Fault && op != opUpdate || op == opCycle || !d.Offers(op) || slices.Contains(traps, op) && len(d.sites(op)) == 0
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

func (d drawer) sites(op *contract.Op) (sites []string) {
	for _, seen := range d.Seen {
		if kind, at := splitSite(seen); kind == op {
			sites = append(sites, at)
		}
	}
	return sites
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
