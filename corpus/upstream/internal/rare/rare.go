// Package rare helps to reproduce a library's race without the framework.
package rare

import (
	"flag"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	wanted = flag.Bool("rare", false, "also reproduce the races, which need two idle cores and may take millions of rounds")
	limit  = flag.Duration("rare.cpu", 10*time.Second, "the CPU time after which a stress test passes")
)

// Patience is the real time after which a stress test takes a call to be blocked for good.
// Waiting uses no CPU.
const Patience = time.Second

// Stress is an ordinary stress test: it plays numbered rounds, and fails the test at the
// first that shows the race. It passes once the process has used the CPU time of -rare.cpu.
// Like [Seek], it needs -rare.
func Stress(t *testing.T, shows func(round int) bool) {
	t.Helper()
	skipUnlessWanted(t)
	const roundsPerReading = 256 // so that reading the clock costs next to nothing
	for round := 0; round%roundsPerReading != 0 || round == 0 || cpuTime() < *limit; round++ {
		if shows(round) {
			t.Fatalf("the race showed in round %d", round) // package rig looks for these words
		}
	}
}

func skipUnlessWanted(t *testing.T) {
	t.Helper()
	if !*wanted {
		t.Skip("run with -rare")
	}
}

// Seek plays numbered rounds until one shows the race, and fails the test if none
// does. That depends on the machine, so it skips the test unless -rare is given.
func Seek(t *testing.T, shows func(round int) bool) {
	t.Helper()
	skipUnlessWanted(t)
	const rounds = 10_000_000
	for round := range rounds {
		if shows(round) {
			t.Logf("shown in round %d", round)
			return
		}
	}
	t.Errorf("the finding did not show in %d rounds", rounds)
}

// Overlap starts first on a goroutine of its own, and calls second a moment later:
// a different moment each round. It returns a function that waits for first.
func Overlap(round int, first, second func()) (wait func()) {
	var ready, start atomic.Bool
	var wg sync.WaitGroup
	wg.Go(func() {
		ready.Store(true)
		for !start.Load() {
			runtime.Gosched()
		}
		first()
	})
	for !ready.Load() {
		runtime.Gosched()
	}
	start.Store(true)
	for range round % 1000 {
		ready.Load()
	}
	second()
	return wg.Wait
}

// PanicOf calls f, and returns the text of its panic, if any.
func PanicOf(f func()) (cause string) {
	defer func() {
		if r := recover(); r != nil {
			cause = fmt.Sprint(r)
		}
	}()
	f()
	return ""
}
