package runnertest

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A Config is the settings of one runner.
type Config struct {
	// Min is the least time between runs, up to a week. Zero means no limit.
	// For a debouncer it is the time that must pass with no trigger.
	Min time.Duration
	// Max is the longest time without a run, from Min to a year. For a debouncer it is
	// the longest that a trigger may wait.
	Max time.Duration
	// Retry is the time from the end of a failed run to the next, for a target
	// that RetriesOnError. Min and Max take precedence.
	Retry time.Duration
	// Burst is how many runs may follow each other at once, up to 1,000. New
	// always gets at least 1; in Target.Configs, 0 means 1.
	Burst int
}

// The limits keep every sum of times in a scenario within a time.Duration.
const (
	day      = 24 * time.Hour
	week     = 7 * day
	year     = 365 * day
	maxBurst = 1000
)

var (
	minimum = contract.Duration("min", time.Second, 0, week)
	maximum = contract.Duration("max", 10*time.Second, time.Microsecond, year)
	retry   = contract.Duration("retry", 0, 0, year)
	burst   = contract.Int("burst", 1, 1, maxBurst)
)

func configOf(args contract.Args) Config {
	return Config{Min: minimum.In(args), Max: maximum.In(args), Retry: retry.In(args), Burst: burst.In(args)}
}

func (c Config) args() contract.Args {
	args := contract.Args{minimum.Is(c.Min), maximum.Is(c.Max), burst.Is(c.Burst)}
	if c.Retry != 0 {
		args = append(args, retry.Is(c.Retry))
	}
	return args
}

// invalidConfigs returns configurations like c that each break one rule, by as little as can be.
func (t *Target) invalidConfigs(c Config) (all []Config) {
	spoilers := []func(*Config){func(c *Config) { c.Retry = -1 }}
	if !t.NoMin {
		spoilers = append(spoilers, func(c *Config) { c.Min = -1 })
	}
	if !t.NoMax {
		spoilers = append(spoilers, func(c *Config) { c.Min, c.Max = 0, 0 })
	}
	if !t.NoMin && !t.NoMax {
		spoilers = append(spoilers, func(c *Config) { c.Min = c.Max + 1 })
	}
	if !t.NoBurst && t.Gap != Debounced {
		spoilers = append(spoilers, func(c *Config) { c.Burst = -1 })
	}
	if !t.NoBurst && t.Gap == EndToStart {
		spoilers = append(spoilers, func(c *Config) { c.Burst = 2 })
	}
	for _, spoil := range spoilers {
		all = append(all, c)
		spoil(&all[len(all)-1])
	}
	return all
}

func (t *Target) pinned() ([]contract.Args, error) {
	var pinned []contract.Args
	for i, c := range t.Configs {
		if t.NoMax && c.Max == 0 {
			c.Max = t.rounded(max(10*c.Min, time.Second))
		}
		switch {
		case c.Min < 0 || c.Min > week:
			return nil, fmt.Errorf("in Configs[%d], Min is %s, want 0 to %s", i, show(c.Min), show(week))
		case c.Max < time.Microsecond || c.Max > year:
			return nil, fmt.Errorf("in Configs[%d], Max is %s, want 1µs to %s", i, show(c.Max), show(year))
		case c.Max < c.Min:
			return nil, fmt.Errorf("in Configs[%d], Max is %s, want at least Min (%s)", i, show(c.Max), show(c.Min))
		case c.Retry < 0 || c.Retry > year:
			return nil, fmt.Errorf("in Configs[%d], Retry is %s, want 0 to %s", i, show(c.Retry), show(year))
		case c.Retry == 0 && t.RetriesOnError:
			return nil, fmt.Errorf("in Configs[%d], Retry is 0, want it positive, as the target sets RetriesOnError", i)
		case c.Burst < 0 || c.Burst > maxBurst:
			return nil, fmt.Errorf("in Configs[%d], Burst is %d, want 1 to %d", i, c.Burst, maxBurst)
		case c.Burst > 1 && t.Gap != StartToStart:
			return nil, fmt.Errorf("in Configs[%d], Burst is %d, want 1, as Gap is %v", i, c.Burst, t.Gap)
		case c.Burst > 1 && t.NoBurst:
			return nil, fmt.Errorf("in Configs[%d], Burst is %d, want 1, as the target sets NoBurst", i, c.Burst)
		case c.Min > 0 && t.NoMin:
			return nil, fmt.Errorf("in Configs[%d], Min is %s, want 0, as the target sets NoMin", i, show(c.Min))
		case c.Min != t.rounded(c.Min) || c.Max != t.rounded(c.Max) || c.Retry != t.rounded(c.Retry):
			return nil, fmt.Errorf("in Configs[%d], it has %+v, want multiples of its Resolution, %s", i, c, show(t.Resolution))
		}
		pinned = append(pinned, c.args())
	}
	return pinned, nil
}

// fit returns the valid configuration nearest to args.
func (t *Target) fit(args contract.Args) contract.Args {
	c := configOf(args)
	if t.NoMin {
		c.Min = 0
	}
	c.Max = max(c.Max, c.Min)
	if t.Gap != StartToStart || t.NoBurst {
		c.Burst = 1
	}
	if t.RetriesOnError && c.Retry == 0 {
		c.Retry = min(time.Second, c.Max)
	}
	c.Min, c.Max, c.Retry = t.rounded(c.Min), t.rounded(c.Max), t.rounded(c.Retry)
	return c.args()
}

// rounded returns a multiple of the Resolution near d, and 0 only for 0.
func (t *Target) rounded(d time.Duration) time.Duration {
	if d == 0 {
		return 0
	}
	return max(d.Truncate(t.Resolution), t.Resolution)
}

// tolerance is how far a boundary that is d away may move. A rate kept in a
// float32 is good to about a tenth of this.
func tolerance(d time.Duration) time.Duration { return d/1e6 + 2 }

// grace is how late a run that waited for the rate limit may be. A runner that
// is refused just short of the boundary does well to wait a moment, not spin.
const grace = time.Millisecond

// rest is the longest that the rate limit can hold a run back after the last one ends.
func (c Config) rest() time.Duration { return c.Min + tolerance(c.Min) + grace }
