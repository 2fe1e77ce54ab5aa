package main

import (
	"io"
	"os"
	"strings"
	"syscall"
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

func TestHangUpsNeverAbandonTheCleanup(t *testing.T) {
	signals := make(chan os.Signal, 3)
	for range cap(signals) {
		signals <- syscall.SIGHUP
	}
	close(signals)
	cancelled := false
	escalate(signals, func() { cancelled = true }, io.Discard, func(int) { t.Error("it quit") })
	if !cancelled {
		t.Error("the run was not stopped")
	}
}
