package runtime

import (
	"internal/runtime/maps"
	_ "unsafe" // for go:linkname
)

// batonRanges follows the loops over maps that a player's goroutine makes outside the bubble.
type batonRanges struct {
	// begun numbers the latest, and asked is what it was at the last call of batonMapLoops.
	begun, asked uint32
	// resumed numbers one from before that call which has come to another entry since.
	resumed uint32
}

// batonRangeBegins numbers a loop, or returns 0 for one that is not followed.
//
//go:linkname batonRangeBegins
func batonRangeBegins() uint32 {
	gp := getg()
	if !batonPlayer || gp.bubble != nil {
		return 0
	}
	gp.baton.ranges.begun++
	return gp.baton.ranges.begun
}

func batonRangeMoved(it *maps.Iter) {
	gp := getg()
	if !batonPlayer || gp.bubble != nil {
		return
	}
	switch r, loop := &gp.baton.ranges, it.BatonLoop(); {
	case loop > r.asked:
	case it.Key() != nil:
		r.resumed = loop
	case r.resumed == loop:
		r.resumed = 0
	}
}

func batonMapLoops() (begun, resumed uint32) {
	r := &getg().baton.ranges
	resumed, r.resumed, r.asked = r.resumed, 0, r.begun
	return r.begun, resumed
}
