package workertest

import (
	"fmt"

	"github.com/shakedown/shakedown/contract"
)

// A Config is the settings of one pool.
type Config struct {
	// Size is how many tasks may run at once, from 1 to 10,000.
	Size int
}

const maxSize = 10_000

var size = contract.Int("size", 1, 1, maxSize)

func (t *Target) pinned() ([]contract.Args, error) {
	var pinned []contract.Args
	for i, c := range t.Configs {
		if c.Size < 1 || c.Size > maxSize {
			return nil, fmt.Errorf("in Configs[%d], Size is %d, want 1 to %d", i, c.Size, maxSize)
		}
		pinned = append(pinned, contract.Args{size.Is(c.Size)})
	}
	return pinned, nil
}
