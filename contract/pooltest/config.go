package pooltest

import (
	"cmp"
	"fmt"
	"strings"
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
	// MaxLifetime is how long a resource may be used for. 0 means for ever.
	MaxLifetime time.Duration
	// MinIdle is how many idle resources are kept ready, as far as Size allows.
	MinIdle int
}

// Settings is a set of the fields of a [Config], joined by |.
type Settings uint8

// The settings that a pool may take. SizeOnly is for one that has none of the others.
const (
	SizeOnly Settings = 1 << iota
	IdleTimeout
	MaxLifetime
	MinIdle
	PerResource
)

// String returns the set as it is written in Go.
func (s Settings) String() string {
	var names []string
	for i, name := range [...]string{"SizeOnly", "IdleTimeout", "MaxLifetime", "MinIdle", "PerResource"} {
		if s&(1<<i) != 0 {
			names = append(names, "pooltest."+name)
		}
	}
	return strings.Join(names, " | ")
}

// takes returns the settings that the pool is held to: those that it declares or pins.
func (t *Target) takes() Settings {
	s := cmp.Or(t.Takes, IdleTimeout)
	for _, c := range t.Configs {
		for i, set := range [...]bool{c.IdleTimeout > 0, c.MaxLifetime > 0, c.MinIdle > 0, c.PerResource > 1} {
			if set {
				s |= IdleTimeout << i
			}
		}
	}
	return s
}

// mayShare reports whether the pool is given a PerResource, and mustShare whether it is
// held to one before it has been seen to share. What it promises would be misjudged otherwise.
func (t *Target) mayShare() bool {
	return !t.Weighted && (t.takes()&PerResource != 0 || t.Takes == 0 && t.New != nil)
}

func (t *Target) mustShare() bool { return t.takes()&PerResource != 0 || t.OnDemand || t.Queue != 0 }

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
	maxLifetime = contract.Duration("max-lifetime", 0, 0, maxTimeout)
	minIdle     = contract.Int("min-idle", 0, 0, maxLeases)
)

// configOf leaves out the settings that the pool does not take.
func (t *Target) configOf(args contract.Args) Config {
	c := Config{Size: size.In(args), PerResource: 1}
	if t.mayShare() {
		c.PerResource = perResource.In(args)
	}
	if t.takes()&IdleTimeout != 0 {
		c.IdleTimeout = idleTimeout.In(args)
	}
	if t.takes()&MaxLifetime != 0 {
		c.MaxLifetime = maxLifetime.In(args)
	}
	if t.takes()&MinIdle != 0 {
		c.MinIdle = min(minIdle.In(args), c.Size)
	}
	return c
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
	if c.MaxLifetime > 0 {
		args = append(args, maxLifetime.Is(c.MaxLifetime))
	}
	if c.MinIdle > 0 {
		args = append(args, minIdle.Is(c.MinIdle))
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
	c := t.configOf(args)
	c.PerResource = max(1, min(c.PerResource, maxDrawn/c.Size))
	if c.MaxLifetime > 0 {
		c.MaxLifetime = max(c.MaxLifetime, time.Second)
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
		case c.MaxLifetime < 0 || c.MaxLifetime > maxTimeout:
			return nil, fmt.Errorf("in Configs[%d], MaxLifetime is %v, want 0 to %v", i, c.MaxLifetime, maxTimeout)
		case c.MinIdle < 0 || c.MinIdle > c.Size:
			return nil, fmt.Errorf("in Configs[%d], MinIdle is %d, want 0 to its Size", i, c.MinIdle)
		case t.Weighted && c.PerResource > 1:
			return nil, fmt.Errorf("in Configs[%d], PerResource is %d, but a Weighted pool does not share resources", i, c.PerResource)
		}
		pinned = append(pinned, c.args())
	}
	return pinned, nil
}
