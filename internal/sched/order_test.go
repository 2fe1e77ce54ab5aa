package sched_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/shakedown/shakedown/internal/repotest/scheduled"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sched/testdata/counter"
)

var strategies = map[string]sched.Strategy{"sites": sched.Sites, "pos": sched.POS, "pct": sched.PCT}

const seeds = 200

func play(t *testing.T, s sched.Schedule, maxDelay time.Duration, body func()) {
	t.Helper()
	if result := sched.Run(s, sched.Options{SpinSteps: 1e6, MaxDelay: maxDelay}, body); result.End != sched.Returned {
		t.Fatalf("under %+v, the run ended with %+v", s, result)
	}
}

// turns has goroutines a, b and c each write their letter three times. It returns the
// letters, and the line on which each goroutine is about to write.
func turns(t *testing.T, s sched.Schedule) (order string, line sched.Place) {
	t.Helper()
	play(t, s, 0, func() {
		letters := make(chan rune, 9)
		var writers sync.WaitGroup
		line = linesBelow(4)
		for _, letter := range "abc" {
			writers.Go(func() {
				for range 3 {
					letters <- letter
				}
			})
		}
		writers.Wait()
		for len(letters) > 0 {
			order += string(<-letters)
		}
	})
	return order, line
}

func linesBelow(n int) sched.Place {
	_, file, line, _ := runtime.Caller(1)
	return sched.Place{File: file, Line: line + n}
}

func TestLeftAloneEachGoroutineRunsUntilItBlocks(t *testing.T) {
	scheduled.Run(t, func() {
		for seed := range uint64(seeds) {
			if order, _ := turns(t, sched.Schedule{Seed: seed}); order != "aaabbbccc" || len(sched.Pauses()) > 0 {
				t.Fatalf("seed %d: got %s with the pauses %v, want aaabbbccc with none", seed, order, sched.Pauses())
			}
		}
	})
}

func TestListedPausesAreHonoured(t *testing.T) {
	scheduled.Run(t, func() {
		_, line := turns(t, sched.Schedule{})
		moved := sched.Place{File: "/another/machine/order_test.go", Line: line.Line}
		for _, c := range []struct {
			want   string
			pauses []sched.Pause
		}{
			{"bbbcccaaa", []sched.Pause{{Place: line, Visit: 1}}},
			{"abbbcccaa", []sched.Pause{{Place: line, Visit: 2}}},
			{"abcccaabb", []sched.Pause{{Place: line, Visit: 2}, {Place: line, Visit: 4}}},
			{"aabbbccca", []sched.Pause{{Place: moved, Visit: 3}}},
			{"aaabbbccc", []sched.Pause{{Place: sched.Place{File: "other.go", Line: line.Line}, Visit: 1}}},
		} {
			if got, _ := turns(t, sched.Schedule{Pauses: c.pauses}); got != c.want {
				t.Errorf("with the pauses %v got %s, want %s", c.pauses, got, c.want)
			}
		}
	})
}

func TestAPauseSleepsOnlyThroughATimerWithinMaxDelay(t *testing.T) {
	scheduled.Run(t, func() {
		for maxDelay, want := range map[time.Duration]time.Duration{0: 0, time.Second - 1: 0, time.Second: time.Second} {
			var line sched.Place
			var sentAt time.Duration
			send := func() {
				defer time.AfterFunc(time.Second, func() {}).Stop()
				line = linesBelow(1)
				make(chan int, 1) <- 1
				sentAt = sched.Now()
			}
			play(t, sched.Schedule{}, maxDelay, send)
			play(t, sched.Schedule{Pauses: []sched.Pause{{Place: line, Visit: 1, Sleep: true}}}, maxDelay, send)
			if sentAt != want {
				t.Errorf("with MaxDelay %v it sent at %v, want %v", maxDelay, sentAt, want)
			}
		}
	})
}

func TestAScheduleReplaysItsOrder(t *testing.T) {
	for name, strategy := range strategies {
		t.Run(name, func(t *testing.T) {
			scheduled.Run(t, func() {
				orders := map[string]bool{}
				for seed := range uint64(seeds) {
					s := sched.Schedule{Seed: seed, Strategy: strategy}
					first, _ := turns(t, s)
					pauses := sched.Pauses()
					again, _ := turns(t, s)
					listed, _ := turns(t, sched.Schedule{Seed: seed, Pauses: pauses})
					if again != first || listed != first {
						t.Fatalf("seed %d gave %s, then %s, and as a list of pauses %s", seed, first, again, listed)
					}
					orders[first] = true
				}
				if len(orders) < 10 {
					t.Errorf("%d seeds gave only the orders %v", seeds, orders)
				}
			})
		})
	}
}

func TestTheSeedDecidesWhatGoLeavesToChance(t *testing.T) {
	for name, choose := range map[string]func() string{
		"rand": func() string { return fmt.Sprint(rand.IntN(4)) },
		"map": func() (keys string) {
			for key := range map[string]bool{"a": true, "b": true, "c": true} {
				keys += key
			}
			return keys
		},
		"select": func() string {
			ready := make(chan string, 1)
			select {
			case ready <- "first":
			case ready <- "second":
			}
			return <-ready
		},
	} {
		t.Run(name, func(t *testing.T) {
			scheduled.Run(t, func() {
				var choices [2][]string
				for i := range choices {
					for seed := range uint64(seeds) {
						play(t, sched.Schedule{Seed: seed}, 0, func() { choices[i] = append(choices[i], choose()) })
					}
				}
				if !slices.Equal(choices[0], choices[1]) || slices.Min(choices[0]) == slices.Max(choices[0]) {
					t.Errorf("want the same varied choices twice, got\n%v\n%v", choices[0], choices[1])
				}
			})
		})
	}
}

// lostUpdates counts the seeds with which the strategy shows the counter's race.
func lostUpdates(t *testing.T, strategy sched.Strategy) (lost int) {
	t.Helper()
	for seed := range uint64(seeds) {
		play(t, sched.Schedule{Seed: seed, Strategy: strategy}, 0, func() { lost += 2 - counter.Count() })
	}
	return lost
}

func TestEachStrategyFindsALostUpdate(t *testing.T) {
	scheduled.Run(t, func() {
		for name, strategy := range strategies {
			if lost := lostUpdates(t, strategy); lost == 0 || lost == seeds {
				t.Errorf("%s lost an update with %d seeds of %d, want some and not all", name, lost, seeds)
			}
		}
	})
}

func TestAnExemptPackageIsNeverPaused(t *testing.T) {
	for how, exempt := range map[string]string{"by-name": "internal/sched/testdata/counter", "by-folder": "internal/sched/testdata/"} {
		t.Run(how, func(t *testing.T) {
			scheduled.Run(t, func() {
				sched.Exempt(exempt)
				for name, strategy := range strategies {
					if lost := lostUpdates(t, strategy); lost > 0 {
						t.Errorf("%s lost an update with %d seeds", name, lost)
					}
				}
			})
		})
	}
}
