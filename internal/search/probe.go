package search

import (
	"math/rand/v2"
	"slices"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
)

// learnt is what building the target has shown, which its generators need to know.
type learnt struct {
	// seen holds the sites that it has reported.
	seen []string
	// answers holds some configurations that it took or refused, and refused what they show.
	answers []play.Answer
	refused []play.Span
}

func (s *search) traits() play.Traits {
	return play.Traits{
		Lacking: slices.Clone(s.tally.Lacking), Seen: slices.Compact(slices.Sorted(slices.Values(s.seen))),
		Refused: s.refused, Surveyed: s.answers != nil,
	}
}

// probes builds the target a few times with no steps, to learn what it offers.
func (s *search) probes(yield func(*draw) bool) {
	const tries = 200
	wanted := min(8, 1+8*len(s.plan.Config))
	rng := rand.New(rand.NewPCG(0, 0))
	pinned, accepted := int64(len(s.plan.Pinned)), 0
	for i := int64(0); !s.halted() && !s.reached() && s.timeLost < defaultWork && (i < pinned || pinned == 0 && i < tries && accepted < wanted); i++ {
		d := s.single(contract.Scenario{Config: s.plan.Draw(rng, i, play.Traits{Refused: s.refused}).Config})
		yield(d)
		s.seen = append(s.seen, d.outcome.Seen...)
		for _, f := range d.outcome.Findings {
			if inv := s.plan.Invariant(f.Invariant); inv != nil && inv.Premise {
				s.doubt, s.cannotJudge = f.Invariant+" is broken, and all else rests on it", true
			}
		}
		switch {
		case d.outcome.Refusal == "":
			accepted++
		case pinned > 0:
			s.doubt = "the target refused a pinned configuration " + d.outcome.Refusal
		case s.answers == nil:
			s.learn(d.outcome.Answer(d.scenario), yield)
		}
	}
}

// learn takes in an answer that the traits did not foresee. The first is a refusal, so a
// target that refuses nothing pays for no survey.
func (s *search) learn(a play.Answer, yield func(*draw) bool) {
	surveyed := s.answers != nil
	s.answers = append(s.answers, a)
	if !surveyed {
		s.survey(yield)
	}
	s.refused = s.plan.RefusedSpans(s.answers)
}

// A survey draws up to surveyDraws configurations, within one part in surveyShare of the
// search's work.
const surveyDraws, surveyShare = 400, 10

// survey builds the target with many configurations and no steps, to see which it takes.
func (s *search) survey(yield func(*draw) bool) {
	work := s.plannedWork()
	if s.Budget > 0 {
		work = min(work, s.Budget)
	}
	rng, end := rand.New(rand.NewPCG(0, 1)), s.replayed+s.timeLost+work/surveyShare
	for n := 0; n < surveyDraws && s.replayed+s.timeLost < end && !s.decided(); n++ {
		config := s.plan.DrawnConfig(rng)
		if i := slices.IndexFunc(s.answers, func(a play.Answer) bool { return a.Config.Equal(config) }); i >= 0 {
			s.answers = append(s.answers, s.answers[i])
			continue
		}
		d := s.single(contract.Scenario{Config: config})
		yield(d)
		s.answers = append(s.answers, d.outcome.Answer(d.scenario))
	}
}
