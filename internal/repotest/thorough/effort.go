package thorough

import "github.com/shakedown/shakedown/internal/sim"

// Effort returns the effort for a search of correct code: full when the slow proofs are
// wanted, and otherwise a third of that. The race detector has cut the work already.
func Effort(full float64) float64 {
	if On() || sim.Slowdown > 1 {
		return full
	}
	return full / 3
}

// Share returns the effort for a search that is costly at the default: 1 when the slow proofs
// are wanted, and otherwise the share given.
func Share(quick float64) float64 {
	if On() {
		return 1
	}
	return quick
}
