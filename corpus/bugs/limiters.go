package bugs

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract/limitertest"
)

type bucketFlaw int

const (
	overfills bucketFlaw = iota
	startsEmpty
	dropsFractions
	chargesRefusals
	oversleeps
	ignoresContext
	rewindsClock
	trustsNaN
	panicsWhenEmpty
	keepsLock
	busyWaits
	leaksJanitor
	soundBucket
)

func limiters() []Specimen { return slices.Concat(buckets(), policyLimiters(), keyedLimiters()) }

func buckets() []Specimen {
	specimen := func(name string, flaw bucketFlaw, breaks, description string) Specimen {
		return Specimen{Flaw: description, Breaks: "limiter." + breaks, Target: limitertest.Target{
			Name:       name,
			New:        func(c limitertest.Config) (limitertest.Ops, error) { return newBucket(c, flaw), nil },
			StaleClock: flaw == rewindsClock,
			Extremes:   flaw == trustsNaN,
		}}
	}
	return []Specimen{
		specimen("overfilling-bucket", overfills, "within-rate", "It saves up one token more than its burst."),
		specimen("empty-bucket", startsEmpty, "starts-full", "It starts with no tokens, and does not say so."),
		specimen("rounding-bucket", dropsFractions, "admits-when-owed", "It drops the fraction of a token at each admission."),
		{
			Flaw: "It loses a sliver of a token each period, in a round trip through a duration.", Breaks: "limiter.no-drift",
			Target: limitertest.Target{Name: "drifting-bucket", New: func(c limitertest.Config) (limitertest.Ops, error) {
				if c.Every == 0 {
					return limitertest.Ops{}, errors.New("it takes an interval")
				}
				return limitertest.Ops{AllowN: newDriftingBucket(c.Every, c.Burst).allowN}, nil
			}},
		},
		specimen("punishing-bucket", chargesRefusals, "refusal-is-free", "A refused request empties it."),
		specimen("oversleeping-bucket", oversleeps, "wait-on-time", "Wait sleeps for a whole token, however little is missing."),
		specimen("deaf-bucket", ignoresContext, "wait-honours-context", "Wait sleeps on after its context has ended."),
		specimen("rewinding-bucket", rewindsClock, "stale-clock", "An old timestamp sets its clock back, so that time is earned twice."),
		specimen("credulous-bucket", trustsNaN, "extreme-rates", "With a NaN rate every comparison is false, so nothing is refused."),
		specimen("panicking-bucket", panicsWhenEmpty, "no-crash", "A refusal is counted in a nil map."),
		specimen("locked-bucket", keepsLock, "no-deadlock", "A refusal returns without unlocking."),
		specimen("busy-bucket", busyWaits, "no-spin", "Wait asks again and again without sleeping."),
		specimen("leaking-bucket", leaksJanitor, "no-goroutine-leak", "Close does not stop its janitor."),
	}
}

// A bucket is a correct token bucket, but for its flaw.
type bucket struct {
	flaw                bucketFlaw
	mu                  sync.Mutex
	rate, burst, tokens float64
	last                time.Time
	refusals            map[int]int
}

func newBucket(c limitertest.Config, flaw bucketFlaw) limitertest.Ops {
	b := &bucket{flaw: flaw, rate: c.Rate, burst: float64(c.Burst), tokens: float64(c.Burst), last: time.Now()}
	ops := limitertest.Ops{AllowN: b.allowN}
	switch flaw {
	case overfills:
		b.burst++
	case startsEmpty:
		b.tokens = 0
	case oversleeps, ignoresContext, busyWaits:
		ops.Wait = b.wait
	case leaksJanitor:
		stop := make(chan struct{})
		go func() { <-stop }()
		ops.Close = func() {}
	}
	return ops
}

func (b *bucket) allowN(now time.Time, n int) bool { return b.take(now, n) == 0 }

// take takes n tokens, or returns how many are missing.
func (b *bucket) take(now time.Time, n int) (missing float64) {
	b.mu.Lock()
	if now.After(b.last) || b.flaw == rewindsClock {
		b.tokens = min(b.burst, b.tokens+max(now.Sub(b.last), 0).Seconds()*b.rate)
		b.last = now
	}
	missing = float64(n) - b.tokens
	if missing > 0 {
		switch b.flaw {
		case chargesRefusals:
			b.tokens = 0
		case panicsWhenEmpty:
			b.refusals[n]++
		case keepsLock:
			return missing
		}
		b.mu.Unlock()
		return missing
	}
	b.tokens -= float64(n)
	if b.flaw == dropsFractions {
		b.tokens = math.Floor(b.tokens)
	}
	b.mu.Unlock()
	return 0
}

func (b *bucket) wait(ctx context.Context) error {
	for ctx.Err() == nil {
		missing := b.take(time.Now(), 1)
		if missing == 0 {
			return nil
		}
		if b.flaw == oversleeps {
			missing = 1
		}
		pause := time.Duration(math.Ceil(min(missing/b.rate*1e9, 1e18)))
		switch b.flaw {
		case busyWaits:
		case ignoresContext:
			time.Sleep(pause)
		default:
			select {
			case <-time.After(pause):
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}
