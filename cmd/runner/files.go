package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shakedown/shakedown/internal/progress"
	"github.com/shakedown/shakedown/internal/terminal"
	"github.com/shakedown/shakedown/report"
)

func reportPath(dir string) string { return filepath.Join(dir, "report.json") }

// loadBaseline returns nil if there is no such flag. An empty one, as an unset
// shell variable gives, must not pass for a comparison that found nothing.
func loadBaseline(cmd *cobra.Command, path string) (*report.Report, error) {
	if !cmd.Flags().Changed("baseline") {
		return nil, nil
	}
	if path == "" {
		return nil, usageError(cmd, errors.New("--baseline is empty, want a report"))
	}
	return loadReport(path)
}

// loadReport takes a report.json, or the directory that holds one.
func loadReport(path string) (*report.Report, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = reportPath(path)
	}
	r, err := report.Load(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the report: %w", err)
	}
	return r, nil
}

func saveReport(r *report.Report, dir string) error {
	if err := r.SaveAll(dir); err != nil {
		return cannotWrite(dir, err)
	}
	return nil
}

func cannotWrite(dir string, err error) error {
	return fmt.Errorf("cannot write %s: %w\nGive --out a directory that can be written", reportPath(dir), err)
}

// deliver saves r, prints it even if that fails, and returns its exit code.
func deliver(cmd *cobra.Command, r *report.Report, dir string) error {
	saveErr := saveReport(r, dir)
	if saveErr == nil {
		logSaved(cmd, dir)
	}
	out := cmd.OutOrStdout()
	fmt.Fprintln(out)
	if err := errors.Join(saveErr, r.WriteText(out, report.TextOptions{Color: progress.Color(out)})); err != nil {
		return err
	}
	return exit(r.ExitCode())
}

func logSaved(cmd *cobra.Command, dir string) {
	fmt.Fprintf(cmd.ErrOrStderr(), "wrote %s, and beside it report.html, report.md and junit.xml\n", terminal.Line(reportPath(dir)))
}
