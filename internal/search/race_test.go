package search_test

import (
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/racetest"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/search"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

const returnsNil = "race.returns-nil"

// counter has three goroutines add one each.
func counter(add func(*atomic.Int64)) racetest.Target {
	return racetest.Target{Name: "counter", Run: func() error {
		var n atomic.Int64
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() { add(&n) })
		}
		wg.Wait()
		if n.Load() != 3 {
			return fmt.Errorf("it counted %d", n.Load())
		}
		return nil
	}}
}

func loadThenStore(n *atomic.Int64) {
	seen := n.Load()
	n.Store(seen + 1)
}

func violationOf(t *testing.T, r *report.Report, invariant string) *report.Violation {
	t.Helper()
	result := r.Result(invariant)
	if result.Verdict != contract.Violated {
		t.Fatal(result)
	}
	return result.Violation
}

func TestARaceIsShrunkToldAndReplayed(t *testing.T) {
	t.Parallel()
	v := violationOf(t, props.Search(t, counter(loadThenStore), props.Until(returnsNil)), returnsNil)
	forced := slices.DeleteFunc(slices.Clone(v.Schedule), func(e report.Event) bool { return !e.Forced })
	if len(forced) != 1 || !strings.HasPrefix(forced[0].Place, "race_test.go:") || !strings.HasSuffix(forced[0].Text, "n.Store(seen + 1)") {
		t.Fatalf("got %+v, want one forced switch, before the store", v.Schedule)
	}
	again := props.Replay(t, counter(loadThenStore), v.Scenario)
	if diff := cmp.Diff(v.Schedule, violationOf(t, again, returnsNil).Schedule); diff != "" || again.Targets[0].Scenarios != 1 {
		t.Errorf("the replay took %d plays, want 1, and differs (-found +replayed):\n%s", again.Targets[0].Scenarios, diff)
	}

	moved := counter(func(n *atomic.Int64) { n.Store(n.Load() + 1) })
	violationOf(t, props.Replay(t, moved, v.Scenario), returnsNil)
	wantAllHeld(t, props.Replay(t, counter(func(n *atomic.Int64) { n.Add(1) }), v.Scenario))
}

// chances tells how everything that Go leaves to chance came out.
func chances() error {
	var mu sync.Mutex
	var out []string
	say := func(v any) {
		mu.Lock()
		defer mu.Unlock()
		out = append(out, fmt.Sprint(v))
	}
	ready, names, shared := make(chan int), map[string]int{}, sync.Map{}
	close(ready)
	var wg sync.WaitGroup
	for i := range 12 {
		names[fmt.Sprint("key", i)] = i
		shared.Store(i, i)
		wg.Go(func() {
			time.Sleep(time.Second)
			select {
			case <-ready:
				say(i)
			case <-ready:
				say(rand.IntN(100))
			}
		})
	}
	wg.Wait()
	next, stop := iter.Pull(maps.Keys(names))
	defer stop()
	for name, ok := next(); ok; name, ok = next() {
		say(name)
	}
	shared.Range(func(key, _ any) bool { say(key); return true })
	return fmt.Errorf("%v", out)
}

func TestTheScheduleDecidesAllChances(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for seed, strategy := range []string{"sites", "pos", "pct"} {
		scenario := corpus.Scenario{
			Steps:    []corpus.Step{{Do: "run"}},
			Schedule: &corpus.Schedule{Order: corpus.Values{"seed": fmt.Sprint(seed + 1), "strategy": strategy}},
		}
		play := func() string { // in a process of its own
			return violationOf(t, props.Replay(t, racetest.Target{Name: "chances", Run: chances}, scenario), returnsNil).Message
		}
		if first, second := play(), play(); first != second || seen[first] {
			t.Errorf("%s gave\n%s and then\n%s, want the same twice, and unlike the others", strategy, first, second)
		} else {
			seen[first] = true
		}
	}
}

func TestTheStockRuntimeSaysSoAndDecidesNoHang(t *testing.T) {
	t.Parallel()
	stock := func(o *search.Options) { o.Stock = "of the test" }
	r := props.Search(t, onePoke(func(r contract.Run) {
		var mu sync.Mutex
		for range size.In(r.Config()) / 10 * 2 {
			mu.Lock()
		}
	}), props.Effort(0.1), stock)
	if r.Targets[0].Stock == "" {
		t.Skip("this binary has the scheduler")
	}
	if result := r.Result("toy.no-deadlock"); result.Verdict != contract.Inconclusive || !strings.Contains(result.Reason, "race_test.go:") {
		t.Errorf("got %v, want it inconclusive, with the line of the lock", result)
	}
}
