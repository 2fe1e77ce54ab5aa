package limitertest

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

// A Config is the settings of one limiter. In Target.Configs, set either Rate
// or Every, and the other is derived.
type Config struct {
	// Rate is in tokens a second.
	Rate float64
	// Every is 1/Rate if that is a whole number of nanoseconds, and otherwise 0.
	Every time.Duration
	// Burst is at least 1.
	Burst int
}

// Window returns Burst times Every, the time in which Burst tokens are earned. It is
// 0 if Every is, or if that is longer than a scenario can be: see Target.TakesInterval.
func (c Config) Window() time.Duration {
	if c.Burst < 1 || c.Every > contract.Horizon/time.Duration(c.Burst) {
		return 0
	}
	return c.Every * time.Duration(c.Burst)
}

const maxBurst = 1_000_000_000

var (
	rate  = contract.Rate("rate", 1, math.Inf(-1), math.Inf(1))
	burst = contract.Int("burst", 1, 1, maxBurst)
)

func configOf(args contract.Args) Config { return configAt(rate.In(args), burst.In(args)) }

func configAt(rate float64, burst int) Config {
	return Config{Rate: rate, Every: human.Every(rate), Burst: burst}
}

func (c Config) args() contract.Args { return contract.Args{rate.Is(c.Rate), burst.Is(c.Burst)} }

func (t *Target) pinned() ([]contract.Args, error) {
	var pinned []contract.Args
	for i, c := range t.Configs {
		derived := 1e9 / float64(c.Every)
		switch {
		case c.Every < 0:
			return nil, fmt.Errorf("in Configs[%d], Every is %v, want it positive", i, c.Every)
		case c.Every > 0 && c.Rate != 0 && !(math.Abs(c.Rate/derived-1) < 1e-12):
			return nil, fmt.Errorf("in Configs[%d], Rate %v conflicts with Every %v, which is %v a second; set only one", i, c.Rate, c.Every, derived)
		case c.Burst < 1 || c.Burst > maxBurst:
			return nil, fmt.Errorf("in Configs[%d], Burst is %d, want 1 to %d", i, c.Burst, maxBurst)
		case c.Burst > 1 && t.NoBurst:
			return nil, fmt.Errorf("in Configs[%d], Burst is %d, want 1 with NoBurst set", i, c.Burst)
		case c.Every > 0:
			c.Rate = derived
		}
		if t.takesInterval() && withInterval(c.Rate, c.Burst) == 0 {
			return nil, fmt.Errorf("in Configs[%d], Rate is %v and Burst %d, want an interval of 1ns or more and a window of up to a century, "+
				"as the limiter takes an interval", i, c.Rate, c.Burst)
		}
		if extreme(c.Rate, c.Burst) && !t.Extremes {
			return nil, fmt.Errorf("in Configs[%d], a Rate of %v is checked only with Extremes set", i, c.Rate)
		}
		pinned = append(pinned, c.args())
	}
	return pinned, nil
}

// overflowRate is the rate whose interval is one more than a Duration holds.
const overflowRate = 1e9 / (1 << 63)

// extreme reports whether no nanosecond clock can be expected to keep the rate.
func extreme(rate float64, burst int) bool {
	tokens := rate / overflowRate // as many take exactly too long to earn
	whole := math.Round(tokens)
	return !(rate >= 0 && rate <= 1e9) || whole >= 1 && whole <= float64(min(burst, 1000)+1) && math.Abs(tokens/whole-1) < 1e-6
}

func (t *Target) fit(args contract.Args) contract.Args {
	c := configOf(args)
	if r := t.fitRate(c.Rate, c.Burst); math.Float64bits(r) != math.Float64bits(c.Rate) {
		return args.With(rate.Is(r))
	}
	return args
}

// taken returns the settings nearest to args that the limiter takes. They are not left to
// Spec.Fit, so that a scenario which was saved before a declaration still plays after it.
func (t *Target) taken(args contract.Args) Config {
	size := burst.In(args)
	if t.NoBurst {
		size = 1
	}
	return configAt(t.takenRate(rate.In(args), size), size)
}

func (t *Target) takenRate(r float64, burst int) float64 {
	if !t.takesInterval() {
		return t.fitRate(r, burst)
	}
	return cmp.Or(withInterval(r, burst), 1)
}

// withInterval rounds r to a rate that has Every and Window, or returns 0 if none is near.
func withInterval(r float64, burst int) float64 {
	for _, near := range []float64{r, 1e9 / math.Round(1e9/r)} {
		if configAt(near, burst).Window() > 0 {
			return near
		}
	}
	return 0
}

// fitRate returns r if the target is to be tried with it, or else the nearest that is.
func (t *Target) fitRate(r float64, burst int) float64 {
	switch {
	case r == 0:
		return 0 // and not -0
	case t.Extremes || !extreme(r, burst):
		return r
	case r > 1e9:
		return 1e9
	}
	return 0
}
