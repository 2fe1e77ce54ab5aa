package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shakedown/shakedown/report"
)

// loadBaseline returns nil if --baseline was not given. An empty value, as an unset
// shell variable gives, is an error: it would look like a comparison that found nothing.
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

// staleWarning returns a warning if a later run into the report's directory did not finish, or "".
// The report is then still a good baseline, but must not be taken for the later run's.
func staleWarning(path string) (why string) {
	dir := path
	if filepath.Base(path) == reportPath("") {
		dir = filepath.Dir(path)
	}
	if !holdsUnfinished(partialDir(dir)) {
		return ""
	}
	return fmt.Sprintf("%s is older than a run that did not finish: name %s to use that one, or remove it", path, partialDir(dir))
}

const partialBaseline = "the baseline is partial or judged nothing, so the comparison is no pass: " +
	"what is new may have been there already, and what has vanished cannot be told"

// noteBaseline warns in r of a baseline that is not finished.
func noteBaseline(r, baseline *report.Report) {
	if baseline != nil && !finished(baseline) && !slices.Contains(r.Warnings, partialBaseline) {
		r.Warnings = append(r.Warnings, partialBaseline)
	}
}

// exitAgainst returns the exit code of a result that was compared with baseline, if any.
func exitAgainst(baseline *report.Report, code int) int {
	if code == report.ExitHeld && baseline != nil && !finished(baseline) {
		return report.ExitUnproven
	}
	return code
}
