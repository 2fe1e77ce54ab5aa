package backofftest_test

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/shakedown/shakedown/contract/backofftest"
)

// A style is one choice on each point where correct backoffs differ.
type style struct {
	mode backofftest.JitterMode
	// capFirst jitters the capped delay, and capLast caps the jittered one.
	capFirst, capLast bool
	// sums counts only the delays against the budget; cutsShort shortens the last.
	sums, cutsShort bool
	// coin has only two jitters, from the same seed in every backoff.
	coin bool
	// grain is what each delay is truncated to before it grows.
	grain time.Duration
	// by is a jitter of a fixed duration, and narrow works in float32.
	by     time.Duration
	narrow bool
	// attempts is how many it makes, if set.
	attempts int
	// loops offers Retry; fromStart counts the attempt as part of the delay; and
	// byContext leaves the budget to a timeout.
	loops, fromStart, byContext bool
}

type styled struct {
	style
	backofftest.Config
	random             *rand.Rand
	plain, spent, last time.Duration
	failed             int
	began              time.Time
}

func (s style) build(c backofftest.Config) (backofftest.Ops, error) {
	b := &styled{style: s, Config: c, random: rand.New(rand.NewPCG(1, 2))}
	b.reset()
	if s.loops {
		return backofftest.Ops{Retry: b.retry}, nil
	}
	return backofftest.Ops{Next: b.next, Reset: b.reset}, nil
}

func (b *styled) reset() {
	b.plain, b.last, b.spent, b.failed, b.began = b.Base, b.Base, 0, 0, time.Now()
}

func (b *styled) jittered() time.Duration {
	u, d := b.random.Float64(), float64(b.plain)
	if b.coin {
		u = float64(b.random.IntN(2))
	}
	switch {
	case b.Jitter == 0:
	case b.by > 0:
		d = max(0, d+float64(b.by)*(2*u-1))
	case b.narrow:
		d = float64(float32(d) * (1 + float32(b.Jitter)*(2*float32(u)-1)))
	case b.mode == backofftest.Subtractive:
		d *= 1 - b.Jitter*u
	case b.mode == backofftest.Equal:
		d *= (1 + u) / 2
	case b.mode == backofftest.AboveBase:
		d = float64(b.Base) + u*(d-float64(b.Base))
	case b.mode == backofftest.Decorrelated:
		d = float64(b.Base) + u*(3*float64(b.last)-float64(b.Base))
	case b.mode == backofftest.Full:
		d *= u
	case b.mode == backofftest.Additive:
		d *= 1 + b.Jitter*u
	default:
		d *= 1 + b.Jitter*(2*u-1)
	}
	return saturated(d)
}

func saturated(ns float64) time.Duration {
	if ns >= math.MaxInt64 {
		return math.MaxInt64
	}
	return time.Duration(ns)
}

func (b *styled) next() (time.Duration, bool) {
	b.failed++
	if b.failed == b.attempts {
		return 0, false
	}
	if b.capFirst {
		b.plain = min(b.plain, b.Max)
	}
	delay := b.jittered()
	if b.capLast {
		delay = min(delay, b.Max)
	}
	grown := float64(b.plain) * b.Factor
	if b.narrow {
		grown = float64(float32(b.plain) * float32(b.Factor))
	}
	b.plain, b.last = max(b.plain, saturated(grown).Truncate(b.grain)), delay
	if b.Budget == 0 || b.byContext {
		return delay, true
	}
	left := b.Budget - time.Since(b.began)
	if b.sums {
		left = b.Budget - b.spent
	}
	if b.cutsShort {
		delay = max(0, min(delay, left))
	}
	b.spent += delay
	return delay, delay <= left && (left > 0 || !b.sums)
}

func (b *styled) retry(ctx context.Context, op func() error) error {
	if b.byContext && b.Budget > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, b.Budget)
		defer cancel()
	}
	for {
		start := time.Now()
		err := op()
		if err == nil {
			return nil
		}
		delay, ok := b.next()
		if !ok || ctx.Err() != nil {
			return err
		}
		if b.fromStart {
			delay -= time.Since(start)
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
