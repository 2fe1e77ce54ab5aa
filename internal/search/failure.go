package search

import (
	"iter"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/play/cause"
	"github.com/shakedown/shakedown/internal/worker"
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
	// processStart is that of starting a worker, and freshTries how many may be started to confirm a failure.
	processStart, freshTries = 20 * time.Millisecond, 50
	// maxUnconfirmed is how many failures of one invariant may come to nothing.
	maxUnconfirmed = 3
)

// A failure is a scenario that broke an invariant, on its way to the report.
type failure struct {
	search   *search
	seenAt   time.Time
	scenario contract.Scenario
	finding  play.Finding
	// cost is the work of playing the scenario, and spent of all the tries so far.
	cost, spent time.Duration
	// once says that the scenario must not be played again: it leaves a core busy in this process,
	// or is too slow for the trial of a hint.
	once bool
	// raceOnly says that a candidate which fails with no forced switch shows a known bug instead.
	raceOnly bool
	// valuesShrunk says that its steps have been shrunk again after the user's values were.
	valuesShrunk bool
	// avoid holds the known causes that shrinking must not slide into.
	avoid  []cause.Cause
	traced play.Outcome
	// lastTry numbers the retry under which it last failed.
	lastTry int64
	// needsEarlierPlay says that it has failed only after a play that passed, in the same process.
	needsEarlierPlay bool
}

func (s *search) failure(scenario contract.Scenario, out *play.Outcome, f play.Finding) *failure {
	scenario.Schedule = out.Schedule
	return &failure{search: s, seenAt: time.Now(), scenario: scenario, finding: f, cost: out.Work, once: out.Spinning && s.InProcess}
}

// newFailures yields the findings of a draw that no known bug explains.
func (s *search) newFailures(d *draw) iter.Seq[*failure] {
	return func(yield func(*failure) bool) {
		if d.outcome == nil {
			return
		}
		findings := slices.Clone(d.outcome.Findings)
		if f := d.outcome.Finding(s.Until); f != nil {
			findings = []play.Finding{*f}
		}
		for _, f := range findings {
			c := s.failure(d.scenario, d.outcome, f)
			if f.Invariant == play.TestEnded {
				s.endTest(c)
				return
			}
			if s.hintTrial != nil && s.reached() {
				return
			}
			if !c.mayBeNew() {
				continue
			}
			more := yield(c)
			s.shrinking += time.Since(c.seenAt)
			if !more {
				return
			}
		}
	}
}

// mayBeNew reports whether the failure is worth shrinking.
func (c *failure) mayBeNew() bool {
	n := c.search.known()[c.finding.Invariant].Novelty(c.scenario, c.finding)
	c.raceOnly = n == cause.IfRace
	return n == cause.Unexplained || c.raceOnly && !c.failsUnforced(c.scenario)
}

// shrunk returns the failure made small, and whether its cause differs from each known bug's.
func (c *failure) shrunk() (small *failure, isNew bool) {
	s, name := c.search, c.finding.Invariant
	small, before, others := new(*c), s.replayed, s.knownBugs(name)
	for _, b := range others {
		if known := b.cause(name); known.Site == "" && !known.Within(cause.Of(c.scenario, c.finding)) {
			small.avoid = append(small.avoid, known)
		}
	}
	small.shrink()
	small.avoid = nil
	isNew = small.differsFrom(others)
	if len(others) > 0 {
		s.extraShrinks[name]++
		s.extraWork += s.replayed - before
	}
	return small, isNew
}

// record makes a bug of a confirmed failure, and saves its scenario.
func (s *search) record(c *failure) {
	b := c.bug(c.measure(replayWork))
	b.FoundAfter, b.ShrunkIn = c.seenAt.Sub(s.began)-s.shrinking, time.Since(c.seenAt)
	s.add(b)
	if s.mode == checking && s.fails(b) && b.within == nil {
		s.save(b)
	}
	s.publish(true)
}

// try plays a candidate under the given retries. If it fails the same way, it
// returns the outcome.
func (c *failure) try(candidate contract.Scenario, again worker.Retries, opts play.Options) *play.Outcome {
	if slices.ContainsFunc(c.avoid, func(known cause.Cause) bool { return known.Within(cause.Of(candidate, c.finding)) }) {
		return nil
	}
	opts.Until, opts.Allowance = c.finding.Invariant, 4*max(c.cost, worker.MaxAllowance)
	resp := c.search.retry(candidate, again, opts)
	out := resp.Outcome
	c.spent += resp.Tally.Work + roundTrip
	c.lastTry = resp.Next - 1
	if out == nil {
		return nil
	}
	c.spent += out.Work + stallCost(out.Stall)
	// One crash is not shrunk into another.
	if f := out.Finding(c.finding.Invariant); f == nil || f.Invariant == c.search.plan.NoCrash.Name && f.Site != c.finding.Site {
		return nil
	}
	candidate.Schedule = out.Schedule
	if c.raceOnly && c.failsUnforced(candidate) {
		return nil
	}
	return out
}

func (c *failure) failsUnforced(s contract.Scenario) bool {
	return c.search.play(cause.Unforced(s), c.quick()).Finding(c.finding.Invariant) != nil
}

// quick returns the options for all but the play that confirms a failure.
func (c *failure) quick() play.Options {
	return play.Options{Hasty: c.finding.Invariant == c.search.plan.NoSpin.Name || c.search.playOptions().Hasty}
}

// adopt makes the candidate the scenario, with the schedule under which it failed.
func (c *failure) adopt(candidate contract.Scenario, out *play.Outcome) {
	candidate.Schedule = out.Schedule
	c.scenario, c.finding, c.cost = candidate, *out.Finding(c.finding.Invariant), out.Work
}

// confirm reports whether the scenario fails in a process that has played nothing else. It
// gets several plays, for code with randomness that the schedule does not decide.
func (c *failure) confirm() bool {
	if c.once {
		return true
	}
	traced := play.Options{Trace: true}
	c.search.worker.Stop()
	out := c.try(c.scenario, worker.Retries{Same: true, Tries: 10 * replays, Work: replayWork}, traced)
	if out != nil && c.lastTry > 0 && !c.search.InProcess { // it may owe that to the plays before it
		out = c.tryAsRace(traced)
		for tries := 0; tries < freshTries && out == nil; tries++ {
			out = c.tryAfresh(traced)
		}
		c.needsEarlierPlay = out == nil
	}
	if out != nil {
		c.finding, c.traced = *out.Finding(c.finding.Invariant), *out
	}
	return out != nil
}

// tryAsRace is for a schedule that fits only once the process has done its one-time set-up. The
// schedule is the cause if the steps pass without it twice, and then fail with it.
func (c *failure) tryAsRace(opts play.Options) *play.Outcome {
	if s := c.scenario.Schedule; s.Strategy == "" && len(s.Pauses) == 0 {
		return nil
	}
	c.search.worker.Stop()
	for range 2 {
		if c.failsUnforced(c.scenario) {
			return nil
		}
	}
	return c.try(c.scenario, worker.Retries{}, opts)
}

func (c *failure) tryAfresh(opts play.Options) *play.Outcome {
	c.search.worker.Stop()
	c.spent += processStart
	return c.try(c.scenario, worker.Retries{}, opts)
}

// measure replays a confirmed scenario within so much work. If a replay passes, an earlier
// one may be the cause, so it begins again with a process for each.
func (c *failure) measure(work time.Duration) (reproduced, played int) {
	if c.once {
		return 0, 0
	}
	count := func(try func(play.Options) *play.Outcome) {
		c.spent, reproduced = 0, 0
		for played = 0; played < replays && c.spent < work && (played == 0 || c.cost < slowScenario); played++ {
			if try(c.quick()) != nil {
				reproduced++
			}
		}
	}
	count(func(opts play.Options) *play.Outcome { return c.try(c.scenario, worker.Retries{}, opts) })
	if reproduced < played && !c.search.InProcess {
		count(c.tryAfresh)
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
		if (c.search.plan.Waive[f.Invariant] == "") == (c.search.plan.Waive[c.finding.Invariant] == "") {
			b.findings = append(b.findings, f)
		}
	}
	if b.findings == nil {
		b.findings = []play.Finding{c.finding}
	}
	return b
}
