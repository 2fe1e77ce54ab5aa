package engine

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/shrink"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/report"
)

// Estimated CPU time that one violation gets.
const (
	shrinkWork = 1500 * time.Millisecond
	replayWork = 500 * time.Millisecond
	// A scenario that is slow by itself gets a try or two, as cutting it at the
	// failure does most of the good.
	slowScenario  = 100 * time.Millisecond
	cheapScenario = time.Millisecond
)

const (
	replays = 20
	// racyTries is how often a candidate is played before a pass is believed.
	racyTries = 10
	// encores is how often a cheap one must fail again before that is believed.
	encores = 2
)

// A suspect is a scenario that broke an invariant, on its way to the report.
type suspect struct {
	*search
	scenario contract.Scenario
	finding  play.Finding
	// stall, if set, is what counts as a failure.
	stall *sim.Stall
	clock sim.Clock
	// cost is the work of playing the scenario, and spent of all the tries so far.
	cost, spent time.Duration
	racy        bool
	traced      play.Outcome
}

// try plays a candidate, and returns its finding if it fails the same way.
func (c *suspect) try(candidate contract.Scenario, trace bool) *play.Finding {
	opts := play.Options{Clock: c.clock, Patience: c.patience, Until: c.finding.Invariant, Trace: trace}
	if c.finding.Invariant == c.plan.NoSpin.Name {
		opts.Patience = shortPatience
	}
	opts.Allowance = 4 * max(c.cost, maxAllowance)
	out := c.play(candidate, opts)
	if out.Stall != nil && !out.Stall.Spin && opts.Clock == sim.Fast {
		c.spent += freezeCost
		opts.Clock = sim.Careful
		out = c.play(candidate, opts)
	}
	c.spent += out.Work + stallCost(out.Stall, opts) + 100*time.Microsecond
	f := out.Finding(c.finding.Invariant)
	// Who else is caught running beside a spinner is a matter of chance.
	if c.stall != nil && out.Stall != nil && out.Stall.Spin == c.stall.Spin && (c.stall.Spin || out.Stall.Where == c.stall.Where) {
		f = new(c.finding)
		f.Step = out.Steps
	} else if f != nil && out.Spinning {
		c.spent += opts.Patience
	}
	if f != nil {
		c.cost = out.Work
	}
	if f != nil && trace {
		c.traced = *out
	}
	return f
}

// immovable reports whether playing the scenario again would do harm.
func (c *suspect) immovable() bool {
	return c.worker == nil && c.finding.Invariant == c.plan.NoSpin.Name
}

func (c *suspect) shrink() {
	spent := func() bool { return c.spent >= shrinkWork || c.cost > slowScenario && c.spent >= c.cost || c.halted() }
	if c.immovable() || c.hasty {
		return
	}
	c.racy = races(c.scenario.Steps)
	for range 3 {
		if !c.racy && c.cost < slowScenario/10 && c.stall == nil {
			c.racy = c.try(c.scenario, false) == nil
		}
	}
	// Where a race was lost once says little of where it will be lost next.
	position := func(f *play.Finding) int64 {
		if c.racy && c.stall == nil {
			return -1
		}
		return f.Step
	}
	rng := rand.New(rand.NewPCG(0, 0))
	rules := shrink.Rules{
		Pinned: len(c.plan.Pinned) > 0, Fit: c.plan.Fitted, Ops: c.plan.Ops,
		Draw: func() contract.Args { return c.plan.DrawnConfig(rng) },
	}
	fails := func(candidate contract.Scenario) *play.Finding {
		f := c.try(candidate, false)
		for n := 1; f == nil && c.racy && n < racyTries && !spent(); n++ {
			f = c.try(candidate, false)
		}
		return f
	}
	c.scenario = shrink.Scenario(c.scenario, c.finding.Step, rules, func(candidate contract.Scenario) shrink.Verdict {
		f := fails(candidate)
		// Of hundreds of candidates, one may fail by a fluke, as with random jitter.
		// A race that is seldom lost is kept all the same: steady can repeat it.
		for n := 0; f != nil && n < encores && c.cost < cheapScenario && c.stall == nil && !races(candidate.Steps); n++ {
			f = fails(candidate)
		}
		v := shrink.Verdict{Fails: f != nil, Spent: spent()}
		if f != nil {
			c.finding, v.Step = *f, position(f)
		}
		return v
	})
}

func races(steps []contract.Step) bool {
	return slices.ContainsFunc(steps, func(s contract.Step) bool { return s.IsTogether() || races(s.Steps) })
}

// measure replays the scenario within so much work, and keeps the timeline of a
// replay that failed.
func (c *suspect) measure(work time.Duration) (reproduced, played int) {
	c.spent = 0
	for ; played < replays && c.spent < work && (played == 0 || c.cost < slowScenario) && !c.immovable(); played++ {
		if f := c.try(c.scenario, reproduced == 0); f != nil {
			if reproduced++; reproduced == 1 {
				c.finding = *f
			}
		}
	}
	return reproduced, played
}

// steady replays the scenario, and repeats its race until it fails reliably.
func (c *suspect) steady() (reproduced, played int) {
	reproduced, played = c.measure(replayWork)
	trial := *c
	for range 4 {
		if reproduced*10 >= played*9 || !races(c.scenario.Steps) || trial.scenario.Length() > 20_000 {
			break
		}
		trial.scenario = shrink.Amplify(trial.scenario)
		if r, p := trial.measure(replayWork); r*played > reproduced*p {
			*c, reproduced, played = trial, r, p
		}
	}
	return reproduced, played
}

// convict records a new violation, and saves it.
func (s *search) convict(c *suspect, foundAfter time.Duration, began time.Time) {
	if s.found[c.finding.Invariant] != nil {
		return
	}
	f := c.record(c.steady())
	f.FoundAfter, f.ShrunkIn = foundAfter, time.Since(began)
	s.shrinking += f.ShrunkIn
	s.found[c.finding.Invariant] = f
	if _, waived := s.plan.Waive[c.finding.Invariant]; s.saving && !waived {
		s.save(c.finding.Invariant, f)
	}
	s.publish(true)
}

func (c *suspect) record(reproduced, played int) *found {
	f := &found{Violation: report.Violation{
		Scenario:   corpus.Encode(c.scenario),
		Config:     c.scenario.Config.String(),
		Message:    c.finding.Message,
		At:         c.finding.At,
		Timeline:   c.traced.Timeline,
		Gauges:     c.traced.Gauges,
		Stacks:     c.finding.Stacks,
		Reproduced: reproduced,
		Replays:    played,
	}}
	for _, step := range c.scenario.Steps {
		f.Steps = append(f.Steps, step.String())
	}
	return f
}
