package play

import (
	"math/rand/v2"
	"path"
	"slices"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/report"
)

// mix is the strategies that a search draws from. Each finds what the others miss,
// and the first needs the fewest pauses for it.
var mix = []contract.Strategy{contract.Sites, contract.Sites, contract.Sites, contract.POS, contract.POS, contract.PCT}

// DrawSchedule returns a schedule that pauses goroutines.
func DrawSchedule(rng *rand.Rand) contract.Schedule {
	return contract.Schedule{Seed: rng.Uint32(), Strategy: mix[rng.IntN(len(mix))]}
}

// Races reports whether the steps are a race: some are played together, or the
// contract is about nothing but the schedule.
func (p *Plan) Races(steps []contract.Step) bool {
	return p.MaxDelay > 0 || Together(steps)
}

// Together reports whether any of the steps are played together.
func Together(steps []contract.Step) bool {
	return slices.ContainsFunc(steps, func(s contract.Step) bool { return s.IsTogether() || Together(s.Steps) })
}

func toRuntime(s contract.Schedule) sched.Schedule {
	out := sched.Schedule{Seed: uint64(s.Seed)}
	switch s.Strategy {
	case contract.Sites:
		out.Strategy = sched.Sites
	case contract.POS:
		out.Strategy = sched.POS
	case contract.PCT:
		out.Strategy = sched.PCT
	}
	for _, p := range s.Pauses {
		out.Pauses = append(out.Pauses, sched.Pause{Place: sched.Place{File: p.File, Line: p.Line}, Visit: p.Visit, Sleep: p.Sleep})
	}
	return out
}

// followed returns the schedule of a run with its pauses listed, if they were few enough to keep.
func followed(s contract.Schedule, end sim.Ending) contract.Schedule {
	if end.Pauses == nil {
		return s
	}
	listed := contract.Schedule{Seed: s.Seed}
	for _, p := range end.Pauses {
		listed.Pauses = append(listed.Pauses, contract.Pause{File: path.Base(p.File), Line: p.Line, Visit: p.Visit, Sleep: p.Sleep})
	}
	return listed
}

func story(lines []sim.Line) (events []report.Event) {
	for _, l := range lines {
		events = append(events, report.Event{At: l.At, Lane: l.Who, Place: l.Where, Text: l.Text, Forced: l.Forced})
	}
	return events
}
