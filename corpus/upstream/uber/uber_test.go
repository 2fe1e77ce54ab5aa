package uber_test

import (
	"context"
	"errors"
	"testing"

	"go.uber.org/ratelimit"

	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var pacer = limitertest.Target{
	Name:   "uber-ratelimit",
	Policy: limitertest.Pacer,
	New: func(c limitertest.Config) (limitertest.Ops, error) {
		if c.Every == 0 {
			return limitertest.Ops{}, errors.New("it takes an interval")
		}
		l := ratelimit.New(1, ratelimit.Per(c.Every), ratelimit.WithSlack(c.Burst))
		return limitertest.Ops{Wait: func(context.Context) error { l.Take(); return nil }}, nil
	},
}

func TestPacer(t *testing.T) { props.Check(t, pacer) }

func FuzzPacer(f *testing.F) { fuzz.Check(f, pacer) }
