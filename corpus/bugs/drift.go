package bugs

import (
	"sync"
	"time"
)

// driftingBucket is a token bucket that caps the elapsed time at the time it
// takes to fill. That time is truncated to nanoseconds and turned back into
// tokens, and each round trip can lose a sliver. A request passes while the
// missing sliver is worth less than a nanosecond, so the debt is carried on
// until it is worth one. From then on every request is refused.
type driftingBucket struct {
	mu     sync.Mutex
	rate   float64
	burst  float64
	tokens float64
	last   time.Time
}

// newDriftingBucket computes its rate in float32, as the runner of the incident did.
// The bucket starts empty but long idle, so its first call fills it.
func newDriftingBucket(every time.Duration, burst int) *driftingBucket {
	rate := float64(float32(time.Second) / float32(every))
	return &driftingBucket{rate: rate, burst: float64(burst)}
}

func (b *driftingBucket) allowN(now time.Time, n int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	elapsed := min(now.Sub(b.last), b.timeToEarn(b.burst-b.tokens))
	left := min(b.tokens+b.earnedIn(elapsed), b.burst) - float64(n)
	if float64(n) > b.burst || b.timeToEarn(-left) > 0 {
		return false
	}
	b.tokens, b.last = left, now
	return true
}

func (b *driftingBucket) timeToEarn(tokens float64) time.Duration {
	return time.Duration(1e9 * (tokens / b.rate))
}

// The conversions keep a compiler from fusing the multiply and the add, which
// would round differently.
func (b *driftingBucket) earnedIn(d time.Duration) float64 {
	return float64(float64(d/time.Second)*b.rate) + float64(float64(d%time.Second)*b.rate)/1e9
}
