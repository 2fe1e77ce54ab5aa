package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shakedown/shakedown/cmd/runner/internal/drive"
	"github.com/shakedown/shakedown/cmd/runner/internal/progress"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/internal/text/terminal"
	"github.com/shakedown/shakedown/report"
)

func newReplay() *cobra.Command {
	var race bool
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Replay one saved scenario and print its timeline",
		Long: `Replay builds the test that a saved scenario belongs to, plays that scenario
alone against today's code, and prints what happened.

A file under a package's testdata/shakedown is replayed in that package, from any
directory. Any other, such as a download from CI, is replayed in the package that
it names, in the current module. If its test has been renamed, a target of the
same name in another test is used.

Exit codes:
  0  it breaks no invariant, or only waived ones
  1  it still breaks one
  2  the file is damaged, the package does not build, or the target is gone
  3  it could not be judged, or the target now refuses its configuration`,
		Example: `  runner replay limit/testdata/shakedown/sync-limiter/3f9a01c4.json`,
		Args:    exactly(1, "one scenario file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := corpus.Load(args[0])
			if err != nil {
				return explainGoInput(args[0], err)
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			r, err := drive.Replay{File: file, Path: args[0], Race: race, Display: progress.New(cmd.ErrOrStderr())}.Run(ctx)
			if err != nil {
				return err
			}
			return exit(printReplay(cmd.OutOrStdout(), file, r))
		},
	}
	cmd.Flags().BoolVar(&race, "race", false, "build the test with the race detector")
	return cmd
}

// explainGoInput replaces the error for a file of Go's fuzzer, which a report
// lists where it lists saved scenarios.
func explainGoInput(path string, err error) error {
	dir := filepath.Dir(path)
	if !strings.HasSuffix(filepath.ToSlash(filepath.Dir(dir)), "testdata/fuzz") {
		return err
	}
	return fmt.Errorf("%s is an input of Go's fuzzer, not a saved scenario.\nIn its package, run: go test -run %s/%s",
		path, filepath.Base(dir), filepath.Base(path))
}

// printReplay prints r and returns the exit code. One scenario is not expected
// to exercise every invariant, so that does not count against it.
func printReplay(w io.Writer, file *corpus.File, r *report.Report) int {
	color := progress.Color(w)
	show := func(style terminal.Style, text string) {
		headline, rest, _ := strings.Cut(terminal.Text(text)+"\n", "\n")
		fmt.Fprint(w, style.Paint(headline, color), "\n", rest)
	}
	broken := r.With(contract.Violated)
	for _, res := range broken {
		show(terminal.Red, res.String()+"\n") // with its timeline
	}
	if len(broken) > 0 {
		return report.ExitViolated
	}
	t := r.Targets[0]
	show(terminal.Bold, fmt.Sprintf("%s (%s %s)\n%s", t.Name, t.Package, t.Test, report.Timeline(t.Timeline)))
	for _, res := range r.With(contract.Waived) {
		show(terminal.Yellow, res.String())
	}
	if doubted := r.With(contract.Inconclusive); len(doubted) > 0 {
		show(terminal.Yellow, "inconclusive: "+doubted[0].Reason)
		return report.ExitUnproven
	}
	switch own := r.Result(file.Invariant); {
	case own == nil:
		show(terminal.Green, "no violation")
	case own.Verdict == contract.Held:
		show(terminal.Green, fmt.Sprintf("no violation: %s held in %s", own.Invariant, human.Quantity(t.Scenarios, "replay")))
	case own.Verdict == contract.NotExercised:
		show(terminal.Yellow, fmt.Sprintf("no violation, but this scenario no longer exercises %s", own.Invariant))
	}
	return report.ExitHeld
}
