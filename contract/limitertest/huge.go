package limitertest

import (
	"math"
	"time"
)

// askHuge makes a request that no burst covers. The ideal limiters are not told of it, so any
// trace that it leaves shows in the answers that follow.
func (d *driver) askHuge(overflows string) {
	if d.ceiling.unlimited {
		return
	}
	req := d.answered(request{at: d.now, n: hugeRequest(overflows, d.rate)})
	d.lastSeen = max(d.lastSeen, req.at)
	if req.admitted {
		d.run.Fail(extremeRequests, "admitted %d, want it refused: the burst is %d", req.n, d.config.Burst)
		d.run.Stop() // there is no telling what it has left
		return
	}
	d.run.Pass(extremeRequests)
	d.remember(req)
}

// hugeRequest returns a number of tokens that looks small or negative once it has been added
// to a count, multiplied by the interval, or cut to 32 bits.
func hugeRequest(overflows string, rate float64) int {
	n := math.Inf(1)
	switch overflows {
	case "duration":
		n = 1.5 * time.Duration(math.MaxInt64).Seconds() * rate
	case "32-bits":
		n = 1<<32 + 1
	}
	if n < math.MaxInt {
		return int(max(n, 2*maxBurst))
	}
	return math.MaxInt
}
