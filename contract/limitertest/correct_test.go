package limitertest_test

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract/limitertest"
)

// These limiters are all correct, each written a different way.

type builder = func(limitertest.Config) (limitertest.Ops, error)

var errNoInterval = errors.New("it takes an interval of a nanosecond to a day")

func hasInterval(c limitertest.Config) bool { return c.Every > 0 && c.Every <= 24*time.Hour }

// polling gives a limiter a Wait that sleeps for as long as take says, and tries again.
func polling(take func(now time.Time, n int) time.Duration) limitertest.Ops {
	var mu sync.Mutex
	locked := func(now time.Time, n int) time.Duration {
		mu.Lock()
		defer mu.Unlock()
		return take(now, n)
	}
	return limitertest.Ops{
		AllowN: func(now time.Time, n int) bool { return locked(now, n) == 0 },
		Wait: func(ctx context.Context) error {
			for ctx.Err() == nil {
				pause := locked(time.Now(), 1)
				if pause == 0 {
					return nil
				}
				select {
				case <-time.After(pause):
				case <-ctx.Done():
				}
			}
			return ctx.Err()
		},
	}
}

func floatBucket(c limitertest.Config) (limitertest.Ops, error) {
	tokens, last := float64(c.Burst), time.Now()
	return polling(func(now time.Time, n int) time.Duration {
		if now.After(last) {
			tokens, last = min(float64(c.Burst), tokens+now.Sub(last).Seconds()*c.Rate), now
		}
		if tokens < float64(n) {
			return time.Duration(math.Ceil(min((float64(n)-tokens)/c.Rate*1e9, 1e18)))
		}
		tokens -= float64(n)
		return 0
	}), nil
}

// gcra keeps only the time at which it is full again, and truncates its interval.
func gcra(c limitertest.Config) (limitertest.Ops, error) {
	if c.Rate < 1e-4 {
		return limitertest.Ops{}, errNoInterval
	}
	every, full := time.Duration(1e9/c.Rate), time.Now()
	return polling(func(now time.Time, n int) time.Duration {
		next := now.Add(max(full.Sub(now), 0) + time.Duration(n)*every)
		if early := next.Sub(now) - time.Duration(c.Burst)*every; early > 0 {
			return early
		}
		full = next
		return 0
	}), nil
}

// windows counts in fixed windows, which begin where begin says.
func windows(begin func(now time.Time, length time.Duration) time.Time) func(limitertest.Config) (limitertest.Ops, error) {
	return func(c limitertest.Config) (limitertest.Ops, error) {
		if !hasInterval(c) {
			return limitertest.Ops{}, errNoInterval
		}
		length, used := c.Every*time.Duration(c.Burst), 0
		var end time.Time
		return polling(func(now time.Time, n int) time.Duration {
			if !now.Before(end) {
				end, used = begin(now, length).Add(length), 0
			}
			if used+n > c.Burst {
				return end.Sub(now)
			}
			used += n
			return 0
		}), nil
	}
}

func slidingLog(c limitertest.Config) (limitertest.Ops, error) {
	if !hasInterval(c) {
		return limitertest.Ops{}, errNoInterval
	}
	var mu sync.Mutex
	var expiries []time.Time
	return limitertest.Ops{Allow: func() bool {
		mu.Lock()
		defer mu.Unlock()
		for len(expiries) > 0 && !expiries[0].After(time.Now()) {
			expiries = expiries[1:]
		}
		if len(expiries) == c.Burst {
			return false
		}
		expiries = append(expiries, time.Now().Add(c.Every*time.Duration(c.Burst)))
		return true
	}}, nil
}

// lockedPacer sleeps with its mutex held, which stops virtual time for a second caller.
func lockedPacer(c limitertest.Config) (limitertest.Ops, error) {
	if !hasInterval(c) {
		return limitertest.Ops{}, errNoInterval
	}
	var mu sync.Mutex
	var next time.Time
	return limitertest.Ops{Wait: func(context.Context) error {
		mu.Lock()
		defer mu.Unlock()
		<-time.After(time.Until(next))
		next = time.Now().Add(c.Every)
		return nil
	}}, nil
}

// ticking is refilled by a goroutine, which makes a long sleep slow to simulate.
func ticking(c limitertest.Config) (limitertest.Ops, error) {
	if !hasInterval(c) {
		return limitertest.Ops{}, errNoInterval
	}
	var mu sync.Mutex
	left, stop := c.Burst, make(chan struct{})
	go func() {
		for tick := time.Tick(c.Every * time.Duration(c.Burst)); ; {
			select {
			case <-stop:
				return
			case <-tick:
				mu.Lock()
				left = c.Burst
				mu.Unlock()
			}
		}
	}()
	return limitertest.Ops{Close: func() { close(stop) }, Allow: func() bool {
		mu.Lock()
		defer mu.Unlock()
		left--
		return left >= 0
	}}, nil
}

// tickerAndChannel is the usual idiom: a buffered channel that a ticker tops up.
func tickerAndChannel(c limitertest.Config) (limitertest.Ops, error) {
	tokens, stop, ticker := make(chan struct{}, c.Burst), make(chan struct{}), time.NewTicker(c.Every)
	for range c.Burst {
		tokens <- struct{}{}
	}
	go func() {
		for {
			select {
			case <-stop:
				return
			case <-ticker.C:
			}
			select {
			case tokens <- struct{}{}:
			default:
			}
		}
	}()
	return limitertest.Ops{
		Allow: func() bool {
			select {
			case <-tokens:
				return true
			default:
				return false
			}
		},
		Wait: func(ctx context.Context) error {
			select {
			case <-tokens:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		},
		Close: func() { close(stop) },
	}, nil
}

// offset is where a grid of this period begins. It varies with the settings, from on the
// limiter's start to a nanosecond after it.
func offset(c limitertest.Config, period time.Duration) time.Duration {
	return []time.Duration{0, period - 1, period / 3, period / 2, 1}[(c.Burst+int(c.Every/time.Second))%5]
}

// stepped counts the ticks of a grid, which begins anew when its rate is set.
func stepped(c limitertest.Config) (limitertest.Ops, error) {
	var mu sync.Mutex
	tokens, tick := c.Burst, time.Now().Add(-offset(c, c.Every)%c.Every)
	refill := func(now time.Time) {
		ticks := max(now.Sub(tick), 0) / c.Every
		tokens, tick = min(c.Burst, tokens+int(ticks)), tick.Add(ticks*c.Every)
	}
	ops := polling(func(now time.Time, n int) time.Duration {
		mu.Lock()
		defer mu.Unlock()
		refill(now)
		if tokens < n {
			return tick.Add(c.Every).Sub(now)
		}
		tokens -= n
		return 0
	})
	ops.SetRate = func(now time.Time, rate float64) {
		mu.Lock()
		defer mu.Unlock()
		refill(now)
		c.Every, tick = time.Duration(math.Round(1e9/rate)), now
	}
	return ops, nil
}

// weighted is a sliding window counter, which rounds what is left of the last window.
func weighted(round func(float64) float64) builder {
	return func(c limitertest.Config) (limitertest.Ops, error) {
		length := c.Every * time.Duration(c.Burst)
		began, last, current := time.Now().Add(-offset(c, length)%length), 0, 0
		return polling(func(now time.Time, n int) time.Duration {
			if passed := now.Sub(began) / length; passed > 1 {
				began, last, current = began.Add(passed*length), 0, 0
			} else if passed == 1 {
				began, last, current = began.Add(length), current, 0
			}
			left := began.Add(length).Sub(now)
			if current+int(round(float64(last)*(float64(left)/float64(length))))+n > c.Burst {
				return min(left, length/8+1)
			}
			current += n
			return 0
		}), nil
	}
}
