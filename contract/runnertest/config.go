package runnertest

import (
	"errors"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/human"
)

// A Config is the settings of one runner.
type Config struct {
	// Min is the least time between runs, up to a week. Zero means no limit.
	Min time.Duration
	// Max is the longest time without a run, from Min to a year.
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
	day       = 24 * time.Hour
	week      = 7 * day
	year      = 365 * day
	mostBurst = 1000
)

var (
	minParam   = contract.Duration("min", time.Second, 0, week)
	maxParam   = contract.Duration("max", 10*time.Second, time.Microsecond, year)
	retryParam = contract.Duration("retry", 0, 0, year)
	burstParam = contract.Int("burst", 1, 1, mostBurst)
)

func configOf(args contract.Args) Config {
	return Config{Min: minParam.In(args), Max: maxParam.In(args), Retry: retryParam.In(args), Burst: burstParam.In(args)}
}

func (c Config) args() contract.Args {
	args := contract.Args{minParam.Is(c.Min), maxParam.Is(c.Max), burstParam.Is(c.Burst)}
	if c.Retry != 0 {
		args = append(args, retryParam.Is(c.Retry))
	}
	return args
}

// validate says what is wrong with a pinned configuration.
func (t Target) validate(c Config) error {
	switch {
	case c.Min < 0 || c.Min > week:
		return fmt.Errorf("want Min from 0 to %s, got %s", human.Duration(week), human.Duration(c.Min))
	case c.Max < time.Microsecond || c.Max > year:
		return fmt.Errorf("want Max from 1µs to %s, got %s", human.Duration(year), human.Duration(c.Max))
	case c.Max < c.Min:
		return fmt.Errorf("want Max of at least Min (%s), got %s", human.Duration(c.Min), human.Duration(c.Max))
	case c.Retry < 0 || c.Retry > year:
		return fmt.Errorf("want Retry from 0 to %s, got %s", human.Duration(year), human.Duration(c.Retry))
	case c.Retry == 0 && t.RetriesOnError:
		return errors.New("want a positive Retry, as the target sets RetriesOnError")
	case c.Burst < 0 || c.Burst > mostBurst:
		return fmt.Errorf("want Burst from 1 to %d, got %d", mostBurst, c.Burst)
	case c.Burst > 1 && t.Gap == EndToStart:
		return fmt.Errorf("want Burst 1, as Gap is EndToStart, got %d", c.Burst)
	}
	return nil
}

// fit returns the valid configuration nearest to args.
func (t Target) fit(args contract.Args) contract.Args {
	c := configOf(args)
	c.Max = max(c.Max, c.Min)
	if t.Gap == EndToStart {
		c.Burst = 1
	}
	if t.RetriesOnError && c.Retry == 0 {
		c.Retry = min(time.Second, c.Max)
	}
	return c.args()
}

// tolerance is how far a boundary that is d away may move. A rate kept in a
// float32 is good to about a tenth of this.
func tolerance(d time.Duration) time.Duration { return d/1e6 + 2 }

// grace is how late a run that waited for the rate limit may be. A runner that
// is refused just short of the boundary does well to wait a moment, not spin.
const grace = time.Millisecond

// rest is the longest that the rate limit can hold a run back after the last one ends.
func (c Config) rest() time.Duration { return c.Min + tolerance(c.Min) + grace }
