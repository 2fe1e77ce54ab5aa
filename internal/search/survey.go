package search

import (
	"math/rand/v2"
	"slices"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
)

// A survey draws up to surveyDraws configurations, within one part in surveyShare of the
// search's work.
const surveyDraws, surveyShare = 400, 10

// learn takes in an answer that the traits did not foresee. The first is a refusal, so a
// target that refuses nothing pays for no survey.
func (s *search) learn(a play.Answer) {
	surveyed := s.answers != nil
	s.answers = append(s.answers, a)
	if !surveyed {
		s.survey()
	}
	s.refused = s.plan.RefusedSpans(s.answers)
}

// survey builds the target with many configurations and no steps, to see which it takes.
func (s *search) survey() {
	work := s.plannedWork()
	if s.Budget > 0 {
		work = min(work, s.Budget)
	}
	rng, end := rand.New(rand.NewPCG(0, 1)), s.replayed+s.timeLost+work/surveyShare
	for n := 0; n < surveyDraws && s.replayed+s.timeLost < end && !s.halted() && !s.baseless && !s.reached(); n++ {
		config := s.plan.DrawnConfig(rng)
		if i := slices.IndexFunc(s.answers, func(a play.Answer) bool { return a.Config.Equal(config) }); i >= 0 {
			s.answers = append(s.answers, s.answers[i])
			continue
		}
		scenario, opts := contract.Scenario{Config: config}, s.playOptions()
		out := s.play(scenario, opts)
		s.examine(scenario, out, opts)
		s.answers = append(s.answers, answerOf(scenario, out))
	}
}

func answerOf(scenario contract.Scenario, out *play.Outcome) play.Answer {
	return play.Answer{Config: scenario.Config, Refused: out.Refusal != ""}
}
