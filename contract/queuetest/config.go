package queuetest

import (
	"cmp"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A Config is the settings of one queue.
type Config struct {
	// Workers is how many may be in Get or hold an item at once, from 1 to 1,000. The
	// checker plays them, so most queues have no use for it.
	Workers int
	// Backoff is the first delay of AddRateLimited, from 1ms to 1m. In Configs, zero means 1s.
	Backoff time.Duration
}

const maxWorkers = 1000

var (
	workers = contract.Int("workers", 1, 1, maxWorkers)
	backoff = contract.Duration("backoff", time.Second, time.Millisecond, time.Minute)
)

func (t *Target) pinned() ([]contract.Args, error) {
	var pinned []contract.Args
	for i, c := range t.Configs {
		c.Backoff = cmp.Or(c.Backoff, time.Second)
		switch {
		case c.Workers < 1 || c.Workers > maxWorkers:
			return nil, fmt.Errorf("in Configs[%d], Workers is %d, want 1 to %d", i, c.Workers, maxWorkers)
		case c.Backoff < time.Millisecond || c.Backoff > time.Minute:
			return nil, fmt.Errorf("in Configs[%d], Backoff is %v, want 1ms to 1m", i, c.Backoff)
		}
		pinned = append(pinned, contract.Args{workers.Is(c.Workers), backoff.Is(c.Backoff)})
	}
	return pinned, nil
}
