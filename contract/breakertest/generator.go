package breakertest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

func drawConfig(g *contract.Gen) contract.Args {
	return Config{
		Threshold: contract.OneOf(g, 1, 1, 2, 2, 3, 3, 5, 10),
		Cooldown:  g.Interval(),
		Successes: contract.OneOf(g, 1, 1, 2, 2, 3, 5),
		Trials:    contract.OneOf(g, 1, 1, 2, 2, 3, 5),
	}.args()
}

// A generator draws the steps of one scenario.
type generator struct {
	*contract.Gen
	config   Config
	slack    time.Duration
	ops      []*contract.Op
	outcomes []string
	racy     bool
}

// drawSteps leads the breaker round its states, with random steps between. Those alone
// would seldom get past a threshold.
func (t *Target) drawSteps(gen *contract.Gen) []contract.Step {
	g := t.generator(gen)
	if g.Index%64 == 0 {
		return g.tour()
	}
	steps := slices.Concat(g.slowCalls(), g.trip())
	for range g.Magnitude(0, 3) {
		steps = slices.Concat(steps, g.cool(), g.probe())
		if g.Chance(0.3) {
			steps = append(steps, g.trip()...)
		}
	}
	if g.Chance(0.2) {
		steps = append(steps, g.steps(g.Count(30))...)
	}
	if g.Chance(0.05) && g.config.Threshold <= 10 {
		steps = []contract.Step{contract.Repeat(1+g.Count(20), steps...)}
	}
	return steps
}

func (t *Target) generator(gen *contract.Gen) *generator {
	g := &generator{
		Gen:      gen,
		config:   t.config(gen.Config),
		slack:    t.Slack,
		ops:      append(gen.Swarm(allOps...), opCall),
		outcomes: contract.OneOf(gen, []string{succeeding, failing}, []string{succeeding, succeeding, succeeding, failing}, []string{succeeding, failing, failing}),
		racy:     gen.Chance(0.4),
	}
	if !t.NoPanics && g.Chance(0.3) {
		g.outcomes = append(g.outcomes, panicking)
	}
	return g
}

func calls(op *contract.Op, how string, n int) []contract.Step {
	step := op.With(outcome.Is(how))
	if n > 2 {
		return []contract.Step{contract.Repeat(int64(n), step)}
	}
	return slices.Repeat([]contract.Step{step}, max(n, 0))
}

func sleep(d time.Duration) []contract.Step { return []contract.Step{opSleep.With(length.Is(d))} }

// tour meets each bound once, since a search of a large breaker has time for few scenarios.
func (g *generator) tour() []contract.Step {
	c := g.config
	almost, past := sleep(c.Cooldown-g.slack-time.Nanosecond), sleep(c.Cooldown+g.slack+time.Nanosecond)
	probe := calls(opCall, succeeding, 1)
	return slices.Concat(
		calls(opCall, failing, c.Threshold), almost, probe, past,
		calls(opCall, succeeding, c.Successes-1), calls(opCall, failing, 1), almost, probe, past,
		calls(opBegin, succeeding, c.Trials+1))
}

// slowCalls begins calls that will end in some later state.
func (g *generator) slowCalls() (steps []contract.Step) {
	for range contract.OneOf(g.Gen, 0, 0, 1, 1, 2, 3) {
		steps = append(steps, g.of(opBegin))
	}
	return steps
}

// trip takes a closed breaker to its threshold, or to just short of it.
func (g *generator) trip() []contract.Step {
	short := contract.OneOf(g.Gen, 0, 0, 1, 1, 2)
	steps := append(calls(opCall, failing, g.config.Threshold-short), g.steps(g.Magnitude(0, 2))...)
	if last := calls(opCall, failing, short); short > 0 && g.racy {
		steps = append(steps, g.race(last...))
	} else {
		steps = append(steps, last...)
	}
	return append(steps, g.steps(g.Magnitude(0, 2))...)
}

// cool waits for about the cooldown, and may have calls race its end.
func (g *generator) cool() []contract.Step {
	if g.racy && g.Chance(0.3) {
		return []contract.Step{g.race(opSleep.With(length.Is(g.config.Cooldown)), g.of(opBegin))}
	}
	if g.Chance(0.3) {
		return append(sleep(g.config.Cooldown-g.slack-time.Nanosecond), g.of(opCall), opSleep.With(length.Is(2*g.slack+2)))
	}
	return sleep(g.config.Cooldown + g.slack + time.Nanosecond)
}

// probe takes a half-open breaker to around its last place for a trial, or its last success.
func (g *generator) probe() []contract.Step {
	short := contract.OneOf(g.Gen, 0, 1, 1, 2)
	steps := calls(opCall, succeeding, g.config.Successes-short)
	if g.Chance(0.5) {
		steps = calls(opBegin, contract.OneOf(g.Gen, g.outcomes...), g.config.Trials-short)
	}
	if g.racy && g.Chance(0.5) {
		steps = append(steps, g.race(g.of(opBegin)))
	}
	return append(steps, g.steps(g.Magnitude(1, 5))...)
}

func (g *generator) steps(n int64) []contract.Step {
	steps := make([]contract.Step, n)
	for i := range steps {
		steps[i] = g.of(contract.OneOf(g.Gen, g.ops...))
		if g.racy && g.Chance(0.25) {
			steps[i] = g.race(steps[i])
		}
	}
	return steps
}

// race returns parts together with as many others as make two to four.
func (g *generator) race(parts ...contract.Step) contract.Step {
	for n := contract.OneOf(g.Gen, 2, 2, 2, 3, 3, 4); len(parts) < n; {
		parts = append(parts, g.of(contract.OneOf(g.Gen, opCall, opBegin, opFinish)))
	}
	return contract.Together(parts...)
}

func (g *generator) of(op *contract.Op) contract.Step {
	switch cooldown := g.config.Cooldown; op {
	case opFinish:
		return op.With(which.Is(g.IntN(3)))
	case opSleep:
		return op.With(length.Is(g.Near(contract.OneOf(g.Gen, cooldown, cooldown, cooldown/2, cooldown/2, 3*cooldown, time.Minute))))
	}
	return op.With(outcome.Is(contract.OneOf(g.Gen, g.outcomes...)))
}
