package search

import (
	"time"

	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/sim"
)

const (
	// defaultWork is the estimated CPU time of a search with no budget.
	defaultWork = 2 * time.Second
	// A search with a budget does a quarter of it in work, up to leastWork, even
	// if that takes it maxOvertime longer.
	leastWork, maxOvertime = 50 * time.Millisecond, 2 * time.Second
)

// effort is what a search has done and spent. Work is estimated CPU time, which is the
// same on every machine. The rest is measured.
type effort struct {
	tally play.Tally
	// replayed is the work of all scenarios that were not in a batch, and extraWork the
	// part of it that went on looking for further causes.
	replayed, extraWork time.Duration

	began time.Time
	// shrinking is the real time that has gone on violations.
	shrinking time.Duration
	// cpu is what the batches have used, and slowestBatch the most that one has.
	cpu, slowestBatch time.Duration
}

// remaining returns how much work may still be done.
func (s *search) remaining() time.Duration {
	if s.decided() {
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
	if s.tooSlow() {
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

// tooSlow reports whether the target is so much slower than estimated that the real
// clock must end the search. Only then does the machine decide how much is played.
func (s *search) tooSlow() bool {
	work := s.plannedWork() * sim.Slowdown
	// One batch may have had set-up that is done once.
	return s.Budget == 0 && (s.cpu-s.slowestBatch > 5*work+2*time.Second || time.Since(s.began)-s.shrinking-s.sweep.took > 2*time.Minute+60*work)
}
