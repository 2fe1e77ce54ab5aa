package backofftest

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A Config is the settings of one backoff. In Target.Configs, a Factor of zero
// means 2 and a Max of zero means the longest Duration; New is given those. A setting
// that the target has built in may be left out.
type Config struct {
	// Base is the first delay, and is positive. Max is the cap, and at least Base.
	// Budget is the time by which every delay must end, or 0 for no limit.
	Base, Max, Budget time.Duration
	// Factor is at least 1, and plainly 2. Jitter is from 0 to 1: see [JitterMode].
	// Those generated are whole percentages.
	Factor, Jitter float64
}

const (
	year      = 365 * 24 * time.Hour
	forever   = time.Duration(math.MaxInt64)
	maxBudget = 10 * year
	maxFactor = 100
	// mostAttempts bounds Target.MaxAttempts, so that a search can always get there.
	mostAttempts = 10_000
)

var (
	base   = contract.Duration("base", time.Second, 1, forever)
	limit  = contract.Duration("max", time.Minute, 1, forever)
	factor = contract.Float("factor", 2, 1, maxFactor)
	jitter = contract.Float("jitter", 0, 0, 1)
	budget = contract.Duration("budget", 0, 0, maxBudget)
)

func configOf(args contract.Args) Config {
	return Config{Base: base.In(args), Max: limit.In(args), Budget: budget.In(args), Factor: factor.In(args), Jitter: jitter.In(args)}
}

func (c Config) args() contract.Args {
	return contract.Args{base.Is(c.Base), limit.Is(c.Max), factor.Is(c.Factor), jitter.Is(c.Jitter), budget.Is(c.Budget)}
}

// flat reports whether the delays never grow.
func (c Config) flat() bool { return c.Factor == 1 || c.Base == c.Max }

// withBuiltIns overwrites each setting of c that the target lacks or has built in.
func (t *Target) withBuiltIns(c Config) Config {
	switch {
	case t.NoJitter:
		c.Jitter = 0
	case t.FixedJitter > 0:
		c.Jitter = t.FixedJitter
	case t.JitterDuration > 0:
		c.Jitter = 1
	}
	if t.FixedFactor > 0 {
		c.Factor = t.FixedFactor
	}
	if t.NoBudget {
		c.Budget = 0
	}
	if t.NoMax {
		c.Max = forever
	}
	return c
}

// invalidConfigs returns variants of c that each break one rule by the smallest
// margin, in a setting that the target has.
func (t *Target) invalidConfigs(c Config) (all []Config) {
	for _, spoil := range []func(*Config){
		func(c *Config) { c.Base = 0 },
		func(c *Config) { c.Base = -1 },
		func(c *Config) { c.Base = max(c.Base, 2); c.Max = c.Base - 1 },
		func(c *Config) { c.Budget = -1 },
		func(c *Config) { c.Factor = math.Nextafter(1, 0) },
		func(c *Config) { c.Factor = math.NaN() },
		func(c *Config) { c.Jitter = -math.SmallestNonzeroFloat64 },
		func(c *Config) { c.Jitter = math.Nextafter(1, 2) },
		func(c *Config) { c.Jitter = math.NaN() },
	} {
		bad := c
		spoil(&bad)
		bad = t.withBuiltIns(bad)
		if !bad.valid() {
			all = append(all, bad)
		}
	}
	return all
}

func (c Config) valid() bool {
	return 0 < c.Base && c.Base <= c.Max && c.Budget >= 0 && c.Factor >= 1 && c.Jitter >= 0 && c.Jitter <= 1
}

// withDefaults gives a pinned configuration the settings that it leaves out.
func (t *Target) withDefaults(c Config) Config {
	builtIn := t.withBuiltIns(Config{})
	c.Max, c.Jitter, c.Factor = cmp.Or(c.Max, forever), cmp.Or(c.Jitter, builtIn.Jitter), cmp.Or(c.Factor, builtIn.Factor)
	if t.JitterMode == Decorrelated && c.Jitter > 0 {
		c.Factor = cmp.Or(c.Factor, decorrelatedFactor)
	}
	c.Factor = cmp.Or(c.Factor, 2)
	return c
}

func (t *Target) pinned() ([]contract.Args, error) {
	var pinned []contract.Args
	for i, c := range t.Configs {
		c = t.withDefaults(c)
		switch {
		case c.Base <= 0 || c.Max < c.Base:
			return nil, fmt.Errorf("in Configs[%d], Base is %v and Max is %v, want 0 < Base <= Max", i, c.Base, c.Max)
		case !(c.Factor >= 1 && c.Factor <= maxFactor):
			return nil, fmt.Errorf("in Configs[%d], Factor is %v, want 1 to %d", i, c.Factor, maxFactor)
		case !(c.Jitter >= 0 && c.Jitter <= 1):
			return nil, fmt.Errorf("in Configs[%d], Jitter is %v, want 0 to 1", i, c.Jitter)
		case c.Budget < 0 || c.Budget > maxBudget:
			return nil, fmt.Errorf("in Configs[%d], Budget is %v, want 0 to 10 years", i, c.Budget)
		case c != t.withBuiltIns(c):
			return nil, fmt.Errorf("in Configs[%d], it has %+v, want %+v by the settings that it says it lacks or has built in", i, c, t.withBuiltIns(c))
		}
		pinned = append(pinned, c.args())
	}
	return pinned, nil
}

func (t *Target) fit(args contract.Args) contract.Args {
	c := configOf(args)
	c.Max = max(c.Max, c.Base)
	if len(t.Configs) > 0 {
		return t.withBuiltIns(c).args()
	}
	if !t.Extremes {
		c.Base = min(max(c.Base.Truncate(time.Microsecond), time.Microsecond), year)
		c.Max = min(max(c.Max, c.Base), year)
	}
	c.Jitter = math.Abs(math.Round(c.Jitter*100) / 100)
	if !t.JitterMode.hasAmount() {
		c.Jitter = math.Ceil(c.Jitter)
	}
	if t.JitterMode == Decorrelated && t.withBuiltIns(c).Jitter > 0 {
		c.Factor = decorrelatedFactor
	}
	return t.withBuiltIns(c).args()
}
