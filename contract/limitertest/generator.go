package limitertest

import (
	"math"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

func (t *Target) drawConfig(g *contract.Gen) contract.Args {
	size := 1
	if g.Chance(0.45) {
		size = contract.OneOf(g, 2, 2, 2, 3, 3, 4, 5, 10, 100, int(g.Magnitude(2, 1000)))
	}
	return contract.Args{rate.Is(t.drawRate(g)), burst.Is(size)}
}

func (t *Target) drawRate(g *contract.Gen) float64 {
	switch p := g.Float64(); {
	case t.Extremes && g.Chance(0.25):
		return contract.OneOf(g, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -1, -1e-9, 2e9, 1e10, 1e18, overflowRate, 2*overflowRate)
	case p < 0.55:
		return 1e9 / float64(g.Interval())
	case p < 0.72:
		return float64(contract.OneOf(g, 1, 2, 5, 10, 20, 50, 100, 1000, g.Magnitude(1, 10_000)))
	case p < 0.87: // as arithmetic leaves them: so many a minute, one in 1.3 seconds, or anything
		return contract.OneOf(g, float64(g.Magnitude(1, 1000))/60, 10/float64(1+g.IntN(100)), math.Pow(10, 6*g.Float64()-3))
	case p < 0.92:
		return 0
	case p < 0.96:
		return contract.OneOf(g, 1e-4, 1e-6, 1e-9, 1e-12, 1e-18, 1e-300, math.SmallestNonzeroFloat64)
	}
	return contract.OneOf(g, 1e6, 1e8, 1e9, float64(g.Magnitude(10_000, 1e9)))
}

// A drawer draws steps for one configuration.
type drawer struct {
	*contract.Gen
	*Target
	config Config
	// askers are the ways of asking for a token that the target offers, fastest first.
	askers []*contract.Op
}

func (t *Target) drawSteps(g *contract.Gen) []contract.Step {
	d := drawer{Gen: g, Target: t, config: configOf(g.Config)}
	d.askers = slices.DeleteFunc([]*contract.Op{opAllowN, opAllow, opWait}, func(op *contract.Op) bool { return !g.Offers(op) })
	if len(d.askers) == 0 {
		return nil
	}
	// The long scenarios are few, yet take about half of the work.
	longest := int64(250_000)
	if d.askers[0] != opAllowN {
		longest = 20_000 // each period costs a timer
	}
	switch p := g.Float64(); {
	case g.Pinned && g.Index < 2:
		return d.steady(d.askers[0], g.Index == 0, d.month(4*longest))
	case p < 0.01 && g.Index > 200:
		return d.steady(d.askers[0], g.Chance(0.8), g.Magnitude(longest/200, longest))
	case p < 0.02 || g.Index%1000 < 8 && g.Index%2 == 1:
		return d.steady(contract.OneOf(g, d.askers...), g.Chance(0.5), g.Magnitude(steadyRounds+20, 400))
	case p < 0.2:
		return d.flood()
	}
	return d.mixed()
}

// timeFor returns how long n tokens take to earn, within reason.
func (d drawer) timeFor(n float64) time.Duration {
	if ns := n * 1e9 / d.config.Rate; ns >= 0 && ns < float64(contract.Horizon/100) {
		return time.Duration(math.Round(ns))
	}
	return time.Hour
}

// month returns enough periods for over a month, and for slow drift at any rate,
// but no more than most.
func (d drawer) month(most int64) int64 {
	return min(max(int64(32*24*time.Hour/(d.timeFor(1)+1)), 200_000), max(most, 120_000))
}

// steady is the same demand, period after period, a little under the rate.
func (d drawer) steady(op *contract.Op, drain bool, periods int64) []contract.Step {
	ask, n := op.With(), 1
	if op == opAllowN && drain && d.Policy != Pacer {
		ask, n = op.With(tokens.Is(d.config.Burst)), d.config.Burst
	}
	gap := d.timeFor(float64(n) * (1 + 2*d.Tolerance) / (1 - d.Tolerance))
	if d.Policy == FixedWindow {
		gap = d.timeFor(float64(d.config.Burst) * (1 + 2*d.Tolerance) / (1 - d.Tolerance))
	}
	gap += 2*d.Slack + 2
	// Round it up, as a person would.
	unit := time.Nanosecond
	for unit < time.Second && unit*10 <= gap {
		unit *= 10
	}
	gap = gap.Truncate(unit) + unit*contract.OneOf[time.Duration](d.Gen, 1, 1, 2, 7)
	return []contract.Step{contract.Repeat(periods, ask, opSleep.With(length.Is(gap)))}
}

// flood is more demand than the rate allows, perhaps after a rest, with the clock
// standing still, barely ticking, or running.
func (d drawer) flood() []contract.Step {
	ask := contract.OneOf(d.Gen, d.askers...).With()
	body := []contract.Step{ask}
	switch d.IntN(4) {
	case 0:
		body = append(body, opSleep.With(length.Is(contract.OneOf(d.Gen, 1, time.Microsecond, d.timeFor(0.001)))))
	case 1:
		body = append(body, d.step(opSleep))
	case 2:
		body = append(body, opSleepUntil.With(edge.Is("nearly")), ask, opSleepUntil.With())
	}
	size := int64(min(d.config.Burst, 1000))
	steps := []contract.Step{contract.Repeat(contract.OneOf(d.Gen, size+3, 2*size+3, 1+d.Count(200)), body...)}
	if d.Chance(0.6) {
		rest := d.timeFor(float64(d.config.Burst) * contract.OneOf(d.Gen, 1, 2.5, 20))
		steps = slices.Insert(steps, 0, ask, opSleep.With(length.Is(d.Near(rest))))
	}
	return steps
}

// mixed is irregular traffic, from a mix of steps that varies by scenario.
func (d drawer) mixed() []contract.Step {
	mix := append(d.Swarm(allOps...), contract.OneOf(d.Gen, d.askers...))
	most := int64(200)
	if d.askers[0] != opAllowN || slices.Contains(mix, opWait) || slices.Contains(mix, opStartWait) {
		most = 40
	}
	steps := make([]contract.Step, 2+d.Count(most))
	for i := range steps {
		steps[i] = d.step(contract.OneOf(d.Gen, mix...))
	}
	if d.Chance(0.15) {
		from := d.IntN(len(steps))
		to := min(len(steps), from+1+d.IntN(5))
		steps = slices.Replace(steps, from, to, contract.Repeat(1+d.Count(most), slices.Clone(steps[from:to])...))
	}
	return steps
}

func (d drawer) step(op *contract.Op) contract.Step {
	switch op {
	case opAllowN:
		if n := d.tokens(); n > 1 {
			return op.With(tokens.Is(n))
		}
	case opStale:
		return op.With(ago.Is(d.duration()), tokens.Is(d.tokens()))
	case opSleep:
		return op.With(length.Is(d.duration()))
	case opSleepUntil:
		return op.With(d.Arg(edge.Field), tokens.Is(d.tokens()))
	case opStartWait:
		if d.Chance(0.1) {
			return op.With(ctx.Is("cancelled"))
		} else if d.Chance(0.4) {
			return op.With(timeout.Is(d.duration()))
		}
	case opCancel:
		return op.With(d.Arg(which.Field))
	case opSetRate:
		r := d.config.Rate
		if !d.Pinned && d.Chance(0.5) {
			r = contract.OneOf(d.Gen, 0, d.drawRate(d.Gen), d.drawRate(d.Gen))
		} else {
			r *= contract.OneOf(d.Gen, 1, 2, 0.5, 10, 0.1)
		}
		return op.With(rate.Is(d.fitRate(r, d.config.Burst)))
	}
	return op.With()
}

func (d drawer) tokens() int {
	switch size := d.config.Burst; d.IntN(8) {
	case 0:
		return size
	case 1:
		return size + 1
	case 2:
		return 1 + d.IntN(size)
	}
	return 1
}

// duration aims at the moments when a token, or the last of them, comes back.
func (d drawer) duration() time.Duration {
	switch d.IntN(10) {
	case 0, 1, 2:
		return d.Near(d.timeFor(1))
	case 3:
		return d.Near(d.timeFor(float64(d.config.Burst)))
	case 4, 5:
		return d.timeFor(contract.OneOf(d.Gen, 0.1, 0.5, 0.9, 1.5, 2, 3))
	case 6:
		return d.timeFor(2 * d.Float64())
	case 7:
		return contract.OneOf(d.Gen, 1, time.Microsecond, time.Millisecond, time.Second)
	case 8:
		return d.timeFor(float64(d.config.Burst) * contract.OneOf(d.Gen, 2.0, 10, 1000))
	}
	return d.Interval()
}
