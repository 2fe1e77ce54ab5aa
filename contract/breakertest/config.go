package breakertest

import (
	"cmp"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A Config is the settings of one breaker.
type Config struct {
	// Threshold is how many failures in a row open it, from 1 to 10,000.
	Threshold int
	// Cooldown is how long it then stays open, from 1ms to 24h.
	Cooldown time.Duration
	// Successes is how many trial calls must succeed to close it, from 1 to 100. In
	// Configs, zero means 1.
	Successes int
	// Trials is how many trial calls may run at once, from 1 to 100; see [TrialLimit].
	// In Configs, zero means what that makes it, or 1.
	Trials int
}

const maxThreshold, maxTrials, maxCooldown = 10_000, 100, 24 * time.Hour

var (
	threshold = contract.Int("threshold", 1, 1, maxThreshold)
	cooldown  = contract.Duration("cooldown", time.Second, time.Millisecond, maxCooldown)
	successes = contract.Int("successes", 1, 1, maxTrials)
	trials    = contract.Int("trials", 1, 1, maxTrials)
)

func (c Config) args() contract.Args {
	return contract.Args{threshold.Is(c.Threshold), cooldown.Is(c.Cooldown), successes.Is(c.Successes), trials.Is(c.Trials)}
}

// config returns the nearest settings that the target has. So a scenario that was found
// before a declaration can be played under it.
func (t *Target) config(args contract.Args) Config {
	c := Config{Threshold: threshold.In(args), Cooldown: cooldown.In(args), Successes: successes.In(args), Trials: trials.In(args)}
	if t.OneSuccess {
		c.Successes = 1
	}
	switch t.TrialLimit {
	case AsSuccesses:
		c.Trials = c.Successes
	case OneTrial, NoLimit:
		c.Trials = 1
	}
	return c
}

func (t *Target) pinned() ([]contract.Args, error) {
	var pinned []contract.Args
	for i, c := range t.Configs {
		c.Successes = cmp.Or(c.Successes, 1)
		if err := t.accept(c); err != nil {
			return nil, fmt.Errorf("in Configs[%d], %w", i, err)
		}
		pinned = append(pinned, t.config(c.args()).args())
	}
	return pinned, nil
}

func (t *Target) accept(c Config) error {
	switch fitted := t.config(c.args()); {
	case c.Threshold < 1 || c.Threshold > maxThreshold:
		return fmt.Errorf("want a Threshold from 1 to %d, not %d", maxThreshold, c.Threshold)
	case c.Cooldown < time.Millisecond || c.Cooldown > maxCooldown:
		return fmt.Errorf("want a Cooldown from 1ms to 24h, not %v", c.Cooldown)
	case c.Successes < 1 || c.Successes > maxTrials:
		return fmt.Errorf("want Successes from 1 to %d, not %d", maxTrials, c.Successes)
	case c.Trials < 0 || c.Trials > maxTrials:
		return fmt.Errorf("want Trials from 1 to %d, not %d", maxTrials, c.Trials)
	case c.Successes != fitted.Successes:
		return fmt.Errorf("want Successes to be 1, as OneSuccess is set, not %d", c.Successes)
	case c.Trials != 0 && c.Trials != fitted.Trials && t.TrialLimit != NoLimit:
		return fmt.Errorf("want Trials to be %d, as TrialLimit is %v and not OwnSetting, not %d", fitted.Trials, t.TrialLimit, c.Trials)
	}
	return nil
}
