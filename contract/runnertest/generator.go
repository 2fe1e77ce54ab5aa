package runnertest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

const (
	// A pinned configuration is soaked for this long, within these many periods.
	soakTime   = 31 * day
	minPeriods = 10_000
	maxPeriods = 300_000
	// idleIndex is the scenario that leaves a pinned configuration idle: early,
	// but after a few that show a plain bug at less cost.
	idleIndex = 8
	// One scenario in boundsEvery goes to the bounds, starting with the second.
	boundsEvery = 64
)

func (t *Target) drawConfig(g *contract.Gen) contract.Args {
	c := Config{Min: g.Interval(), Burst: 1}
	c.Max = c.Min * contract.OneOf[time.Duration](g, 2, 3, 4, 10, 10, 30)
	switch g.IntN(16) {
	case 0:
		c.Min = 0
	case 1:
		c.Max = c.Min
	case 2, 3, 4:
		c.Max = c.Min + g.Interval()
	}
	if t.Gap == StartToStart && g.Chance(0.4) {
		c.Burst = contract.OneOf(g, 2, 2, 2, 3, 5, 10)
		if g.Index > boundsEvery && g.Index%boundsEvery == 1 {
			c.Burst = int(g.Magnitude(2, maxBurst))
		}
	}
	if t.RetriesOnError {
		c.Retry = min(c.Max, contract.OneOf(g, c.Min/2, c.Min, 2*c.Min, c.Max/2, g.Interval()))
	}
	return t.fit(c.args())
}

// A generator draws the steps of one scenario.
type generator struct {
	*contract.Gen
	Config
	mix []*contract.Op
	// hasPeriod says that runs come with nothing asked for.
	hasPeriod bool
}

func (t *Target) drawSteps(gen *contract.Gen) []contract.Step {
	g := generator{Gen: gen, Config: configOf(gen.Config), hasPeriod: t.hasPeriod()}
	g.mix = append(g.Swarm(opTrigger, opTrigger, opSleep, opRetryAfter, opSlow, opFail, opTriggerInside, opRetryInside, opPanic), opSleep)
	switch {
	case g.Index == 0:
		return g.tour()
	case g.Index%boundsEvery == 1 && t.Gap == Debounced:
		return g.debouncerTour()
	case g.Index%boundsEvery == 1:
		return g.toTheBounds()
	case g.Pinned && g.Index == idleIndex:
		return []contract.Step{contract.Repeat(g.soakPeriods(), sleep(g.Max))}
	case g.Pinned && g.Index%512 == 511:
		return g.steady(g.soakPeriods())
	case g.Index%64 == 63:
		return g.steady(g.Count(5000))
	}
	return g.mixed()
}

func sleep(d time.Duration) contract.Step { return opSleep.With(length.Is(d)) }

// tour takes every kind of step once, so that even the shortest search puts
// each invariant to the test.
func (g generator) tour() []contract.Step {
	steps := []contract.Step{
		opSlow.With(length.Is(g.Max / 2)), opTrigger.With(), opTrigger.With(), opTrigger.With(), sleep(2 * g.Max),
		opRetryAfter.With(after.Is(0)), sleep(g.Max),
		opFail.With(), sleep(2 * g.Max),
	}
	if g.Offers(opPanic) {
		steps = append(steps, opPanic.With(), opTrigger.With(), sleep(2*g.Max), opTrigger.With(), sleep(2*g.Max))
	}
	return slices.DeleteFunc(steps, func(s contract.Step) bool { return !g.Offers(s.Op) })
}

// debouncerTour leaves a debouncer alone, and keeps it waiting for twice Max. Then it has
// a run outlast the wait for the next.
func (g generator) debouncerTour() []contract.Step {
	most, pause := int64(2000), g.Min-g.Min/4
	if g.Pinned {
		most = maxPeriods
	}
	n := min(2*int64(g.Max/max(pause, 1))+2, most)
	return []contract.Step{
		sleep(2 * g.Max), contract.Repeat(n, opTrigger.With(), sleep(pause)), sleep(2 * g.Max),
		opSlow.With(length.Is(2 * g.Max)), opTrigger.With(), sleep(g.rest()), opTrigger.With(), sleep(3 * g.Max),
	}
}

// toTheBounds asks for more than the burst, at the start and again when the bucket
// has had time to overflow. Then it has a run outlast a period.
func (g generator) toTheBounds() []contract.Step {
	periods := int64(2)
	if g.Max > g.Min { // each period saves up what its own run does not take
		periods += min(int64(g.Min)*int64(g.Burst+1)/int64(g.Max-g.Min), 4*maxBurst)
	}
	steps := []contract.Step{
		g.useUpBurst(), contract.Repeat(periods, sleep(g.Max)), g.useUpBurst(), sleep(2 * g.Max),
		opSlow.With(length.Is(2 * g.Max)),
	}
	if !g.hasPeriod {
		steps = append(steps, g.useUpBurst())
	}
	return append(steps, contract.Repeat(4, sleep(g.Max)))
}

// useUpBurst calls for two runs more than the burst, in the quickest way on offer.
func (g generator) useUpBurst() contract.Step {
	n := int64(g.Burst) + 2
	switch {
	case g.Offers(opTrigger):
		return contract.Repeat(n, opTrigger.With())
	case g.Offers(opRetryAfter):
		return contract.Repeat(n, opRetryAfter.With(after.Is(0)))
	case 0 < g.Retry && g.Retry < g.Min: // tokens are earned between the retries
		n = min(n*int64(g.Min/(g.Min-g.Retry)+1), maxPeriods)
		return contract.Repeat(n+min(int64(g.Max/g.Retry), maxPeriods), opFail.With(runs.Is(2)), sleep(g.Retry))
	}
	return sleep(g.Max)
}

func (g generator) soakPeriods() int64 {
	return min(max(int64(soakTime/g.Max), minPeriods), maxPeriods)
}

// steady repeats one short pattern for about n runs, which is how
// rounding errors add up. Some show only if the whole burst is spent every time.
func (g generator) steady(n int64) []contract.Step {
	var body []contract.Step
	if g.Offers(opTrigger) {
		body = slices.Repeat([]contract.Step{opTrigger.With()}, contract.OneOf(g.Gen, 0, 1, min(g.Burst, 10)))
	}
	if len(body) == 0 {
		return []contract.Step{contract.Repeat(n, sleep(g.Max))}
	}
	refill := min(g.Max, g.Min*time.Duration(len(body)))
	body = append(body, sleep(contract.OneOf(g.Gen, refill, (refill+g.Max)/2, g.Max)))
	return []contract.Step{contract.Repeat(max(1, n/int64(len(body))), body...)}
}

func (g generator) mixed() []contract.Step {
	steps := g.draw(g.mix, 2+g.Count(40))
	if g.Chance(0.2) {
		steps[g.IntN(len(steps))] = contract.Repeat(1+g.Count(50), g.draw(g.mix, g.Magnitude(1, 4))...)
	}
	racers := slices.DeleteFunc(slices.Clone(g.mix), func(op *contract.Op) bool { return !op.Races })
	if len(racers) > 0 && g.Chance(0.2) {
		steps[g.IntN(len(steps))] = contract.Together(g.draw(racers, g.Magnitude(2, 4))...)
	}
	// Otherwise the runner is stopped only after it has served everything.
	if stop := contract.OneOf(g.Gen, opStop, opTriggerAndStop); g.Offers(stop) && g.Chance(0.3) {
		steps = append(steps, stop.With())
	}
	return steps
}

func (g generator) draw(from []*contract.Op, n int64) []contract.Step {
	steps := make([]contract.Step, n)
	for i := range steps {
		switch op := contract.OneOf(g.Gen, from...); op {
		case opSleep, opSlow:
			steps[i] = op.With(length.Is(g.duration()))
		case opRetryAfter, opRetryInside:
			steps[i] = op.With(after.Is(g.duration()))
		case opFail:
			steps[i] = op.With(runs.Is(contract.OneOf(g.Gen, 1, 1, 2, 5)))
		default:
			steps[i] = op.With()
		}
	}
	return steps
}

// duration draws a time on or beside one of the runner's deadlines, or between them.
func (g generator) duration() time.Duration {
	if g.Chance(0.2) {
		return time.Duration(g.Int64N(int64(contract.OneOf(g.Gen, g.Min, g.Max)) + 1))
	}
	return g.Near(contract.OneOf(g.Gen,
		g.Min, g.Min, g.Min/2, g.Min/2, g.Min/10, 2*g.Min, g.Retry, g.Max-g.Min, g.Max/2, g.Max, g.Max, 3*g.Max))
}
