package intervaltest

import (
	"slices"

	"github.com/shakedown/shakedown/contract"
)

var (
	withinError = &contract.Invariant{
		Name:      "interval.within-error",
		Guarantee: "Each result is within the tolerance of its exact value: by default one part in 1e12, and 2ns.",
	}
	monotonic = &contract.Invariant{
		Name:      "interval.monotonic",
		Guarantee: "A change in an argument, however small, never moves the result the wrong way.",
	}
	noOverflow = &contract.Invariant{
		Name:      "interval.no-overflow",
		Guarantee: "No result is negative or NaN, and one too long for a Duration saturates.",
		Unmet:     "no call came to the end of a Duration's range, or within half of Longest",
	}
	noDrift = &contract.Invariant{
		Name:      "interval.no-drift",
		Guarantee: "Converting there and back does not lose, or gain, a little more each time.",
		Unmet:     "no round trip began from 10µs or more, which needs a Longest of twice that",
	}
	tamesNonsense = &contract.Invariant{
		Name:      "interval.tames-nonsense",
		Guarantee: "NaN, infinite and negative arguments and zero divisors never give a result that is negative or NaN.",
	}
)

func (t *Target) invariants() []*contract.Invariant {
	all, ops := []*contract.Invariant{withinError, monotonic, noOverflow}, t.ops()
	if slices.Contains(ops, opRateTrips) || slices.Contains(ops, opTokenTrips) {
		all = append(all, noDrift)
	}
	if t.Nonsense && !slices.Equal(ops, []*contract.Op{opBackoff}) {
		all = append(all, tamesNonsense)
	}
	return all
}
