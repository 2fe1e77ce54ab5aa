package reference

import (
	"time"

	"github.com/shakedown/shakedown/contract/intervaltest"
	"github.com/shakedown/shakedown/impl/interval"
)

// Interval adapts the arithmetic of impl/interval, which promises more than the
// defaults ask: one rounding, and an answer to every input.
var Interval = intervaltest.Target{
	Name:       "interval",
	ToInterval: interval.FromRate, ToRate: interval.Rate,
	ToDuration: interval.ToEarn, ToTokens: interval.Earned,
	Scale:     interval.Scale,
	Tolerance: 0x1p-52, Slack: time.Nanosecond, Nonsense: true,
}
