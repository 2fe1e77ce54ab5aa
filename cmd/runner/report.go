package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shakedown/shakedown/cmd/runner/internal/progress"
	"github.com/shakedown/shakedown/internal/results/merge"
	"github.com/shakedown/shakedown/internal/text/terminal"
	"github.com/shakedown/shakedown/report"
)

func newReport() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Compare, merge and render reports",
		Example: `  runner report compare v1.json shakedown-out/report.json
  runner report merge shard-*/report.json --out nightly
  runner report render report.json --out site`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return usageError(cmd, errors.New("report takes a command: compare, merge or render"))
		},
	}
	cmd.AddCommand(newCompare(), newMerge(), newRender())
	return cmd
}

func newCompare() *cobra.Command {
	return &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Say what is new, still failing, fixed and no longer exercised",
		Long: `Compare says what changed between two reports, settings and waivers included.
A violation is fixed only if NEW records that its scenario was replayed and passed.

It exits 1 if a violation is new or still failing, and otherwise 3 if a target
vanished, an invariant is no longer exercised, or either report is incomplete.`,
		Example: "  runner report compare v1.json shakedown-out/report.json",
		Args:    exactly(2, "two reports, OLD and NEW"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			parts, err := loadReports(paths)
			if err != nil {
				return err
			}
			return compare(cmd.OutOrStdout(), parts[0].Report, parts[1])
		},
	}
}

func compare(out io.Writer, baseline *report.Report, now merge.Part) error {
	c := now.Compare(baseline)
	err := c.WriteText(out, report.TextOptions{Color: progress.Color(out)})
	code := c.ExitCode()
	doubt := func(why string) {
		fmt.Fprintln(out, terminal.Line(why))
		if code == report.ExitHeld {
			code = report.ExitUnproven
		}
	}
	if !finished(baseline) {
		doubt("warning: " + partialBaseline)
	}
	if why := staleWarning(now.Name); why != "" {
		doubt("warning: " + why)
	}
	if now.Partial || slices.ContainsFunc(now.Targets, func(t report.Target) bool { return t.Error != "" }) {
		doubt("The new report is partial, or has a target that could not be run.")
	}
	return endWith(code, err)
}

func newMerge() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "merge FILE... --out DIR",
		Short: "Join the reports of shards into one",
		Long: `Merge adds the counts of the reports and keeps the smallest scenario of each
bug. A shard given twice is counted once. If one is missing or did not
finish, the result is partial. Reports of different commits are refused.

It exits as check would have for the whole search.`,
		Example: `  runner report merge shard-*/report.json --out nightly
  runner report merge shard-*/report.json --out nightly --baseline v1.json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			parts, baseline, err := f.load(cmd, paths)
			if err != nil {
				return err
			}
			r, err := merge.Reports(parts...)
			if err != nil {
				return err
			}
			for _, p := range parts {
				if why := staleWarning(p.Name); why != "" {
					r.Partial, r.Warnings = true, append(r.Warnings, why)
				}
			}
			if baseline != nil {
				r.Comparison = r.Compare(baseline)
			} else if slices.ContainsFunc(parts, func(p merge.Part) bool { return p.Comparison != nil }) {
				r.Warnings = append(r.Warnings, "the parts were compared with a baseline, and the whole was not: give merge --baseline too")
			}
			noteBaseline(r, baseline)
			return outDir(f.out).saveAndPrint(cmd, r, exitAgainst(baseline, r.ExitCode()))
		},
	}
	f.register(cmd)
	return cmd
}

func newRender() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:     "render FILE --out DIR",
		Short:   "Write a report as HTML, Markdown and JUnit XML",
		Long:    "Render writes every form of a report. It exits 0 if it could, whatever the verdicts.",
		Example: "  runner report render report.json --out site",
		Args:    exactly(1, "one report"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			parts, baseline, err := f.load(cmd, paths)
			if err != nil {
				return err
			}
			r := parts[0].Report
			if baseline != nil {
				r.Comparison = r.Compare(baseline)
			}
			noteBaseline(r, baseline)
			if why := staleWarning(paths[0]); why != "" {
				cmd.PrintErrln("warning:", terminal.Line(why))
			}
			out := outDir(f.out)
			dir, err := out.save(r)
			if err == nil {
				out.logSaved(cmd.ErrOrStderr(), dir)
			}
			return err
		},
	}
	f.register(cmd)
	return cmd
}

type reportFlags struct{ out, baseline string }

func (f *reportFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.out, "out", "", "write every form of the report in `DIR`")
	cmd.Flags().StringVar(&f.baseline, "baseline", "", "say what changed since the report in `FILE`")
}

func (f *reportFlags) load(cmd *cobra.Command, paths []string) (parts []merge.Part, baseline *report.Report, err error) {
	if f.out == "" {
		return nil, nil, usageError(cmd, fmt.Errorf("%s needs --out DIR", cmd.Name()))
	}
	if baseline, err = loadBaseline(cmd, f.baseline); err != nil {
		return nil, nil, err
	}
	parts, err = loadReports(paths)
	return parts, baseline, err
}

func loadReports(paths []string) ([]merge.Part, error) {
	var parts []merge.Part
	for _, path := range paths {
		r, err := loadReport(path)
		if err != nil {
			return nil, err
		}
		parts = append(parts, merge.Part{Name: path, Report: r})
	}
	return parts, nil
}
