package backofftest

import (
	"math"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// drawConfig leaves each option plain two times in three, so that code with none
// of them still takes three configurations in ten.
func (t *Target) drawConfig(g *contract.Gen) contract.Args {
	const optional = 1.0 / 3
	c := Config{Base: g.Interval(), Factor: 2}
	if g.Chance(0.15) {
		c.Base = contract.OneOf(g, 1, time.Microsecond, 1<<g.IntN(40), time.Duration(g.Magnitude(1, int64(year))))
	}
	if g.Chance(optional) {
		c.Factor = contract.OneOf(g, 1, 1.01, 1.1, 1.3, 1.5, 1.5, 1.6, 2.5, 3, 4, 5, 10)
	}
	c.Factor = t.withBuiltIns(c).Factor
	c.Max = drawMultiple(g, c)
	if t.Extremes && g.Chance(0.3) {
		c.Max = contract.OneOf(g, forever, forever, forever-1, forever/2, forever/2+1, 100*year)
		if g.Chance(0.1) {
			c.Base = c.Max / contract.OneOf[time.Duration](g, 1, 2, 3)
		}
	}
	if g.Chance(optional) {
		c.Jitter = contract.OneOf(g, 0.1, 0.2, 0.25, 0.5, 0.5, 1, float64(1+g.IntN(100))/100)
	}
	if g.Chance(optional) {
		c.Budget = contract.OneOf(g, g.Interval(), drawMultiple(g, c), g.Near(total(c, 1+g.IntN(12))))
	}
	return c.args()
}

// drawMultiple draws a round duration, or one on or beside a delay.
func drawMultiple(g *contract.Gen, c Config) time.Duration {
	switch g.IntN(4) {
	case 0:
		return g.Near(duration(float64(c.Base) * math.Pow(c.Factor, float64(g.IntN(20)))))
	case 1:
		return contract.OneOf(g, time.Hour, 24*time.Hour, 30*24*time.Hour, year)
	}
	return min(duration(float64(c.Base)*contract.OneOf[float64](g, 1, 3, 10, 30, 60, 100, 1000, 100_000)), year)
}

// total returns the sum of the first n delays, without jitter.
func total(c Config, n int) time.Duration {
	sum := 0.0
	for i := range n {
		sum += min(float64(c.Base)*math.Pow(c.Factor, float64(i)), float64(c.Max))
	}
	return duration(sum)
}

const (
	// One scenario in boundsEvery goes to the cap and the end of the budget, if
	// shortOutage attempts get there.
	boundsEvery, shortOutage = 16, 2000
	// farIndex is the scenario that takes a pinned configuration to its bounds however far
	// they are. It comes after the short scenarios, since it may take half of the search's work.
	farIndex = 100
)

// attemptsToBounds returns how many attempts must fail to go well past the cap and
// the end of the budget. It leaves out a bound that takes more than most.
func attemptsToBounds(c Config, most int64) int64 {
	const margin = 16 // for rounding, and for jitter to show
	growing := 0.0
	if !c.flat() {
		growing = math.Ceil(math.Log(float64(c.Max)/float64(c.Base)) / math.Log(c.Factor))
	}
	toBudget := math.Inf(1)
	if c.Budget > 0 {
		// Jitter may halve the delays, on average.
		first, left := float64(c.Base), float64(c.Budget)*(1+min(2*c.Jitter, 1))
		toBudget = left / first
		if !c.flat() {
			toBudget = math.Log1p(toBudget*(c.Factor-1)) / math.Log(c.Factor)
			if toBudget > growing {
				toBudget = growing + left/float64(c.Max)
			}
		}
	}
	for _, n := range []float64{toBudget, growing} {
		if n <= float64(most) {
			return min(int64(n*1.1)+margin, most)
		}
	}
	return margin
}

// toTheBounds draws an outage of n attempts that take no time.
func toTheBounds(g *contract.Gen, n int64) contract.Step {
	if g.Offers(opNext) && (!g.Offers(opRetry) || g.Chance(0.5)) {
		return contract.Repeat(n, opNext.With())
	}
	return opRetry.With(failures.Is(int(n)))
}

func (t *Target) drawSteps(g *contract.Gen) []contract.Step {
	switch c := configOf(g.Config); {
	case g.Pinned && g.Index == farIndex:
		return []contract.Step{toTheBounds(g, max(attemptsToBounds(c, maxFailures), int64(t.MaxAttempts))), drawRestart(g), toTheBounds(g, 2)}
	case g.Index%boundsEvery == 1:
		n := max(attemptsToBounds(c, shortOutage), int64(t.MaxAttempts))
		return []contract.Step{toTheBounds(g, n), drawRestart(g), toTheBounds(g, n)}
	case g.Index%boundsEvery == 2 && c.Jitter > 0 && 0 < t.MaxAttempts && t.MaxAttempts < spreadSamples:
		// One outage has too few delays to show how they are spread.
		return []contract.Step{contract.Repeat(spreadSamples, toTheBounds(g, int64(t.MaxAttempts)), drawRestart(g))}
	}
	switch g.IntN(4) {
	case 0: // one long outage
		most := int64(5000)
		if g.Pinned {
			most = 100_000
		}
		return []contract.Step{drawOutage(g, contract.OneOf(g, 70, 130, g.Count(most), g.Count(most), min(most, 70+g.Index*10)))}
	case 1: // many short ones, which shows the jitter below the cap
		return []contract.Step{contract.Repeat(1+g.Count(60), drawOutage(g, 1+g.Int64N(20)), drawRestart(g))}
	}
	var steps []contract.Step
	for range g.Count(6) {
		steps = append(steps, drawOutage(g, g.Count(80)))
		if g.Chance(0.7) {
			steps = append(steps, drawRestart(g))
		}
	}
	return append(steps, drawOutage(g, g.Count(8)))
}

// drawOutage draws a step in which n attempts fail.
func drawOutage(g *contract.Gen, n int64) contract.Step {
	var args contract.Args
	if c := configOf(g.Config); g.Chance(0.2) {
		args = append(args, work.Is(contract.OneOf(g, g.Interval(), g.Near(c.Base), g.Near(c.Budget), c.Budget/3)))
	}
	if g.Offers(opNext) && (!g.Offers(opRetry) || g.Chance(0.5)) {
		return contract.Repeat(n, opNext.With(args...))
	}
	if g.Chance(0.05) {
		n = 0
	}
	return opRetry.With(append(args, failures.Is(int(n)), g.Arg(cancel.Field))...)
}

func drawRestart(g *contract.Gen) contract.Step {
	if g.Offers(opReset) && g.Chance(0.9) {
		return opReset.With()
	}
	return opNew.With()
}
