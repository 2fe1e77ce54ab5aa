// Runner finds the Shakedown targets in a module's tests, searches them, and
// writes a report. See docs/getting-started.md, or run it with --help.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shakedown/shakedown/cmd/runner/internal/demo"
	"github.com/shakedown/shakedown/internal/text/terminal"
	"github.com/shakedown/shakedown/internal/worker"
	"github.com/shakedown/shakedown/report"
)

func main() {
	if worker.IsChild() && len(os.Args) > 1 && strings.HasPrefix(os.Args[1], "-test.") {
		demo.Work()
	}
	os.Exit(exitCode(newRoot().Execute()))
}

// An exit is an error that only sets the exit code, and prints nothing.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// endWith returns the error that ends a command with code, or err if its output failed.
// A violation keeps its exit code whatever else went wrong.
func endWith(code int, err error) error {
	if err != nil && code != report.ExitViolated {
		return err
	}
	exitCode(err)
	return exit(code)
}

// exitCode returns the exit code for err, and prints err unless it is nil or an [exit].
func exitCode(err error) int {
	if code, ok := errors.AsType[exit](err); ok || err == nil {
		return int(code)
	}
	fmt.Fprintln(os.Stderr, "runner:", terminal.Text(err.Error()))
	return report.ExitError
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "runner",
		Short: "Find the bugs in pools, rate limiters and periodic runners",
		Long: `Shakedown finds, in seconds, the bugs in pools, rate limiters and periodic
runners that production finds in weeks.

Exit codes:
  0  everything held or was waived
  1  an invariant was violated
  2  bad usage, input or environment
  3  nothing was violated, but something was not exercised or inconclusive`,
		Example: `  runner demo
  runner check ./...`,
		PersistentPreRunE: func(*cobra.Command, []string) error { return dropStraySettings() },
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(newCheck(), newChaos(), newReplay(), newReport(), newCorpus(), newDemo(), newInit(), newFlags(), newVersion())
	return root
}

// logTo returns a function that prints a line on cmd's standard error.
func logTo(cmd *cobra.Command) func(format string, args ...any) {
	return func(format string, args ...any) { cmd.PrintErrf(format+"\n", args...) }
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())
}

// exactly accepts n arguments, and otherwise says what is wanted.
func exactly(n int, want string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != n {
			return usageError(cmd, fmt.Errorf("%s takes %s, and was given %d", cmd.Name(), want, len(args)))
		}
		return nil
	}
}

// orAll returns the package patterns, or with none, those of every package.
func orAll(patterns []string) []string {
	if len(patterns) == 0 {
		return []string{"./..."}
	}
	return patterns
}
