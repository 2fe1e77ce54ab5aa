package uber_test

import (
	"context"
	"testing"

	"go.uber.org/ratelimit"

	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var pacer = limitertest.Target{
	Name:          "uber-ratelimit",
	Policy:        limitertest.Pacer,
	TakesInterval: true,
	New: func(c limitertest.Config) (limitertest.Ops, error) {
		l := ratelimit.New(1, ratelimit.Per(c.Every), ratelimit.WithSlack(c.Burst))
		return limitertest.Ops{Wait: func(context.Context) error { l.Take(); return nil }}, nil
	},
}

func TestPacer(t *testing.T) { props.Check(t, pacer) }

func FuzzPacer(f *testing.F) { fuzz.Check(f, pacer) }
