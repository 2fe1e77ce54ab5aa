package search

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/shrink"
	"github.com/shakedown/shakedown/internal/worker"
)

// Estimated CPU time that one violation gets for its steps, and each time for its
// schedule. The steps of a race get more, as each candidate needs a search of its own.
const (
	shrinkWork, raceShrinkWork = 1500 * time.Millisecond, 4 * time.Second
	scheduleWork               = 750 * time.Millisecond
	// trialShrinkWork is what all the failures of the trial of a hint get.
	trialShrinkWork = time.Second
)

const (
	// candidateTries is how many schedules must pass before fewer steps are said to.
	candidateTries, candidateWork = 300, 40 * time.Millisecond
)

// shrink makes the scenario small. The schedule goes first, as it shows the lines that matter.
// Then come the steps, and then the schedule again.
func (c *failure) shrink() {
	if c.once {
		return
	}
	if c.cost > slowScenario {
		c.shrinkSteps()
	}
	if c.search.hintTrial != nil && c.search.replayed > trialShrinkWork {
		c.once = true
		return
	}
	c.dropSchedule()
	if c.cost > slowScenario {
		return
	}
	for round := 0; round < 3; round++ {
		c.shrinkSchedule()
		before := c.scenario.Size()
		c.shrinkSteps()
		if c.scenario.Size() == before || c.scenario.Schedule.IsZero() {
			break
		}
	}
	c.shrinkSchedule()
	c.spent = 0
	for c.reorder() {
		c.dropPauses()
	}
}

// reorder adopts another order of the steps in a race, if that needs fewer pauses.
func (c *failure) reorder() bool {
	n := len(c.scenario.Schedule.Pauses)
	if n < 2 || n > worker.MaxListed {
		return false
	}
	for candidate := range shrink.Reorderings(c.scenario) {
		if c.spent >= c.share(scheduleWork) || c.search.halted() {
			break
		}
		candidate.Schedule = c.scenario.Schedule
		if out := c.try(candidate, worker.Retries{Tries: candidateTries, Work: candidateWork, Fewer: min(n-1, 4)}, c.quick()); out != nil {
			c.adopt(candidate, out)
			return len(c.scenario.Schedule.Pauses) < n
		}
	}
	return false
}

// share returns how much of a budget the failure gets. A waived failure gets little, as does
// any but the one that Until names.
func (c *failure) share(budget time.Duration) time.Duration {
	if name := c.finding.Invariant; name != c.search.Until && (c.search.Until != "" || c.search.plan.Waive[name] != "") {
		return budget / 8
	}
	if c.search.hintTrial != nil { // no one reads what a trial finds
		return min(budget/4, trialShrinkWork-c.search.replayed)
	}
	return budget
}

// dropSchedule tries the steps with no schedule, and then with only its seed.
func (c *failure) dropSchedule() {
	for _, plain := range []contract.Schedule{{}, {Seed: c.scenario.Schedule.Seed}} {
		if s := c.scenario.Schedule; s.IsZero() || plain.Seed == s.Seed && s.Strategy == "" && len(s.Pauses) == 0 {
			return
		}
		if c.trySchedule(plain, worker.Retries{}) {
			return
		}
	}
}

// trySchedule adopts the schedule, or one of its retries, if the steps fail under it.
func (c *failure) trySchedule(s contract.Schedule, again worker.Retries) bool {
	candidate := c.scenario
	candidate.Schedule = s
	out := c.try(candidate, again, c.quick())
	if out != nil {
		c.adopt(candidate, out)
	}
	return out != nil
}

// shrinkSchedule looks for the fewest pauses. Leaving some out gets stuck where the
// others would need renumbering, so it also starts afresh a few times.
func (c *failure) shrinkSchedule() {
	const starts = 12
	c.spent = 0
	pauses := func(c *failure) int {
		if c.scenario.Schedule.Strategy != "" {
			return worker.MaxListed + 1
		}
		return len(c.scenario.Schedule.Pauses)
	}
	c.dropSchedule()
	if pauses(c) == 0 || c.search.stock != "" {
		return
	}
	best := *c
	for start := uint64(1); start <= starts && pauses(&best) > 1 && c.spent < c.share(scheduleWork) && !c.search.halted(); start++ {
		drawn := *c
		if start > 1 {
			var ok bool
			if drawn, ok = c.redraw(start); !ok {
				continue
			}
		}
		c.dropPauses()
		for n := len(c.scenario.Schedule.Pauses); n > 1 && c.spent < c.share(scheduleWork); n = len(c.scenario.Schedule.Pauses) {
			if !c.trySchedule(c.scenario.Schedule, worker.Retries{Seed: start, Tries: candidateTries, Work: candidateWork, Fewer: min(n-1, 4)}) {
				break
			}
		}
		if pauses(c) > worker.MaxListed && drawn.scenario.Schedule.Strategy != "" {
			c.scenario = drawn.scenario
		}
		if pauses(c) < pauses(&best) || start == 1 {
			best = *c
		}
	}
	*c = best
	c.dropTimerWaits()
	if s := c.scenario.Schedule; s.Seed != 0 && s.Strategy == "" {
		c.trySchedule(contract.Schedule{Pauses: s.Pauses}, worker.Retries{})
	}
}

// dropTimerWaits turns each pause that waits for a timer into a plain one, where that fails too.
// A plain pause counts fewer visits of its line, so it may be any of the last few.
func (c *failure) dropTimerWaits() {
	for i := 0; i < len(c.scenario.Schedule.Pauses); i++ {
		s := c.scenario.Schedule
		p := s.Pauses[i]
		for visit := p.Visit; p.Sleep && visit > max(0, p.Visit-4); visit-- {
			s.Pauses = slices.Clone(s.Pauses)
			s.Pauses[i].Sleep, s.Pauses[i].Visit = false, visit
			if c.trySchedule(s, worker.Retries{}) {
				break
			}
		}
	}
}

// redraw adopts another schedule under which the steps fail. It also returns the
// failure with that schedule as it was drawn, and not as a list of pauses.
func (c *failure) redraw(seed uint64) (failure, bool) {
	again := worker.Retries{Seed: seed, Tries: 5 * candidateTries, Work: 3 * candidateWork}
	first := again.Schedule(contract.Schedule{}, 1)
	if !c.trySchedule(first, again) {
		return failure{}, false
	}
	drawn := *c
	drawn.scenario.Schedule = again.Schedule(first, c.lastTry)
	return drawn, true
}

func (c *failure) dropPauses() {
	shrink.Pauses(c.scenario.Schedule, func(s contract.Schedule) (contract.Schedule, shrink.Verdict) {
		fails := c.trySchedule(s, worker.Retries{})
		return c.scenario.Schedule, shrink.Verdict{Fails: fails, Spent: c.spent >= c.share(scheduleWork) || c.search.halted()}
	})
}

func (c *failure) shrinkSteps() {
	budget, again := shrinkWork, worker.Retries{}
	if c.cost < slowScenario/10 && !c.alwaysFails() {
		budget, again = raceShrinkWork, worker.Retries{Tries: candidateTries, Work: candidateWork}
	}
	c.spent = 0
	rng := rand.New(rand.NewPCG(0, 0))
	rules := shrink.Rules{
		Pinned: c.search.usersConfig(), Fit: c.search.plan.Fitted, Ops: c.search.plan.Ops,
		Draw: func() contract.Args { return c.search.plan.DrawnConfig(rng) },
	}
	// The shrinker may try a candidate that fails and still go on from another.
	start, tried := c.scenario, map[string]failure{c.scenario.String(): *c}
	best := shrink.Scenario(c.scenario, c.finding.Step, rules, func(candidate contract.Scenario) shrink.Verdict {
		if own := c.search.Generators; own != nil && !own.Allows(start, candidate) {
			return shrink.Verdict{}
		}
		candidate.Schedule = c.scenario.Schedule
		again.Seed++
		out := c.try(candidate, again, c.quick())
		if out != nil {
			c.adopt(candidate, out)
			tried[candidate.String()] = *c
		}
		spent := c.spent >= c.share(budget) || c.cost > slowScenario && c.spent >= c.cost || c.search.halted()
		return shrink.Verdict{Fails: out != nil, Step: c.finding.Step, Spent: spent}
	})
	if last, ok := tried[best.String()]; ok {
		*c = last
	}
	c.scenario.Config, c.scenario.Steps = best.Config, best.Steps
	// With smaller values, fewer steps may do.
	if c.shrinkUsersValues(again, budget) && c.scenario.Length() > 1 && !c.valuesShrunk {
		c.valuesShrunk = true
		c.shrinkSteps()
	}
}

// shrinkUsersValues takes what the user's generators offer for as long as it fails, and
// reports whether anything did.
func (c *failure) shrinkUsersValues(again worker.Retries, budget time.Duration) (changed bool) {
	own := c.search.Generators
	c.spent = 0
	for smaller := own != nil; smaller; {
		smaller = false
		for candidate := range own.Shrinks(c.scenario) {
			if c.spent >= c.share(budget) || c.search.halted() {
				break
			}
			again.Seed++
			if out := c.try(candidate, again, c.quick()); out != nil {
				c.adopt(candidate, out)
				smaller, changed = true, true
				break
			}
		}
	}
	return changed
}

// alwaysFails reports whether the steps fail by themselves, and again and again.
func (c *failure) alwaysFails() bool {
	for range 3 {
		if !c.scenario.Schedule.IsZero() && c.search.stock == "" || c.try(c.scenario, worker.Retries{}, c.quick()) == nil {
			return false
		}
	}
	return true
}
