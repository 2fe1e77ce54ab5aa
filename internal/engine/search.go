package engine

import (
	"errors"
	"maps"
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
	hasty                       bool // nothing is shrunk

	began     time.Time
	shrinking time.Duration // of the time since, how much went on violations
	published time.Time
	tally     play.Tally
	stalls
	found map[string]*found
	seen  []string
	// declared holds the target's settings, and passes its saved scenarios that passed.
	declared map[string]string
	passes   []pass
	// traced is the outcome of a scenario that was replayed alone.
	traced play.Outcome
	// doubt says why nothing can be called held.
	doubt string
	// baseless says that a premise is broken.
	baseless bool
	// err says why the target cannot be run, and fileErr what is wrong with its
	// saved scenarios, which does not stop the search.
	err, fileErr error
}

// A found is the counterexample to one invariant.
type found struct {
	report.Violation
	path string
	told bool
}

func newSearch(t testing.TB, plan *play.Plan, o Options) *search {
	host, _ := t.(*testing.T) // a fuzz test gets one for each input
	return &search{
		Options: o,
		t:       t,
		plan:    plan,
		local:   &local{t: host, plan: plan, strategy: o.Strategy},
		began:   time.Now(),
		stalls:  stalls{patience: usualPatience, count: map[string]int{}, endless: map[string]bool{}, fatal: map[string]bool{}},
		found:   map[string]*found{},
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
func (s *search) halted() bool { return s.err != nil || s.spinners > maxSpinners }

// remaining returns how much work may still be done.
func (s *search) remaining() time.Duration {
	if s.halted() || s.baseless || s.found[s.Until] != nil {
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
	// Each pinned configuration needs about a second for its long horizon.
	work := time.Duration(float64(defaultWork) * s.Effort * max(1, float64(len(s.plan.Pinned)+1)/2))
	if time.Since(s.began) > time.Minute+30*work {
		return 0 // the target waits in real time, which no estimate of CPU covers
	}
	// The race detector is so much slower that it gets less work, in more time.
	return work/max(1, sim.Slowdown/2) - s.tally.Work
}

// explore runs the search until its budget is spent.
func (s *search) explore() {
	s.publish(true)
	s.probe()
	draw := Draw{Seed: s.Seed, Traits: s.traits()}
	for work := s.remaining(); work > 0; work = s.remaining() {
		opts := play.Options{Clock: s.clock, Patience: s.patience, Skim: !s.wary}
		resp := s.do(request{Options: opts, Batch: batch{Draw: draw, Work: work, Known: slices.Collect(maps.Keys(s.found))}})
		s.tally.Merge(&resp.Tally)
		if resp.Outcome != nil {
			draw.From = resp.Next - 1
			s.Strategy(s.plan, draw, func(scenario contract.Scenario) bool {
				s.examine(scenario, resp.Outcome, opts)
				return false
			})
		}
		draw.From = resp.Next
		if time.Since(s.published) > 200*time.Millisecond {
			s.publish(true)
		}
	}
	s.checkRefusals()
}

func (s *search) checkRefusals() {
	if s.tally.Scenarios == 0 && s.discarded == 0 && s.tally.Refused > 0 {
		s.fail(errors.New("it refused every configuration, for example " + s.tally.Refusal))
	}
}

func (s *search) traits() play.Traits {
	return play.Traits{Lacking: slices.Clone(s.tally.Lacking), Seen: slices.Compact(slices.Sorted(slices.Values(s.seen)))}
}

// probe builds the target a few times with no steps, to learn what it offers.
func (s *search) probe() {
	const tries = 200
	wanted := min(8, 1+8*len(s.plan.Config))
	rng := rand.New(rand.NewPCG(0, 0))
	pinned, accepted := int64(len(s.plan.Pinned)), 0
	for i := int64(0); !s.halted() && (i < pinned || pinned == 0 && i < tries && accepted < wanted); i++ {
		scenario := contract.Scenario{Config: s.plan.Draw(rng, i, play.Traits{}).Config}
		opts := play.Options{Clock: s.clock, Patience: s.patience}
		out := s.play(scenario, opts)
		s.seen = append(s.seen, out.Seen...)
		s.examine(scenario, out, opts)
		for _, f := range out.Findings {
			if s.plan.Invariant(f.Invariant).Premise {
				s.doubt, s.baseless = f.Invariant+" is broken, and all else rests on it", true
			}
		}
		if out.Refusal == "" {
			accepted++
		} else if pinned > 0 {
			s.doubt = "the target refused a pinned configuration " + out.Refusal
		}
	}
}

// examine tallies one outcome, and looks into whatever is new in it.
func (s *search) examine(scenario contract.Scenario, out *play.Outcome, opts play.Options) {
	foundAfter := time.Since(s.began) - s.shrinking
	opts.Allowance = maxAllowance
	if out = s.thaw(scenario, out, &opts); out.Stall != nil {
		began := time.Now()
		if c := s.convictable(scenario, out); c != nil {
			s.convict(c, foundAfter, began)
		}
		return
	}
	s.tally.Add(s.plan, out)
	for _, f := range out.Findings {
		if s.found[f.Invariant] == nil {
			began := time.Now()
			c := &suspect{search: s, scenario: scenario, finding: f, clock: opts.Clock, cost: out.Work}
			c.shrink()
			s.convict(c, foundAfter, began)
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
	return resp
}
