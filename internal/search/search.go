package search

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/report"
)

// A search is one call of Check, Search or Replay, in the directing process.
type search struct {
	Options
	t      testing.TB
	plan   *play.Plan
	call   call
	local  *local
	worker *worker // nil in process

	// What kind of call it is.
	saving, publishing, listing bool
	alone                       bool // one scenario, and no search
	// stock, if set, says why there is no scheduler.
	stock string

	began     time.Time
	shrinking time.Duration // of the time since, how much went on violations
	published time.Time
	tally     play.Tally
	// cpu is what the batches have really used, and dearest the most that one has.
	cpu, dearest time.Duration
	// lastTry numbers the last of some retries, and replayed sums up the work of all.
	lastTry  int64
	replayed time.Duration
	lost
	sweeping
	bugs []*bug
	// looks counts, by invariant, the failures shrunk in search of another cause, and
	// looked is the work of them all.
	looks  map[string]int
	looked time.Duration
	// mended holds the files of accepted bugs that now pass.
	mended []string
	// ending says what the adapter has done to the test, as in a [play.TestEnded].
	ending string
	seen   []string
	// answers holds some configurations that it took or refused, and refused what they show.
	answers []play.Answer
	refused []play.Span
	// declared holds the target's settings, and passes its saved scenarios that passed.
	declared map[string]string
	passes   []pass
	// hint holds the lines with which violations have been seen to go.
	hint *report.Hint
	// lines, if set, are added to the target, and make this the trial of a hint. That ends
	// at the first bug which breaks more than the expected invariants.
	lines    play.Lines
	expected []string
	// traced is the outcome of a scenario that was replayed alone.
	traced play.Outcome
	// doubt says why nothing can be called held.
	doubt string
	// baseless says that a premise is broken, or that the contract cannot judge the target.
	baseless bool
	// err says why the target cannot be run, and fileErr what is wrong with its
	// saved scenarios, which does not stop the search.
	err, fileErr error
	errTold      bool
}

func newSearch(t testing.TB, plan *play.Plan, o Options) *search {
	host, _ := t.(*testing.T) // a fuzz test gets one for each input
	return &search{
		Options: o,
		t:       t,
		plan:    plan,
		local:   &local{t: host, plan: plan, declared: play.Undeclared(plan), strategy: o.Strategy},
		began:   time.Now(),
		lost:    lost{unconfirmed: map[string][]string{}},
		looks:   map[string]int{},
	}
}

func (s *search) end() {
	s.publish(false)
	if s.worker != nil {
		_ = s.worker.stop() // the rest of the test is skipped there, so how it exits says nothing
	}
}

func (s *search) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// halted reports whether no further scenario can be played.
func (s *search) halted() bool { return s.err != nil || s.ending != "" || s.spinners > maxSpinners }

// settled reports whether more scenarios would change nothing.
func (s *search) settled() bool { return s.halted() || s.baseless || s.reached() }

// remaining returns how much work may still be done.
func (s *search) remaining() time.Duration {
	if s.settled() {
		return 0
	}
	if s.Budget > 0 {
		// However busy the machine, the first scenarios are played: they exercise the most.
		left, owed := s.Budget-time.Since(s.began), min(s.Budget/4, leastWork)-s.tally.Work*sim.Slowdown
		if left < -maxOvertime {
			return 0
		}
		return max(left, owed) / sim.Slowdown
	}
	if s.outpaced() {
		return 0
	}
	return s.plannedWork() - s.tally.Work
}

// plannedWork is the size of a search with no budget.
func (s *search) plannedWork() time.Duration {
	// Each pinned configuration needs about a second for its long horizon.
	work := time.Duration(float64(defaultWork) * s.Effort * max(1, float64(len(s.plan.Pinned)+1)/2))
	// The race detector is so much slower that it gets less work, in more time.
	return work / max(1, sim.Slowdown/2)
}

// outpaced reports whether the target is so much slower than estimated that the real
// clock must end the search. Only then does the machine decide how much is played.
func (s *search) outpaced() bool {
	work := s.plannedWork() * sim.Slowdown
	// One batch may have had set-up that is done once.
	return s.Budget == 0 && (s.cpu-s.dearest > 5*work+2*time.Second || time.Since(s.began)-s.shrinking-s.sweepTime > 2*time.Minute+60*work)
}

// explore runs the search until its budget is spent.
func (s *search) explore() {
	s.publish(true)
	s.probe()
	s.playSweep()
	draw := Draw{Seed: s.Seed, Traits: s.traits()}
	if n := min(max(s.Seed, 1), 1000); s.Soak != 0 {
		// Each of a soak's searches is short. Together they must reach what a long one does.
		draw.From = n * (n - 1) / 2
	}
	for work := s.remaining(); work > 0; work = s.remaining() {
		opts := s.playOptions()
		opts.Skim = !s.wary
		resp := s.do(request{Options: opts, Batch: batch{Draw: draw, Work: work, Known: s.known()}})
		s.tally.Merge(&resp.Tally)
		s.cpu, s.dearest = s.cpu+resp.CPU, max(s.dearest, resp.CPU)
		if resp.Outcome != nil {
			draw.From = resp.Next - 1
			s.Strategy(s.plan, draw, func(scenario contract.Scenario) bool {
				if resp.Outcome.Schedule.IsZero() {
					resp.Outcome.Schedule = scenario.Schedule // a worker that died has not said
				}
				s.examine(scenario, resp.Outcome, opts)
				if answer := answerOf(scenario, resp.Outcome); s.plan.Surprises(draw.Traits, answer) {
					s.learn(answer)
				}
				return false
			})
		}
		draw.From, draw.Refused, draw.Surveyed = resp.Next, s.refused, s.answers != nil
		s.publishProgress()
	}
	s.checkRefusals()
}

func (s *search) playOptions() play.Options {
	spins := func(b *bug) bool { return b.finding(s.plan.NoSpin.Name) != nil }
	return play.Options{Hasty: slices.ContainsFunc(s.bugs, spins)}
}

func (s *search) checkRefusals() {
	if s.tally.Scenarios == 0 && s.discarded == 0 && s.tally.Refused > 0 && s.ending == "" {
		s.fail(errors.New("it refused every configuration, for example " + s.tally.Refusal))
	}
}

func (s *search) traits() play.Traits {
	return play.Traits{
		Lacking: slices.Clone(s.tally.Lacking), Seen: slices.Compact(slices.Sorted(slices.Values(s.seen))),
		Refused: s.refused, Surveyed: s.answers != nil,
	}
}

// probe builds the target a few times with no steps, to learn what it offers.
func (s *search) probe() {
	const tries = 200
	wanted := min(8, 1+8*len(s.plan.Config))
	rng := rand.New(rand.NewPCG(0, 0))
	pinned, accepted := int64(len(s.plan.Pinned)), 0
	for i := int64(0); !s.halted() && s.timeLost < defaultWork && (i < pinned || pinned == 0 && i < tries && accepted < wanted); i++ {
		scenario := contract.Scenario{Config: s.plan.Draw(rng, i, play.Traits{Refused: s.refused}).Config}
		opts := s.playOptions()
		out := s.play(scenario, opts)
		s.seen = append(s.seen, out.Seen...)
		s.examine(scenario, out, opts)
		for _, f := range out.Findings {
			if inv := s.plan.Invariant(f.Invariant); inv != nil && inv.Premise {
				s.doubt, s.baseless = f.Invariant+" is broken, and all else rests on it", true
			}
		}
		if out.Refusal == "" {
			accepted++
		} else if pinned > 0 {
			s.doubt = "the target refused a pinned configuration " + out.Refusal
		} else if s.answers == nil {
			s.learn(answerOf(scenario, out))
		}
	}
}

// examine tallies one outcome, and looks into whatever is new in it.
func (s *search) examine(scenario contract.Scenario, out *play.Outcome, opts play.Options) {
	foundAfter := time.Since(s.began) - s.shrinking
	opts.Allowance = maxAllowance
	out = s.unskimmed(scenario, out, opts)
	s.count(out)
	findings := slices.Clone(out.Findings)
	if f := out.Finding(s.Until); f != nil {
		findings = []play.Finding{*f}
	}
	for _, f := range findings {
		c := s.failure(scenario, out, f)
		if f.Invariant == play.TestEnded {
			s.endTest(c)
			return
		}
		if s.lines != nil && s.reached() {
			return
		}
		n := s.known()[f.Invariant].novelty(c.scenario, f)
		if c.raceOnly = n == ifRace; n == unexplained || c.raceOnly && !c.failsUnforced(c.scenario) {
			s.investigate(c, foundAfter)
		}
	}
}

// play runs one scenario. After an error, which ends the search, nothing fails.
func (s *search) play(scenario contract.Scenario, opts play.Options) *play.Outcome {
	if out := s.do(request{Options: opts, Scenario: new(corpus.Encode(scenario))}).Outcome; out != nil {
		return out
	}
	return &play.Outcome{Refusal: "the search has ended"}
}

func (s *search) do(req request) (resp response) {
	req.Lines = s.lines
	switch {
	case s.halted():
	case s.worker != nil:
		resp = s.worker.do(req)
	default:
		if resp = s.local.do(req); resp.Outcome != nil && resp.Outcome.Spinning {
			if s.spinners++; s.halted() {
				s.doubt = "goroutines that spin cannot be stopped in process, so the search ended early"
			}
		}
	}
	if resp.Error != "" {
		s.fail(errors.New(resp.Error))
	}
	if s.lastTry = resp.Next - 1; resp.Outcome != nil && req.Scenario != nil {
		s.replayed += resp.Tally.Work + resp.Outcome.Work + roundTrip
	}
	return resp
}
