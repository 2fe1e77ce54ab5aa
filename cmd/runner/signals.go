package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/shakedown/shakedown/report"
)

// interruptible returns a context that ends at the first Ctrl-C. A second one
// ends the process.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// guardCleanup returns a context that ends at the first signal. Faults may be in
// the cluster then, so it takes a third to end the process, and that says so.
func guardCleanup(ctx context.Context, stderr io.Writer) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	signals, brokenPipe := make(chan os.Signal, 3), make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Under nohup a hang-up is ignored, and the run is meant to go on.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	// Ctrl-C also ends a tee that reads the output, which must not end the clean-up.
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	go escalate(signals, cancel, stderr, os.Exit)
	return ctx, func() {
		signal.Stop(signals)
		signal.Stop(brokenPipe)
		close(signals)
		cancel()
	}
}

func escalate(signals <-chan os.Signal, cancel func(), stderr io.Writer, quit func(int)) {
	count := 0
	for received := range signals {
		// A lost terminal sends several, and none of them asks to give up.
		if received == syscall.SIGHUP && count > 0 {
			continue
		}
		count++
		switch count {
		case 1:
			cancel()
			fmt.Fprintln(stderr, "interrupted: stopping, and cleaning up")
		case 2:
			fmt.Fprintln(stderr, "still cleaning up; interrupt once more to give up and leave faults in the cluster")
		default:
			fmt.Fprintln(stderr, "runner: the clean-up was abandoned, and faults may be left in the cluster; run the same command with --cleanup")
			quit(report.ExitError)
		}
	}
}
