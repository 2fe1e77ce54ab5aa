package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/shakedown/shakedown/cmd/runner/internal/drive"
	"github.com/shakedown/shakedown/cmd/runner/internal/progress"
	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/internal/text/terminal"
	"github.com/shakedown/shakedown/report"
)

func newCorpus() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "corpus",
		Short:   "Look at the saved scenarios",
		Example: `  runner corpus list`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageError(cmd, fmt.Errorf("corpus has no command %q, want list", args[0]))
			}
			return cmd.Help()
		},
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "list [packages]",
		Short: "List the saved scenarios, and whether their targets still exist",
		Long: `List prints each scenario saved in these packages (by default ./...), with its
target, the invariant that it broke, and whether that target still exists. It
builds the packages that have scenarios, and replays nothing.

  exists     the package has a target of that name and contract
  gone       it has none, or the test that holds it was skipped
  misplaced  the file is not in its target's folder, so tests do not replay it
  damaged    the file cannot be read
  unknown    the package does not build, or a test failed before naming its target

It exits 2 if any is damaged or unknown.`,
		Example: `  runner corpus list
  runner corpus list ./pool/...`,
		RunE: func(cmd *cobra.Command, patterns []string) error {
			ctx, stop := interruptible(cmd)
			defer stop()
			saved, err := drive.Corpus(ctx, orAll(patterns), progress.New(cmd.ErrOrStderr()))
			if err != nil {
				return err
			}
			if err := printCorpus(cmd.OutOrStdout(), saved); err != nil {
				return err
			}
			if slices.ContainsFunc(saved, func(s drive.Saved) bool { return s.Status == drive.Damaged || s.Status == drive.Unknown }) {
				return exit(report.ExitError)
			}
			return nil
		},
	})
	return cmd
}

// printCorpus prints a table, then the causes, which can be long, and a count.
func printCorpus(w io.Writer, saved []drive.Saved) error {
	if len(saved) == 0 {
		_, err := fmt.Fprintln(w, "no saved scenarios")
		return err
	}
	cell := func(text string) string { return strings.ReplaceAll(terminal.Line(cmp.Or(text, "-")), "\t", " ") }
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SCENARIO\tTARGET\tINVARIANT\tSTATUS")
	var causes strings.Builder
	printed := map[string]bool{}
	for _, s := range saved {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", cell(s.Path), cell(s.Target), cell(s.Invariant), s.Status)
		switch {
		case s.Status == drive.Unknown && !printed[s.Why]: // the cause is its whole package's
			printed[s.Why] = true
			fmt.Fprintf(&causes, "%s: %s\n", s.Status, terminal.Text(strings.ReplaceAll(s.Why, "\n", "\n  ")))
		case s.Status != drive.Unknown && s.Why != "":
			fmt.Fprintf(&causes, "%s: %s: %s\n", s.Status, cell(s.Path), cell(s.Why))
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\n%s%s\n", &causes, human.Quantity(int64(len(saved)), "saved scenario"))
	return err
}
