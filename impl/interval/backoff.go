package interval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// A JitterMode says where a delay d may fall, given a Jitter j above zero.
type JitterMode int

const (
	// Symmetric is from d(1-j) to d(1+j).
	Symmetric JitterMode = iota
	// Additive is from d to d(1+j).
	Additive
	// Full is from 0 to d, whatever j is.
	Full
)

// A BackoffConfig describes delays that start at Base and grow to Max.
type BackoffConfig struct {
	// Base is required. Max is the cap before jitter, so that clients at the cap
	// still spread out. Zero means Forever.
	Base, Max time.Duration
	// Factor is at least 1. Zero means 2.
	Factor float64
	// Jitter is from 0 to 1.
	Jitter     float64
	JitterMode JitterMode
	// Budget, if set, is the time from NewBackoff or Reset by which every delay
	// ends. The last is cut short to fit.
	Budget time.Duration
}

// A Backoff gives the delays between attempts. They saturate and never wrap,
// however many there are. It is for one goroutine at a time.
type Backoff struct {
	config BackoffConfig
	// next is in nanoseconds, and keeps their fractions, or 1ns would never grow by 1.1.
	next  float64
	began time.Time
}

// NewBackoff returns a backoff at its first delay, or what is wrong with c.
func NewBackoff(c BackoffConfig) (*Backoff, error) {
	c.Max, c.Factor = cmp.Or(c.Max, Forever), cmp.Or(c.Factor, 2)
	switch {
	case c.Base <= 0 || c.Max < c.Base:
		return nil, fmt.Errorf("backoff: Base is %v and Max is %v, want 0 < Base <= Max", c.Base, c.Max)
	case !(c.Factor >= 1):
		return nil, fmt.Errorf("backoff: Factor is %v, want at least 1", c.Factor)
	case !(c.Jitter >= 0 && c.Jitter <= 1):
		return nil, fmt.Errorf("backoff: Jitter is %v, want 0 to 1", c.Jitter)
	case c.JitterMode < Symmetric || c.JitterMode > Full:
		return nil, fmt.Errorf("backoff: JitterMode is %d, want Symmetric, Additive or Full", c.JitterMode)
	case c.Budget < 0:
		return nil, fmt.Errorf("backoff: Budget is %v, want 0 or more", c.Budget)
	}
	b := &Backoff{config: c}
	b.Reset()
	return b, nil
}

// Reset goes back to the first delay and the whole budget.
func (b *Backoff) Reset() { b.next, b.began = float64(b.config.Base), time.Now() }

// Next returns how long to wait before the next attempt, or false if the budget
// is spent.
func (b *Backoff) Next() (time.Duration, bool) {
	c := &b.config
	left := Forever
	if c.Budget > 0 {
		left = c.Budget - time.Since(b.began)
	}
	if left <= 0 {
		return 0, false
	}
	delay := min(max(rounded(b.next), c.Base), c.Max)
	b.next = min(b.next*c.Factor, float64(c.Max))
	if c.Jitter > 0 {
		delay = rounded(float64(delay) * c.spread(rand.Float64()))
	}
	return min(delay, left), true
}

// spread maps u, from 0 to 1, to what a delay is multiplied by.
func (c *BackoffConfig) spread(u float64) float64 {
	switch c.JitterMode {
	case Additive:
		return 1 + c.Jitter*u
	case Full:
		return u
	default:
		return 1 + c.Jitter*(2*u-1)
	}
}

func rounded(ns float64) time.Duration {
	if ns >= float64(Forever) {
		return Forever
	}
	return time.Duration(math.Round(ns))
}

// Retry resets b and calls op until it succeeds. If the budget is spent first it
// returns op's last error, and if ctx ends, that joined with the context's.
func (b *Backoff) Retry(ctx context.Context, op func() error) error {
	b.Reset()
	var err error
	for ctx.Err() == nil {
		if err = op(); err == nil {
			return nil
		}
		delay, ok := b.Next()
		if !ok {
			return err
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	return errors.Join(ctx.Err(), err)
}
