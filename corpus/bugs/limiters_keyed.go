package bugs

import (
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract/limitertest"
)

type tableFlaw int

const (
	cutsKeys tableFlaw = iota
	clearsWhenFull
	turnsAwayWhenFull
	sweepsEveryone
	sweepsTooSoon
	sweepsUnlocked
	makesTwice
)

// tableSize is how many keys a table that can be full holds.
const tableSize = 256

func keyedLimiters() []Specimen {
	specimen := func(name string, flaw tableFlaw, breaks, description string) Specimen {
		return Specimen{Flaw: description, Breaks: "limiter." + breaks, Target: limitertest.Target{
			Name: name, TakesInterval: true,
			New: func(c limitertest.Config) (limitertest.Ops, error) { return newTable(c, flaw), nil },
		}}
	}
	return []Specimen{
		specimen("key-cutting-table", cutsKeys, "keys-independent", "It keeps eight bytes of a key, so some share a bucket."),
		specimen("clearing-table", clearsWhenFull, "keys-independent", "When it is full it forgets every key."),
		specimen("full-table", turnsAwayWhenFull, "keys-independent", "When it is full it refuses every new key."),
		specimen("oversweeping-table", sweepsEveryone, "keys-independent", "Where it finds one idle key, it drops them all."),
		specimen("hasty-table", sweepsTooSoon, "within-rate", "It drops a key that is idle for one token's time, though it needs longer to fill."),
		specimen("unlocked-sweep-table", sweepsUnlocked, "within-rate", "It lists the idle keys, and drops them later without looking again."),
		specimen("twice-made-table", makesTwice, "within-rate", "Two first requests of a key each make a bucket for it."),
	}
}

// A table is a correct bucket for each key, but for its flaw.
type table struct {
	flaw    tableFlaw
	config  limitertest.Config
	mu      sync.Mutex
	buckets map[string]*bucket
	used    map[string]time.Time
}

func newTable(c limitertest.Config, flaw tableFlaw) limitertest.Ops {
	t := &table{flaw: flaw, config: c, buckets: map[string]*bucket{}, used: map[string]time.Time{}}
	if flaw != sweepsUnlocked {
		return limitertest.Ops{AllowKey: t.allow}
	}
	return limitertest.Ops{AllowKey: t.allow, Close: onTicks(time.Minute, func(<-chan struct{}) { t.drop(t.idle(c.Window())) })}
}

func (t *table) allow(key string) bool {
	switch t.flaw {
	case cutsKeys:
		key = key[:min(len(key), 8)]
	case sweepsTooSoon:
		t.drop(t.idle(t.config.Every))
	case sweepsEveryone:
		if len(t.idle(t.config.Window())) > 0 {
			t.drop(t.idle(0))
		}
	}
	b := t.bucket(key)
	return b != nil && b.allowN(time.Now(), 1)
}

func (t *table) bucket(key string) *bucket {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.used[key] = time.Now()
	if b := t.buckets[key]; b != nil {
		return b
	}
	switch full := len(t.buckets) == tableSize; {
	case full && t.flaw == clearsWhenFull:
		clear(t.buckets)
	case full && t.flaw == turnsAwayWhenFull:
		return nil
	}
	if t.flaw == makesTwice {
		t.mu.Unlock()
	}
	b := &bucket{flaw: soundBucket, rate: t.config.Rate, burst: float64(t.config.Burst), tokens: float64(t.config.Burst), last: time.Now()}
	if t.flaw == makesTwice {
		t.mu.Lock()
	}
	t.buckets[key] = b
	return b
}

func (t *table) idle(length time.Duration) (keys []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, used := range t.used {
		if time.Since(used) >= length {
			keys = append(keys, key)
		}
	}
	return keys
}

func (t *table) drop(keys []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, key := range keys {
		delete(t.buckets, key)
		delete(t.used, key)
	}
}
