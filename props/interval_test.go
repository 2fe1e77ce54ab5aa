package props_test

import (
	"testing"

	"github.com/shakedown/shakedown/internal/reference"
	"github.com/shakedown/shakedown/props"
)

func TestInterval(t *testing.T) { props.Check(t, reference.Interval, props.Effort(0.1)) }
