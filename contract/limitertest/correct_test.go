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
