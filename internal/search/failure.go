package search

import (
	"fmt"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/report"
)

const (
	// replays is how often a violation is played for the report, within replayWork.
	replays, replayWork = 20, 500 * time.Millisecond
	// A scenario that is slow by itself gets a try or two, as cutting it at the
	// failure does most of the good.
	slowScenario = 100 * time.Millisecond
	// roundTrip is the estimated CPU time of asking a worker anything.
	roundTrip = 100 * time.Microsecond
	// maxUnconfirmed is how many failures of one invariant may come to nothing.
	maxUnconfirmed = 3
)

// A failure is a scenario that broke an invariant, on its way to the report.
type failure struct {
	*search
	scenario contract.Scenario
	finding  play.Finding
	// cost is the work of playing the scenario, and spent of all the tries so far.
	cost, spent time.Duration
	// once says that it must not be played again: it leaves a core busy in this process,
	// or is too slow for the trial of a hint.
	once bool
	// raceOnly says that what fails with no forced switch is another bug, and known.
	raceOnly bool
	// avoid holds the known causes that shrinking must not slide into.
	avoid  []cause
	traced play.Outcome
}

func (s *search) failure(scenario contract.Scenario, out *play.Outcome, f play.Finding) *failure {
	scenario.Schedule = out.Schedule
	return &failure{search: s, scenario: scenario, finding: f, cost: out.Work, once: out.Spinning && s.worker == nil}
}

// investigate shrinks a new failure, and reports it if it happens in a fresh process too.
func (s *search) investigate(c *failure, foundAfter time.Duration) {
	began, name := time.Now(), c.finding.Invariant
	defer func() { s.shrinking += time.Since(began) }()
	original, before, others := *c, s.replayed, s.rivals(name)
	for _, b := range others {
		if known := b.cause(name); known.Site == "" && !known.within(causeOf(c.scenario, c.finding)) {
			c.avoid = append(c.avoid, known)
		}
	}
	c.shrink()
	c.avoid = nil
	isNew := c.differsFrom(others)
	if len(others) > 0 {
		s.looks[name]++
		s.looked += s.replayed - before
	}
	if !isNew {
		return
	}
	// What earlier plays have left in the worker may have led the shrinking astray.
	if !c.confirm() {
		if *c = original; !c.confirm() {
			s.unconfirm(c)
			return
		}
	}
	b := c.bug(c.measure(replayWork))
	b.FoundAfter, b.ShrunkIn = foundAfter, time.Since(began)
	if s.add(b); s.saving && s.fails(b) && b.within == nil {
		s.save(b)
	}
	s.publish(true)
}

func (s *search) unconfirm(c *failure) {
	s.unconfirmed[c.finding.Invariant] = append(s.unconfirmed[c.finding.Invariant],
		fmt.Sprintf("it was seen to break, but not again in a fresh process: %s\nwith %v", c.finding.Message, c.scenario))
}

// try plays a candidate under the given retries. If it fails the same way, it
// returns the outcome.
func (c *failure) try(candidate contract.Scenario, again retries, opts play.Options) *play.Outcome {
	if slices.ContainsFunc(c.avoid, func(known cause) bool { return known.within(causeOf(candidate, c.finding)) }) {
		return nil
	}
	opts.Until, opts.Allowance = c.finding.Invariant, 4*max(c.cost, maxAllowance)
	resp := c.do(request{Options: opts, Scenario: new(corpus.Encode(candidate)), Retries: again})
	out := resp.Outcome
	if c.spent += resp.Tally.Work + roundTrip; out == nil {
		return nil
	}
	c.spent += out.Work + stallCost(out.Stall)
	// One crash is not shrunk into another.
	if f := out.Finding(c.finding.Invariant); f == nil || f.Invariant == c.plan.NoCrash.Name && f.Site != c.finding.Site {
		return nil
	}
	if candidate.Schedule = out.Schedule; c.raceOnly && c.failsUnforced(candidate) {
		return nil
	}
	return out
}

func (c *failure) failsUnforced(s contract.Scenario) bool {
	return c.play(unforced(s), c.quick()).Finding(c.finding.Invariant) != nil
}

// quick returns the options for all but the play that confirms a failure.
func (c *failure) quick() play.Options {
	return play.Options{Hasty: c.finding.Invariant == c.plan.NoSpin.Name || c.playOptions().Hasty}
}

// adopt makes the candidate the scenario, with the schedule under which it failed.
func (c *failure) adopt(candidate contract.Scenario, out *play.Outcome) {
	candidate.Schedule = out.Schedule
	c.scenario, c.finding, c.cost = candidate, *out.Finding(c.finding.Invariant), out.Work
}

// confirm reports whether it fails in a process that has played nothing else. Code
// that takes chances which the schedule does not decide gets several plays.
func (c *failure) confirm() bool {
	if c.once {
		return true
	}
	if c.worker != nil {
		_ = c.worker.stop() // how it exits says nothing of this scenario
	}
	out := c.try(c.scenario, retries{Same: true, Tries: 10 * replays, Work: replayWork}, play.Options{Trace: true})
	if out != nil {
		c.finding, c.traced = *out.Finding(c.finding.Invariant), *out
	}
	return out != nil
}

// measure replays the scenario within so much work.
func (c *failure) measure(work time.Duration) (reproduced, played int) {
	c.spent = 0
	for ; played < replays && c.spent < work && (played == 0 || c.cost < slowScenario) && !c.once; played++ {
		opts := c.quick()
		opts.Trace = c.traced.Findings == nil
		out := c.try(c.scenario, retries{}, opts)
		if out == nil {
			continue
		}
		if reproduced++; opts.Trace {
			c.finding, c.traced = *out.Finding(c.finding.Invariant), *out
		}
	}
	return reproduced, played
}

// bug returns the failure with all else that its scenario breaks. What is waived is kept
// apart from what is not.
func (c *failure) bug(reproduced, played int) *bug {
	b := &bug{scenario: c.scenario, shrunkFor: c.finding.Invariant, Violation: report.Violation{
		Scenario:   corpus.Encode(c.scenario),
		Config:     c.scenario.Config.String(),
		Timeline:   c.traced.Timeline,
		Schedule:   c.traced.Story,
		Gauges:     c.traced.Gauges,
		Reproduced: reproduced,
		Replays:    played,
	}}
	for _, step := range c.scenario.Steps {
		b.Steps = append(b.Steps, step.String())
	}
	for _, f := range c.traced.Findings {
		if (c.plan.Waive[f.Invariant] == "") == (c.plan.Waive[c.finding.Invariant] == "") {
			b.findings = append(b.findings, f)
		}
	}
	if b.findings == nil {
		b.findings = []play.Finding{c.finding}
	}
	return b
}
