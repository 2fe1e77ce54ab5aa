package limitertest

import (
	"math"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A generator draws the steps of one scenario.
type generator struct {
	*contract.Gen
	*Target
	config Config
	// askers are the ways of asking for a token that the target offers, fastest first.
	askers []*contract.Op
	// args is the memory that the arguments of steps are cut from.
	args contract.Args
}

func (t *Target) drawSteps(gen *contract.Gen) []contract.Step {
	g := generator{Gen: gen, Target: t, config: t.taken(gen.Config)}
	g.askers = slices.DeleteFunc([]*contract.Op{opAllowN, opAllow, opWait}, func(op *contract.Op) bool { return !g.Offers(op) })
	if len(g.askers) == 0 {
		return nil
	}
	longest := affordable(g.askers[0], periodCost)
	if t.ReadsClock {
		longest = min(longest, affordable(opAllow, periodCost))
	}
	switch p := g.Float64(); {
	case g.Pinned && g.Index < 2, !g.Pinned && p > 0.98:
		return g.wholeBurst(g.Index%2 == 1)
	case g.Pinned && g.Index < 4:
		return g.steady(g.askers[0], g.Index == 2, longest)
	case p < 0.01 && g.Index > 200:
		return g.steady(g.askers[0], g.Chance(0.8), g.Magnitude(longest/2000, longest/10))
	case p < 0.02 || g.Index%1000 < 8 && g.Index%2 == 1:
		return g.steady(contract.OneOf(gen, g.askers...), g.Chance(0.5), g.Magnitude(steadyRounds+20, 400))
	case g.Offers(opAllowKey) && (g.Index == crowdsFrom || g.Index == 2*crowdsFrom):
		return g.overflow()
	case t.Policy != TokenBucket && t.Policy != Pacer && g.Chance(0.01):
		return g.slightlyTooFast()
	case t.Policy == SteppedBucket && g.config.Burst > 2 && g.Chance(0.3):
		return g.againstRefills()
	case g.Offers(opAllowKey) && g.Chance(0.5):
		return g.keyed()
	case p < 0.2:
		return g.flood()
	case p < 0.27 || g.Index < 40 && g.Index%4 == 2:
		return g.contention()
	}
	return g.mixed()
}

// timeFor returns how long n tokens take to earn, within reason.
func (g *generator) timeFor(n float64) time.Duration {
	if ns := n * 1e9 / g.config.Rate; ns >= 0 && ns < float64(contract.Horizon/100) {
		return time.Duration(math.Round(ns))
	}
	return time.Hour
}

// The estimated CPU time of asking for a token in each way, and of that with a sleep.
var (
	askCost    = map[*contract.Op]time.Duration{opAllowN: 100, opAllow: 250, opWait: 2200}
	periodCost = map[*contract.Op]time.Duration{opAllowN: 200, opAllow: 1050, opWait: 3500}
)

// affordable is the rule for every long scenario: it is as long as a quarter of a default
// search pays for. A pinned configuration gets two of steady traffic, and others a tenth.
func affordable(op *contract.Op, cost map[*contract.Op]time.Duration) int64 {
	return int64(longScenario / cost[op])
}

const longScenario = 500 * time.Millisecond

// drain takes n tokens at once. It is nil if that would take too long.
func (g *generator) drain(n int) []contract.Step {
	switch op := g.askers[0]; {
	case n < 1 || int64(n) > affordable(op, askCost) && op != opAllowN:
		return nil
	case op == opAllowN:
		return []contract.Step{opAllowN.With(tokens.Is(n))}
	default:
		return []contract.Step{contract.Repeat(int64(n), op.With())}
	}
}

// wholeBurst takes the whole burst, when new or after a rest, and then tries each way to get more.
func (g *generator) wholeBurst(rested bool) (steps []contract.Step) {
	ask := g.askers[0].With()
	if rested {
		steps = append(steps, ask, opSleep.With(length.Is(g.timeFor(2.5*float64(g.config.Burst+2)))))
	}
	steps = append(steps, g.drain(g.config.Burst)...)
	steps = append(steps, ask, ask, opStartWait.With(), opCancel.With(), opWait.With(), ask, opSleepUntil.With(), ask)
	if g.Offers(opHuge) {
		steps = append(steps, g.step(opHuge))
	}
	return steps
}

// steady is the same demand, period after period, a little under the rate.
func (g *generator) steady(op *contract.Op, drain bool, periods int64) []contract.Step {
	ask, n := op.With(), 1
	if op == opAllowN && drain && g.Policy != Pacer {
		ask, n = op.With(tokens.Is(g.config.Burst)), g.config.Burst
	}
	gap := g.timeFor(g.period(n)*(1+2*g.Tolerance)/(1-g.Tolerance)) + 2*g.Slack + 2
	// Round it up, as a person would.
	unit := time.Nanosecond
	for unit < time.Second && unit*10 <= gap {
		unit *= 10
	}
	gap = gap.Truncate(unit) + unit*contract.OneOf[time.Duration](g.Gen, 1, 1, 2, 7)
	periods = min(periods, max(steadyRounds+20, g.affordableSleeps(gap)))
	return []contract.Step{contract.Repeat(periods, ask, opSleep.With(length.Is(gap)))}
}

// timerCost is the estimated CPU time of a tick that wakes one of the limiter's goroutines.
const timerCost = 2 * time.Microsecond

// affordableSleeps returns how many sleeps of this length a long scenario can afford, given that
// a stepped bucket may wake on each tick, and a table of keys each minute to be swept.
func (g *generator) affordableSleeps(sleep time.Duration) int64 {
	var timers float64
	if g.Policy == SteppedBucket {
		timers += sleep.Seconds() * g.config.Rate
	}
	if g.Offers(opAllowKey) {
		timers += sleep.Minutes()
	}
	budget := longScenario
	if !g.Pinned {
		budget /= 10
	}
	return int64(min(float64(budget/timerCost)/timers, math.MaxInt32))
}

// slightlyTooFast is the whole burst, period after period, a little over the rate. Ticks and windows
// may run ahead by a token or a burst, so it takes many periods to show that they are short.
func (g *generator) slightlyTooFast() []contract.Step {
	body, size := g.drain(g.config.Burst), int64(g.config.Burst)
	most := int64(10_000)
	if g.askers[0] != opAllowN {
		most /= size
	}
	most = min(most, g.affordableSleeps(g.timeFor(float64(size))))
	if body == nil || most < 4 {
		return g.flood()
	}
	periods := g.Magnitude(4, most)
	gap := g.timeFor(float64(size) * (1 - 2/float64(periods)))
	return []contract.Step{contract.Repeat(periods+1, append(body, opSleep.With(length.Is(gap)))...)}
}

// period returns how far apart requests for n tokens are always owed, in intervals.
func (g *generator) period(n int) float64 {
	size := float64(g.config.Burst)
	switch {
	case g.Policy == FixedWindow:
		return size
	case g.Policy != SlidingWindow:
		return float64(n)
	case n == 1 && size > 3:
		// A weighted count of even traffic is too high by a request at each end, and
		// the tally adds a slice.
		return size / (size - 3) * (1 + 2.0/slicesPerWindow)
	}
	return 2 * size
}

// flood is more demand than the rate allows, perhaps after a rest, with the clock
// standing still, barely ticking, or running.
func (g *generator) flood() []contract.Step {
	ask := contract.OneOf(g.Gen, g.askers...).With()
	body := []contract.Step{ask}
	switch g.IntN(4) {
	case 0:
		body = append(body, opSleep.With(length.Is(contract.OneOf(g.Gen, 1, time.Microsecond, g.timeFor(0.001)))))
	case 1:
		body = append(body, g.step(opSleep))
	case 2:
		body = append(body, opSleepUntil.With(edge.Is("nearly")), ask, opSleepUntil.With())
	}
	size := int64(min(g.config.Burst, 1000))
	steps := []contract.Step{contract.Repeat(contract.OneOf(g.Gen, size+3, 2*size+3, 1+g.Count(200)), body...)}
	if g.Chance(0.6) {
		rest := g.timeFor(float64(g.config.Burst) * contract.OneOf(g.Gen, 1, 2.5, 20))
		steps = slices.Insert(steps, 0, ask, opSleep.With(length.Is(g.Near(rest))))
	}
	return steps
}

// contention is callers that race for the last tokens, or for the first that come back.
func (g *generator) contention() (steps []contract.Step) {
	ask := contract.OneOf(g.Gen, g.askers...)
	if take := g.config.Burst - contract.OneOf(g.Gen, 0, 1, 1, 1, 2); g.Chance(0.9) && (take <= 10_000 || g.askers[0] == opAllowN) {
		steps = g.drain(take)
	}
	if g.Chance(0.3) {
		steps = append(steps, g.step(contract.OneOf(g.Gen, opSleep, opSleepUntil)))
	}
	racers := make([]contract.Step, contract.OneOf(g.Gen, 2, 2, 3, 3, 4))
	for i := range racers {
		if g.Chance(0.2) {
			ask = contract.OneOf(g.Gen, g.askers...)
		}
		racers[i] = ask.With()
		if ask == opWait {
			racers[i] = opStartWait.With()
		}
	}
	if g.Offers(opTick) && g.Chance(0.4) {
		// A tick may bring a token early, so it takes several lost updates to show.
		race := contract.Together(append(racers[:1+g.IntN(2)], g.step(opTick))...)
		return append(steps, contract.Repeat(g.Magnitude(1, 8), race, ask.With()), ask.With())
	}
	// A lost update shows only in what is admitted next.
	return append(steps, contract.Together(racers...), ask.With(), ask.With())
}

// againstRefills has a caller race tick after tick, and then asks for more than can be left. The
// bucket is kept low but not empty, so that each lost update adds a token and has room to stay.
func (g *generator) againstRefills() []contract.Step {
	ask, size := g.askers[0].With(), g.config.Burst
	if ask.Op == opWait {
		ask = opStartWait.With()
	}
	race := contract.Together(ask, opTick.With(every.Is(g.timeFor(1))))
	return append(g.drain(size-1), contract.Repeat(g.Magnitude(4, 20), race), contract.Repeat(int64(min(size, 4)), ask))
}

// variety is how many steps of a scenario are drawn afresh. The rest are picked
// from among those, which costs a fifth as much.
const variety = 20

// mixed is irregular traffic, from a mix of steps that varies by scenario.
func (g *generator) mixed() []contract.Step {
	mix := append(g.Swarm(allOps...), contract.OneOf(g.Gen, g.askers...))
	most := int64(200)
	if g.askers[0] != opAllowN || slices.Contains(mix, opWait) || slices.Contains(mix, opStartWait) {
		most = 40
	}
	steps := make([]contract.Step, 2+g.Count(most))
	g.args = make(contract.Args, 0, 2+min(len(steps), variety)) // few steps have more than one
	for i := range steps {
		if i < variety {
			steps[i] = g.step(contract.OneOf(g.Gen, mix...))
		} else {
			steps[i] = steps[g.IntN(variety)]
		}
	}
	if g.Chance(0.15) {
		from := g.IntN(len(steps))
		to := min(len(steps), from+1+g.IntN(5))
		steps = slices.Replace(steps, from, to, contract.Repeat(1+g.Count(most), slices.Clone(steps[from:to])...))
	}
	return steps
}

// with is op.With, for one allocation a scenario rather than one a step.
func (g *generator) with(op *contract.Op, args ...contract.Arg) contract.Step {
	from := len(g.args)
	g.args = append(g.args, args...)
	return op.With(slices.Clip(g.args[from:])...)
}

func (g *generator) step(op *contract.Op) contract.Step {
	switch op {
	case opAllowN:
		if n := g.tokens(); n > 1 {
			return g.with(op, tokens.Is(n))
		}
	case opStale:
		return g.with(op, ago.Is(g.duration()), tokens.Is(g.tokens()))
	case opSleep:
		return g.with(op, length.Is(g.duration()))
	case opSleepUntil:
		return g.with(op, g.Arg(edge.Field), tokens.Is(g.tokens()))
	case opStartWait:
		if g.Chance(0.1) {
			return g.with(op, ctx.Is("cancelled"))
		} else if g.Chance(0.4) {
			return g.with(op, timeout.Is(g.duration()))
		}
	case opAllowKey:
		return g.with(op, key.Is(int(g.Magnitude(1, maxClients))))
	case opCrowd:
		return g.with(op, guests.Is(int(g.Magnitude(1, 8))))
	case opTick:
		return g.with(op, every.Is(g.tick()))
	case opCancel:
		return g.with(op, g.Arg(which.Field))
	case opHuge:
		return g.with(op, g.Arg(wraps.Field))
	case opSetRate:
		r := g.config.Rate
		if !g.Pinned && g.Chance(0.5) {
			r = contract.OneOf(g.Gen, 0, g.drawRate(g.Gen, g.config.Burst), g.drawRate(g.Gen, g.config.Burst))
		} else {
			r *= contract.OneOf(g.Gen, 1, 2, 0.5, 10, 0.1)
		}
		return g.with(op, rate.Is(g.takenRate(r, g.config.Burst)))
	}
	return op.With()
}

// tick returns a period that a limiter's timer may have.
func (g *generator) tick() time.Duration {
	if g.Offers(opAllowKey) && g.Chance(0.6) { // it may sweep
		return contract.OneOf(g.Gen, g.timeFor(float64(g.config.Burst)), time.Second, time.Minute, time.Minute, 5*time.Minute, time.Hour)
	}
	return g.timeFor(1)
}

func (g *generator) tokens() int {
	switch size := g.config.Burst; g.IntN(8) {
	case 0:
		return size
	case 1:
		return size + 1
	case 2:
		return 1 + g.IntN(size)
	}
	return 1
}

// duration aims at the moments when a token, or the last of them, comes back.
func (g *generator) duration() time.Duration {
	d := g.anyDuration()
	// Every tick and every sweep may have to be played.
	if g.Policy == SteppedBucket {
		d = min(d, g.timeFor(3*float64(g.config.Burst)+100))
	}
	if g.Offers(opAllowKey) {
		d = min(d, max(time.Hour, g.timeFor(3*float64(g.config.Burst))))
	}
	return d
}

func (g *generator) anyDuration() time.Duration {
	switch g.IntN(10) {
	case 0, 1, 2:
		return g.Near(g.timeFor(1))
	case 3:
		return g.Near(g.timeFor(float64(g.config.Burst)))
	case 4, 5:
		return g.timeFor(contract.OneOf(g.Gen, 0.1, 0.5, 0.9, 1.5, 2, 3))
	case 6:
		return g.timeFor(2 * g.Float64())
	case 7:
		return contract.OneOf(g.Gen, 1, time.Microsecond, time.Millisecond, time.Second)
	case 8:
		return g.timeFor(float64(g.config.Burst) * contract.OneOf(g.Gen, 2.0, 10, 1000))
	}
	return g.Interval()
}
