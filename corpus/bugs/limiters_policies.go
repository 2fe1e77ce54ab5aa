package bugs

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/shakedown/shakedown/contract/limitertest"
)

func policyLimiters() []Specimen {
	specimen := func(name string, policy limitertest.Policy, build func(limitertest.Config) limitertest.Ops, breaks, description string) Specimen {
		return Specimen{Flaw: description, Breaks: "limiter." + breaks, Target: limitertest.Target{
			Name: name, Policy: policy, Extremes: breaks == "extreme-requests",
			New: func(c limitertest.Config) (limitertest.Ops, error) { return build(c), nil },
		}}
	}
	return []Specimen{
		specimen("blocked-ticker", limitertest.SteppedBucket, newBlockedTicker, "within-rate",
			"Its refill blocks on a full channel, and so holds tokens beyond the burst."),
		specimen("racing-ticker", limitertest.SteppedBucket, newRacingTicker, "within-rate",
			"Its refill reads the count and then writes it, and so undoes a request in between."),
		specimen("restarting-ticker", limitertest.SteppedBucket, newRestartingTicker, "admits-when-owed",
			"Each refill starts the next interval afresh, so the time since the tick is lost."),
		specimen("stale-window", limitertest.SlidingWindow, slidingWindow(keepsOldWindow), "admits-when-owed",
			"After a long rest, the last window that was used still counts as the one before."),
		specimen("unweighted-window", limitertest.SlidingWindow, slidingWindow(dividesIntegers), "within-rate",
			"It works out the weight of the window before in integers, so that is nearly always 0."),
		specimen("wrapping-window", limitertest.SlidingWindow, slidingWindow(addsUnchecked), "extreme-requests",
			"It adds a request to its count before it compares, so a huge one wraps round and is admitted."),
	}
}

// onTicks calls refill on each tick, until the function that it returns is called.
func onTicks(every time.Duration, refill func(stop <-chan struct{})) func() {
	stop, tick := make(chan struct{}), time.Tick(every)
	go func() {
		for {
			select {
			case <-stop:
				return
			case <-tick:
				refill(stop)
			}
		}
	}()
	return func() { close(stop) }
}

func newBlockedTicker(c limitertest.Config) limitertest.Ops {
	tokens := make(chan struct{}, c.Burst)
	for range c.Burst {
		tokens <- struct{}{}
	}
	return limitertest.Ops{
		Close: onTicks(c.Every, func(stop <-chan struct{}) {
			select {
			case tokens <- struct{}{}:
			case <-stop:
			}
		}),
		Allow: func() bool {
			select {
			case <-tokens:
				return true
			default:
				return false
			}
		},
	}
}

func newRacingTicker(c limitertest.Config) limitertest.Ops {
	var tokens atomic.Int64
	tokens.Store(int64(c.Burst))
	return limitertest.Ops{
		Close: onTicks(c.Every, func(<-chan struct{}) { tokens.Store(min(tokens.Load()+1, int64(c.Burst))) }),
		Allow: func() bool {
			for left := tokens.Load(); left > 0; left = tokens.Load() {
				if tokens.CompareAndSwap(left, left-1) {
					return true
				}
			}
			return false
		},
	}
}

func newRestartingTicker(c limitertest.Config) limitertest.Ops {
	var mu sync.Mutex
	tokens, tick := c.Burst, time.Now()
	return limitertest.Ops{AllowN: func(now time.Time, n int) bool {
		mu.Lock()
		defer mu.Unlock()
		if ticks := now.Sub(tick) / c.Every; ticks > 0 {
			tokens, tick = min(c.Burst, tokens+int(ticks)), now
		}
		if tokens < n {
			return false
		}
		tokens -= n
		return true
	}}
}

type windowFlaw int

const (
	keepsOldWindow windowFlaw = iota
	dividesIntegers
	addsUnchecked
)

// slidingWindow is a correct sliding window counter, but for its flaw.
func slidingWindow(flaw windowFlaw) func(limitertest.Config) limitertest.Ops {
	return func(c limitertest.Config) limitertest.Ops {
		var mu sync.Mutex
		length, began, before, current := c.Window(), time.Now(), 0, 0
		return limitertest.Ops{AllowN: func(now time.Time, n int) bool {
			mu.Lock()
			defer mu.Unlock()
			passed := now.Sub(began) / length
			if passed > 0 {
				began, before, current = began.Add(passed*length), current, 0
			}
			if passed > 1 && flaw != keepsOldWindow {
				before = 0
			}
			weight := 1 - float64(now.Sub(began))/float64(length)
			if flaw == dividesIntegers {
				weight = float64((length - now.Sub(began)) / length)
			}
			if n > c.Burst && flaw != addsUnchecked || float64(before)*weight+float64(current+n) > float64(c.Burst) {
				return false
			}
			current += n
			return true
		}}
	}
}
