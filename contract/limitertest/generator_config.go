package limitertest

import (
	"math"
	"time"

	"github.com/shakedown/shakedown/contract"
)

func (t *Target) drawConfig(g *contract.Gen) contract.Args {
	size := 1
	if !t.NoBurst && g.Chance(0.45) {
		size = contract.OneOf(g, 2, 2, 2, 3, 3, 4, 5, 10, 100, int(g.Magnitude(2, 1000)))
	}
	return Config{Rate: t.drawRate(g, size), Burst: size}.args()
}

// fastestTicks is the most a second that are drawn for a stepped bucket. Each may be a
// timer, and costs as much as a step.
const fastestTicks = 10_000

const day = 24 * time.Hour

// drawRate returns a rate that the limiter takes.
func (t *Target) drawRate(g *contract.Gen, burst int) float64 {
	r := t.drawAnyRate(g)
	// A table of keys may be swept every minute, and each sweep of a long window is played.
	if seconds := float64(burst) / r; g.Offers(opAllowKey) && r > 0 && (seconds > day.Seconds() || seconds > 3600 && g.Chance(0.8)) {
		r = 1e9 / float64(max(g.Interval()/time.Duration(burst), 1))
	}
	if !t.takesInterval() {
		return r
	}
	if t.Policy == SteppedBucket && r > fastestTicks || configAt(r, burst).Window() == 0 && g.Chance(0.5) {
		r = 1e9 / float64(g.Interval())
	}
	return t.takenRate(r, burst)
}

func (t *Target) drawAnyRate(g *contract.Gen) float64 {
	switch p := g.Float64(); {
	case t.Extremes && g.Chance(0.25):
		return contract.OneOf(g, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -1, -1e-9, 2e9, 1e10, 1e18, overflowRate, 2*overflowRate)
	case p < 0.55:
		return 1e9 / float64(g.Interval())
	case p < 0.72:
		return float64(contract.OneOf(g, 1, 2, 5, 10, 20, 50, 100, 1000, g.Magnitude(1, 10_000)))
	case p < 0.87: // as arithmetic leaves them: so many a minute, one in 1.3 seconds, or anything
		return contract.OneOf(g, float64(g.Magnitude(1, 1000))/60, 10/float64(1+g.IntN(100)), math.Pow(10, 6*g.Float64()-3))
	case p < 0.92:
		return 0
	case p < 0.96:
		return contract.OneOf(g, 1e-4, 1e-6, 1e-9, 1e-12, 1e-18, 1e-300, math.SmallestNonzeroFloat64)
	}
	return contract.OneOf(g, 1e6, 1e8, 1e9, float64(g.Magnitude(10_000, 1e9)))
}
