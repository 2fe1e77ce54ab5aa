package sim

import (
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// raceCost is mostly the wait at the gate for a second thread to wake.
	raceCost = 50 * time.Microsecond
	// gateSpins bounds that wait at about 100µs. A tenth of it is over before
	// most threads have woken, and ten times as much lands no more races.
	gateSpins = 200_000
)

// startRace starts the calls that have lined up. Goroutines that are merely
// started in a row mostly run in a row, as waking a second thread takes longer
// than the calls do. So each spins at a gate until another thread is there too.
func (w *World) startRace() {
	calls := w.lineup
	w.lineup, w.racing = nil, false
	if len(calls) == 0 {
		return
	}
	w.Spend(raceCost)
	rand.Shuffle(len(calls), func(i, j int) { calls[i], calls[j] = calls[j], calls[i] })
	quorum := int32(min(len(calls), runtime.GOMAXPROCS(0)))
	var arrived atomic.Int32
	for _, f := range calls {
		// The last to arrive has a head start, which a random stagger evens out.
		stagger := rand.IntN(1 << rand.IntN(11))
		go w.call(func() {
			arrived.Add(1)
			for spins := 0; arrived.Load() < quorum && spins < gateSpins; spins++ {
				continue
			}
			for range stagger {
				arrived.Load()
			}
			f()
		})
	}
}
