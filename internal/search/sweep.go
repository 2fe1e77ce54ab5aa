package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/text/human"
)

// sweeping is how far a search has come with the scenarios that its contract wants played.
type sweeping struct {
	// sweeps says that it has begun. A replay or a fuzz test has none.
	sweeps bool
	// swept counts those that were played to their end, and unswept the others.
	swept, unswept int
	sweepTime      time.Duration
}

const (
	// sweepAllowance is the work that one of them may take.
	sweepAllowance = 10 * time.Second
	// longestSweep leaves a test time to report before go test's own limit of ten minutes.
	longestSweep = 8 * time.Minute
)

// playSweep plays them in rounds, as each may show new places for a fault.
func (s *search) playSweep() {
	if s.plan.Sweep == nil {
		return
	}
	s.sweeps = true
	rng, played := rand.New(rand.NewPCG(uint64(s.Seed), 1)), map[string]bool{}
	began, before, shrinking := time.Now(), s.tally.Work, s.shrinking
	for round := s.nextRound(rng, played); len(round) > 0; round = s.nextRound(rng, played) {
		s.unswept += len(round)
		for _, scenario := range round {
			if s.settled() || s.budgeted() && s.remaining() <= 0 || !s.budgeted() && time.Since(began) > longestSweep {
				break
			}
			s.sweepOne(scenario)
			s.sweepTime = time.Since(began) - (s.shrinking - shrinking)
		}
	}
	if !s.budgeted() { // it comes on top of the search's fixed work
		s.tally.Work = before
	}
}

func (s *search) budgeted() bool { return s.Budget > 0 || s.Effort < 1 }

// nextRound returns the scenarios that no earlier round has had.
func (s *search) nextRound(rng *rand.Rand, played map[string]bool) (round []contract.Scenario) {
	traits, config := s.traits(), s.plan.Fitted(nil)
	if len(s.plan.Pinned) > 0 {
		config = s.plan.Pinned[0]
	}
	for _, steps := range s.plan.Sweep(&contract.Gen{Rand: rng, Config: config, Lacking: traits.Lacking, Seen: traits.Seen}) {
		if key := fmt.Sprint(steps); !played[key] {
			played[key] = true
			round = append(round, contract.Scenario{Config: config, Steps: steps, Schedule: play.DrawSchedule(rng)})
		}
	}
	if s.Soak != 0 { // each search is short, and together they must reach them all
		rng.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
	}
	return round
}

func (s *search) sweepOne(scenario contract.Scenario) {
	opts := s.playOptions()
	opts.Sweeping, opts.Allowance = true, sweepAllowance
	out := s.play(scenario, opts)
	s.seen = slices.Compact(slices.Sorted(slices.Values(append(s.seen, out.Seen...))))
	if out.Stall == nil && out.Refusal == "" && !out.Cut {
		s.swept, s.unswept = s.swept+1, s.unswept-1
	}
	if out.Schedule.IsZero() {
		out.Schedule = scenario.Schedule // a worker that died has not said
	}
	s.examine(scenario, out, s.playOptions())
	s.publishProgress()
}

func (s *search) sweepVerdict() (contract.Verdict, string) {
	if s.unswept == 0 {
		return contract.Held, ""
	}
	return contract.NotExercised, fmt.Sprintf("the search ended with %s of the sweep's %s scenarios left, and they may lead to more",
		human.Count(int64(s.unswept)), human.Count(int64(s.swept+s.unswept)))
}
