package search_test

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

var (
	size   = contract.Int("size", 1, 1, 10)
	opPoke = &contract.Op{Name: "poke"}
	opIdle = &contract.Op{Name: "idle"}
	opRare = &contract.Op{Name: "rare"}

	first  = &contract.Invariant{Name: "toy.first", Guarantee: "The first holds."}
	second = &contract.Invariant{Name: "toy.second", Guarantee: "The second holds."}
	rare   = &contract.Invariant{Name: "toy.rare", Guarantee: "The rare one holds.", Needs: []*contract.Op{opRare}}
)

// toy is a contract that calls poke with the count of pokes so far.
func toy(poke func(r contract.Run, n int)) *contract.Spec {
	return &contract.Spec{
		Name: "toy", Contract: "toy", Invariants: []*contract.Invariant{first, second, rare},
		Config: []*contract.Field{size.Field}, Ops: []*contract.Op{opPoke, opIdle, opRare},
		Play: func(r contract.Run) {
			r.Offer(opRare, false)
			n := 0
			for step := range r.Steps() {
				switch step.Op {
				case opPoke:
					n++
					poke(r, n)
				case opRare:
					panic("a step that the target lacks was played")
				}
			}
		},
	}
}

func onThird(do func(r contract.Run)) *contract.Spec {
	return toy(func(r contract.Run, n int) {
		if n == 3 {
			do(r)
		}
	})
}

func verdicts(r *report.Report) map[string]contract.Verdict {
	m := map[string]contract.Verdict{}
	for _, result := range r.Results {
		m[strings.TrimPrefix(result.Invariant, "toy.")] = result.Verdict
	}
	return m
}

// recurse has a large frame, as half a million small ones take seconds to unwind.
func recurse(frame [32]int) int { return recurse(frame) + 1 } //nolint:staticcheck,unparam // it is meant to overflow

func TestTroubleIsAViolation(t *testing.T) {
	background := func(f func()) *contract.Spec {
		return onThird(func(r contract.Run) { go f(); r.Settle() })
	}
	for name, c := range map[string]struct {
		target         *contract.Spec
		breaks, saying string
	}{
		"panic":           {onThird(func(contract.Run) { panic("boom") }), "toy.no-crash", "panic: boom"},
		"own goroutine":   {background(func() { panic("boom") }), "toy.no-crash", "search_test.go"},
		"fatal error":     {background(func() { new(sync.Mutex).Unlock() }), "toy.no-crash", "unlock of unlocked mutex"},
		"stack overflow":  {background(func() { panic(recurse([32]int{})) }), "toy.no-crash", "stack overflow"},
		"exit":            {background(func() { os.Exit(7) }), "toy.no-crash", "exit status 7"},
		"blocked channel": {onThird(func(contract.Run) { <-make(chan int) }), "toy.no-deadlock", "chan receive"},
		"locked twice": {background(func() {
			var mu sync.Mutex
			for range 2 {
				mu.Lock()
			}
		}), "toy.no-deadlock", "for a lock that it took at search_test.go"},
		"spin": {background(func() {
			for time.Now().Year() > 0 {
				continue
			}
		}), "toy.no-spin", "goes round and round at search_test.go"},
		"loop with no synchronisation": {onThird(func(contract.Run) {
			for n := 1; n != 0; n += 2 {
				continue
			}
		}), "toy.no-spin", "and waits for nothing"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if name == "stack overflow" || name == "loop with no synchronisation" {
				thorough.Only(t) // each takes seconds of CPU to show
			}
			if name == "stack overflow" && sim.Slowdown > 1 {
				t.Skip("the race detector takes minutes to grow a stack")
			}
			result := props.Search(t, c.target, props.Until(c.breaks)).Result(c.breaks)
			if result.Verdict != contract.Violated || !strings.Contains(result.String(), c.saying) {
				t.Fatalf("got %v\nwant it violated, saying %q", result, c.saying)
			}
			if diff := cmp.Diff([]string{"repeat 3 times (poke)"}, result.Violation.Steps); diff != "" {
				t.Errorf("steps (-want +got):\n%s", diff)
			}
		})
	}
}

func TestVerdicts(t *testing.T) {
	both := func(r contract.Run, n int) {
		r.Check(first, n < 2, "poked twice")
		r.Check(second, n < 5, "poked five times")
	}
	waived := toy(both)
	waived.Waive = map[string]string{"toy.first": "it is ticklish"}
	refusing := toy(nil)
	refusing.Pinned = []contract.Args{{size.Is(1)}, {size.Is(2)}}
	refusing.Play = func(r contract.Run) {
		r.Offer(opRare, false)
		if size.In(r.Config()) == 2 {
			r.Refuse(errors.New("too large"))
		}
	}
	for name, c := range map[string]struct {
		target              *contract.Spec
		first, second, rest contract.Verdict
	}{
		"one does not hide another": {toy(both), contract.Violated, contract.Violated, contract.Held},
		"waived":                    {waived, contract.Waived, contract.Violated, contract.Held},
		"never checked":             {toy(func(r contract.Run, _ int) { r.Pass(first) }), contract.Held, contract.NotExercised, contract.Held},
		"a pinned setting refused":  {refusing, contract.Inconclusive, contract.Inconclusive, contract.Inconclusive},
	} {
		t.Run(name, func(t *testing.T) {
			want := map[string]contract.Verdict{"first": c.first, "second": c.second, "no-crash": c.rest, "no-deadlock": c.rest, "no-spin": c.rest}
			if diff := cmp.Diff(want, verdicts(props.Search(t, c.target, props.Effort(0.02)))); diff != "" {
				t.Errorf("verdicts (-want +got):\n%s", diff)
			}
		})
	}
}

// The later searches also show that a worker is given the earlier ones' results.
func TestASeedRepeats(t *testing.T) {
	target := toy(func(r contract.Run, _ int) { r.Pass(first) })
	checks := func(opts ...props.Option) int64 {
		return props.Search(t, target, append(opts, props.Effort(0.01))...).Result("toy.first").Checks
	}
	a, b, other := checks(props.Seed(5)), checks(props.Seed(5)), checks(props.Seed(6))
	if sched.On() { // the stock runtime counts work in another way
		b = checks(props.Seed(5), props.InProcess())
	}
	if a != b || a == other {
		t.Errorf("seed 5 made %d checks, and then %d; seed 6 made %d", a, b, other)
	}
}

func TestACrashIsBlamedOnItsOwnScenarioOfASeries(t *testing.T) {
	target := toy(func(_ contract.Run, n int) {
		if n == 40 { // which takes some dozens of scenarios to reach
			os.Exit(7)
		}
	})
	result := props.Search(t, target, props.Until("toy.no-crash")).Result("toy.no-crash")
	if v := result.Violation; v == nil || v.Reproduced != v.Replays || !strings.Contains(result.String(), "repeat 40 times (poke)") {
		t.Errorf("got %v\nwant 40 pokes that crash every time", result)
	}
}
