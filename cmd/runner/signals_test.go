package main

import (
	"os"
	"strings"
	"testing"
)

func TestOnlyAThirdSignalAbandonsTheCleanup(t *testing.T) {
	for n, want := range map[int]string{1: "cleaning up", 2: "interrupt once more", 3: "with --cleanup"} {
		signals := make(chan os.Signal, n)
		for range n {
			signals <- os.Interrupt
		}
		close(signals)
		var said strings.Builder
		var cancelled, quit bool
		escalate(signals, func() { cancelled = true }, &said, func(int) { quit = true })
		if !cancelled || quit != (n == 3) || !strings.Contains(said.String(), want) {
			t.Errorf("after %d signals: cancelled %v, quit %v, and said %q, want %q in it", n, cancelled, quit, &said, want)
		}
	}
}
