// Package rare helps to reproduce a library's race without the framework.
package rare

import (
	"flag"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

var wanted = flag.Bool("rare", false, "also reproduce the races, which need two idle cores and may take millions of rounds")

// Seek plays numbered rounds until one shows the race, and fails the test if none
// does. That depends on the machine, so it skips the test unless -rare is given.
func Seek(t *testing.T, shows func(round int) bool) {
	t.Helper()
	if !*wanted {
		t.Skip("run with -rare")
	}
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
		for ready.Store(true); !start.Load(); {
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
