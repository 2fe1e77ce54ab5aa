package runner

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/impl/interval"
)

// limiter is the part of [rate.Limiter] that a pace uses.
type limiter interface {
	AllowN(now time.Time, n int) bool
	ReserveN(now time.Time, n int) *rate.Reservation
	TokensAt(now time.Time) float64
}

// A pace decides when a run may start. Its limiter can bring a run forward, but
// cannot hold one back for longer than Min: that much is known from the clock
// alone. So a limiter that drifts or jams costs the burst, and nothing else.
type pace struct {
	min     time.Duration
	fromEnd bool
	rate    float64
	limiter limiter // nil if there is nothing to save up
	// free is the time from which a run is allowed whatever the limiter says.
	free time.Time
}

func newPace(c Config) pace {
	p := pace{min: c.Min, fromEnd: c.FromEnd, rate: interval.Rate(c.Min)}
	if c.Min > 0 && !c.FromEnd {
		p.limiter = rate.NewLimiter(rate.Limit(p.rate), max(c.Burst, 1))
	}
	return p
}

// admit returns 0 and counts a run as started, or a positive time to wait.
func (p *pace) admit(now time.Time) time.Duration {
	allowed := p.limiter != nil && p.limiter.AllowN(now, 1)
	if !allowed && now.Before(p.free) {
		return p.wait(now)
	}
	if !allowed && p.limiter != nil {
		// Overruled, the limiter is still charged: if it was only a rounding
		// error short, it would otherwise grant the same token again.
		p.limiter.ReserveN(now, 1)
	}
	p.free = now.Add(p.min)
	return 0
}

// ended notes the end of a run.
func (p *pace) ended(now time.Time) {
	if p.fromEnd {
		p.free = now.Add(p.min)
	}
}

// wait returns the time until it is worth asking again.
func (p *pace) wait(now time.Time) time.Duration {
	longest := p.free.Sub(now)
	if p.limiter == nil {
		return longest
	}
	// The floor keeps a limiter that is forever nearly ready from being polled hard.
	estimate := interval.ToEarn(1-p.limiter.TokensAt(now), p.rate)
	return min(max(estimate, time.Millisecond), longest)
}
