package search

import (
	"errors"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/worker"
)

// A draw is what a source wants played next: one scenario, or a batch that the worker
// draws by number. Its source may read it again once it has been played.
//
// A search is over when its source returns, so no source looks at what yield says.
type draw struct {
	opts  play.Options
	batch *worker.Batch
	// Of a batch, these come to hold the scenario that needs looking into. The outcome
	// stays nil if none does.
	scenario contract.Scenario
	outcome  *play.Outcome
}

func (s *search) single(scenario contract.Scenario) *draw {
	return &draw{opts: s.playOptions(), scenario: scenario}
}

// draws is the source of a property search: the probes, the contract's sweep, and then
// random scenarios until the work is done.
func (s *search) draws(yield func(*draw) bool) {
	s.publish(true)
	s.probes(yield)
	s.sweeps(yield)
	s.batches(yield)
	s.checkRefusals()
}

func (s *search) batches(yield func(*draw) bool) {
	b := worker.Batch{Draw: worker.Draw{Seed: s.Seed, Traits: s.traits()}}
	if n := min(max(s.Seed, 1), 1000); s.Soak != 0 {
		// Each of a soak's searches is short. Together they must reach what a long one does.
		b.From = n * (n - 1) / 2
	}
	for b.Work = s.remaining(); b.Work > 0; b.Work = s.remaining() {
		b.Known = s.known()
		d := &draw{opts: s.playOptions(), batch: &b}
		d.opts.Skim = !s.hasStalled
		yield(d)
		if d.outcome != nil && s.plan.Surprises(b.Traits, d.outcome.Answer(d.scenario)) {
			s.learn(d.outcome.Answer(d.scenario), yield)
		}
		b.Refused, b.Surveyed = s.refused, s.answers != nil
		s.publishProgress()
	}
}

func (s *search) checkRefusals() {
	if s.tally.Scenarios == 0 && s.discarded == 0 && s.tally.Refused > 0 && s.testEnded == "" {
		s.fail(errors.New("it refused every configuration, for example " + s.tally.Refusal))
	}
}
