package limitertest_test

import (
	"container/list"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

const keysIndependent = "limiter.keys-independent"

// lru keeps a limiter for each of the keys that were last used, or with size 0 for all.
func lru(size int, build builder) builder {
	type entry struct {
		key string
		limitertest.Ops
	}
	return func(c limitertest.Config) (limitertest.Ops, error) {
		var mu sync.Mutex
		order, table := list.New(), map[string]*list.Element{}
		return limitertest.Ops{AllowKey: func(key string) bool {
			mu.Lock()
			defer mu.Unlock()
			if table[key] == nil {
				ops, _ := build(c)
				table[key] = order.PushFront(entry{key, ops})
			}
			order.MoveToFront(table[key])
			if size > 0 && order.Len() > size {
				delete(table, order.Remove(order.Back()).(entry).key)
			}
			return table[key].Value.(entry).AllowN(time.Now(), 1)
		}}, nil
	}
}

// clearing counts every key in one map, which a ticker empties.
func clearing(c limitertest.Config) (limitertest.Ops, error) {
	if c.Window() < 100*time.Millisecond {
		return limitertest.Ops{}, errNoInterval
	}
	var mu sync.Mutex
	used, stop, tick := map[string]int{}, make(chan struct{}), time.Tick(c.Window())
	go func() {
		for {
			select {
			case <-stop:
				return
			case <-tick:
				mu.Lock()
				clear(used)
				mu.Unlock()
			}
		}
	}()
	return limitertest.Ops{Close: func() { close(stop) }, AllowKey: func(key string) bool {
		mu.Lock()
		defer mu.Unlock()
		used[key]++
		return used[key] <= c.Burst
	}}, nil
}

func emptied(c limitertest.Config) (limitertest.Ops, error) {
	ops, err := floatBucket(c)
	ops.AllowN(time.Now(), c.Burst)
	return ops, err
}

func TestCorrectKeyedLimitersPass(t *testing.T) {
	for _, target := range []limitertest.Target{
		{Name: "buckets", New: lru(0, floatBucket)},
		{Name: "lru-of-3", New: lru(3, floatBucket), MaxKeys: 3},
		{Name: "lru-of-empty-buckets", New: lru(3, emptied), MaxKeys: 3, StartsEmpty: true},
		{Name: "lru-of-weights", New: lru(100, weighted(math.Floor)), MaxKeys: 100, Policy: limitertest.SlidingWindow},
		{Name: "clearing", New: clearing, Policy: limitertest.FixedWindow, TakesInterval: true},
	} {
		t.Run(target.Name, func(t *testing.T) {
			t.Parallel()
			r := props.Search(t, target, props.Effort(thorough.Effort(0.1)))
			for _, result := range r.With(contract.Violated) {
				t.Error(result)
			}
			if result := r.Result(keysIndependent); result.Verdict != contract.Held {
				t.Error(result)
			}
		})
	}
}

func TestATableThatForgetsTooSoonIsCaught(t *testing.T) {
	for name, target := range map[string]limitertest.Target{
		"undeclared":      {Name: "lru", New: lru(10_000, floatBucket)},
		"one short":       {Name: "lru", New: lru(2, floatBucket), MaxKeys: 3},
		"one short of 1k": {Name: "lru", New: lru(999, floatBucket), MaxKeys: 1000},
	} {
		t.Run(name, func(t *testing.T) {
			if target.MaxKeys == 0 {
				thorough.Only(t) // it takes the largest crowd, which comes late
			}
			t.Parallel()
			if result := props.Search(t, target, props.Until(keysIndependent)).Result(keysIndependent); result.Verdict != contract.Violated {
				t.Errorf("got %v, want it violated", result)
			}
		})
	}
}

func TestAFlawOfEveryKeyIsNotBlamedOnTheOthers(t *testing.T) {
	target := limitertest.Target{Name: "generous", New: lru(0, oneMore(floatBucket))}
	r := props.Search(t, withoutHint(t, target), props.Effort(0.1))
	if r.Result("limiter.within-rate").Verdict != contract.Violated || r.Result(keysIndependent).Verdict == contract.Violated {
		t.Errorf("got %v, want only within-rate violated", r.With(contract.Violated))
	}
}

// A refusal is a run that gets no further than being refused.
type refusal struct {
	contract.Run
	err error
}

func (*refusal) Config() contract.Args { return nil }
func (r *refusal) Refuse(err error)    { r.err = err }

func TestKeysDoNotMixWithOtherOps(t *testing.T) {
	spec, err := limitertest.Target{New: altered(floatBucket, func(ops *limitertest.Ops) {
		ops.AllowKey = func(string) bool { return true }
	})}.Spec()
	if err != nil {
		t.Fatal(err)
	}
	var run refusal
	spec.Play(&run)
	if run.err == nil || !strings.Contains(run.err.Error(), "belong in another target") {
		t.Errorf("got %v, want the Ops refused", run.err)
	}
}
