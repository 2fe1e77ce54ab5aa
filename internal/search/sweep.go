package search

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/text/human"
)

// A sweep is how far a search has come with the scenarios that its contract wants played.
type sweep struct {
	// begun is false in a replay or a fuzz test, which have none.
	begun bool
	// played counts those that were played to their end, and left the others.
	played, left int
	took         time.Duration
	// gap is the first thing that a scenario has had to leave out.
	gap string
	// seen has each scenario that has been listed, by its steps, with the sites that it has shown.
	seen map[string][]string
}

const (
	// sweepAllowance is the work that one of them may take.
	sweepAllowance = 10 * time.Second
	// longestSweep leaves a test time to report before go test's own limit of ten minutes.
	longestSweep = 8 * time.Minute
)

// sweeps yields them in rounds, as each may show new places for a fault.
func (s *search) sweeps(yield func(*draw) bool) {
	if s.plan.Sweep == nil {
		return
	}
	s.sweep.begun, s.sweep.seen = true, map[string][]string{}
	rng := rand.New(rand.NewPCG(uint64(s.Seed), 1))
	config := s.sweepConfig(rng)
	began, before, shrinking := time.Now(), s.tally.Work, s.shrinking
	for round := s.nextRound(rng, config); len(round) > 0; round = s.nextRound(rng, config) {
		s.sweep.left += len(round)
		for _, scenario := range round {
			if s.decided() || s.budgeted() && s.remaining() <= 0 || !s.budgeted() && time.Since(began) > longestSweep {
				break
			}
			d := s.single(scenario)
			d.opts.Sweeping, d.opts.Allowance = true, sweepAllowance
			yield(d)
			s.countSwept(scenario, d.outcome)
			s.sweep.took = time.Since(began) - (s.shrinking - shrinking)
			s.publishProgress()
		}
	}
	if !s.budgeted() { // it comes on top of the search's fixed work
		s.tally.Work = before
	}
}

func (s *search) budgeted() bool { return s.Budget > 0 || s.Effort < 1 }

func (s *search) sweepConfig(rng *rand.Rand) contract.Args {
	switch {
	case len(s.plan.Pinned) > 0:
		return s.plan.Pinned[0]
	case s.usersConfig():
		return s.plan.DrawnConfig(rng)
	}
	return s.plan.Fitted(nil)
}

// usersConfig reports whether configurations are pinned, or come from the user's generator.
func (s *search) usersConfig() bool {
	return len(s.plan.Pinned) > 0 || s.Generators != nil && s.Generators.DrawsConfig()
}

// nextRound returns the scenarios that no earlier round has had.
func (s *search) nextRound(rng *rand.Rand, config contract.Args) (round []contract.Scenario) {
	traits := s.traits()
	seenBy := func(steps []contract.Step) []string { return s.sweep.seen[fmt.Sprint(steps)] }
	for _, steps := range s.plan.Sweep(&contract.Gen{Rand: rng, Config: config, Lacking: traits.Lacking, Seen: traits.Seen, SeenBy: seenBy}) {
		key := fmt.Sprint(steps)
		if _, listed := s.sweep.seen[key]; !listed {
			s.sweep.seen[key] = nil
			round = append(round, contract.Scenario{Config: config, Steps: steps, Schedule: play.DrawSchedule(rng)})
		}
	}
	if s.Soak != 0 { // each search is short, and together they must reach them all
		rng.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
	}
	return round
}

func (s *search) countSwept(scenario contract.Scenario, out *play.Outcome) {
	s.sweep.seen[fmt.Sprint(scenario.Steps)] = out.Seen
	s.seen = slices.Compact(slices.Sorted(slices.Values(append(s.seen, out.Seen...))))
	s.sweep.gap = cmp.Or(s.sweep.gap, out.Unswept)
	if out.Stall == nil && out.Refusal == "" && !out.Cut {
		s.sweep.played++
		s.sweep.left--
	}
}

func (w sweep) verdict() (contract.Verdict, string) {
	var reasons []string
	if w.left > 0 {
		reasons = append(reasons, fmt.Sprintf("the search ended with %s of the sweep's %s scenarios left, and they may lead to more",
			human.Count(int64(w.left)), human.Count(int64(w.played+w.left))))
	}
	if w.gap != "" {
		reasons = append(reasons, w.gap)
	}
	if reasons == nil {
		return contract.Held, ""
	}
	return contract.NotExercised, strings.Join(reasons, "; ")
}
