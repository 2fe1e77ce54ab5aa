package pooltest

import (
	"cmp"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A Config is the settings of one pool.
type Config struct {
	// Size is the most resources, for each key, or a semaphore's total weight.
	Size int
	// PerResource is how many leases may share a resource. In Target.Configs, 0 means 1.
	PerResource int
	// IdleTimeout is how long a resource may go unused. 0 means for ever.
	IdleTimeout time.Duration
}

const (
	// maxLeases bounds Size x PerResource, as each scenario ends by taking them all.
	maxLeases = 10_000
	// maxDrawn bounds it for settings that are not pinned, of which there are many.
	maxDrawn   = 2000
	maxTimeout = 30 * 24 * time.Hour
)

var (
	size        = contract.Int("size", 1, 1, maxLeases)
	perResource = contract.Int("per-resource", 1, 1, maxLeases)
	idleTimeout = contract.Duration("idle-timeout", 0, 0, maxTimeout)
)

func configOf(args contract.Args) Config {
	return Config{Size: size.In(args), PerResource: perResource.In(args), IdleTimeout: idleTimeout.In(args)}
}

// args leaves out what is plain, to keep it out of the way in reports.
func (c Config) args() contract.Args {
	args := contract.Args{size.Is(c.Size)}
	if c.PerResource > 1 {
		args = append(args, perResource.Is(c.PerResource))
	}
	if c.IdleTimeout > 0 {
		args = append(args, idleTimeout.Is(c.IdleTimeout))
	}
	return args
}

// nonsense returns configurations like c that each have one setting negative.
func (c Config) nonsense() []Config {
	all := []Config{c, c, c}
	all[0].Size, all[1].PerResource, all[2].IdleTimeout = -1, -1, -1
	return all
}

func (t *Target) fit(args contract.Args) contract.Args {
	c := configOf(args)
	if c.PerResource = max(1, min(c.PerResource, maxDrawn/c.Size)); t.Weighted {
		c.PerResource = 1
	}
	if c.IdleTimeout > 0 {
		c.IdleTimeout = max(c.IdleTimeout, time.Millisecond)
	}
	return c.args()
}

func (t *Target) pinned() ([]contract.Args, error) {
	var pinned []contract.Args
	for i, c := range t.Configs {
		c.PerResource = cmp.Or(c.PerResource, 1)
		switch {
		case c.Size < 1 || c.PerResource < 1 || c.PerResource > maxLeases/c.Size:
			return nil, fmt.Errorf("in Configs[%d], Size is %d and PerResource %d, want 1 to %d leases in all", i, c.Size, c.PerResource, maxLeases)
		case c.IdleTimeout < 0 || c.IdleTimeout > maxTimeout:
			return nil, fmt.Errorf("in Configs[%d], IdleTimeout is %v, want 0 to %v", i, c.IdleTimeout, maxTimeout)
		case t.Weighted && c.PerResource > 1:
			return nil, fmt.Errorf("in Configs[%d], PerResource is %d, but a Weighted pool does not share resources", i, c.PerResource)
		}
		pinned = append(pinned, c.args())
	}
	return pinned, nil
}
