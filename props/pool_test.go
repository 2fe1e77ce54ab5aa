package props_test

import (
	"testing"

	"github.com/shakedown/shakedown/impl/pool"
	"github.com/shakedown/shakedown/internal/reference"
	"github.com/shakedown/shakedown/props"
)

func TestPool(t *testing.T)       { props.Check(t, reference.Pool("pool", 0)) }
func TestServedPool(t *testing.T) { props.Check(t, reference.ServedPool, props.Effort(0.25)) }

func TestRefusingPool(t *testing.T) {
	props.Check(t, reference.Pool("refusing-pool", pool.NoQueue), props.Effort(0.25))
}
