package props_test

import (
	"testing"

	"github.com/shakedown/shakedown/internal/reference"
	"github.com/shakedown/shakedown/props"
)

func TestLimiter(t *testing.T) { props.Check(t, reference.Limiter) }
