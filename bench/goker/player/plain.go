package main

import (
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/internal/play"
)

// A plain run hangs if its goroutines are all blocked at every look for the time settle.
// It is given up if they are still at work after the time patience.
const settle, look, patience = 200 * time.Millisecond, 10 * time.Millisecond, time.Second

// runPlainly starts a kernel on the real clock, and waits for its goroutines to end or hang.
func runPlainly(entry func(), past census) outcome {
	before := runtime.NumGoroutine()
	entry()
	start := time.Now()
	var last []string
	for moved, nap := start, look/256; ; nap = min(2*nap, look) {
		time.Sleep(nap)
		if runtime.NumGoroutine() <= before && len(past.newcomers()) == 0 {
			return outcome{}
		}
		if nap < look {
			continue // a look stops the world, which would disturb the order
		}
		now := past.newcomers().sorted()
		if !slices.Equal(now, last) || slices.ContainsFunc(now, active) {
			last, moved = now, time.Now()
		}
		switch {
		case time.Since(moved) > settle:
			return outcome{"hang", true, 1}
		case time.Since(start) > patience:
			return outcome{"endless", false, play.MaxLeftovers}
		}
	}
}

// active reports whether a goroutine of a census waits for no other.
func active(goroutine string) bool {
	_, state, _ := strings.Cut(goroutine, " [")
	return !strings.HasPrefix(state, "chan ") && !strings.HasPrefix(state, "select") && !strings.HasPrefix(state, "sync.")
}
