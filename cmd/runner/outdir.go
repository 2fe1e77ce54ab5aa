package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shakedown/shakedown/cmd/runner/internal/progress"
	"github.com/shakedown/shakedown/internal/store/scratch"
	"github.com/shakedown/shakedown/internal/text/terminal"
	"github.com/shakedown/shakedown/report"
)

// An outDir is the directory of --out. A finished report there is replaced only by
// another finished report. An unfinished report goes in a folder below it.
type outDir string

func reportPath(dir string) string { return filepath.Join(dir, "report.json") }

// partialDir returns the place for an unfinished report, when dir holds a finished one.
func partialDir(dir string) string { return filepath.Join(dir, "partial") }

// finished reports whether the run ended and judged something. One in which nothing built did not.
func finished(r *report.Report) bool { return !r.Partial && len(r.Results) > 0 }

// holdsFinished reports whether dir has a finished report. A file that cannot be read
// counts, since a newer release may have written it.
func holdsFinished(dir string) bool {
	if _, err := os.Stat(reportPath(dir)); err != nil {
		return false
	}
	r, err := report.Load(reportPath(dir))
	return err != nil || finished(r)
}

// dirForUnfinished returns dir, or if a finished report is there, the folder below it.
func dirForUnfinished(dir string) string {
	for holdsFinished(dir) {
		dir = partialDir(dir)
	}
	return dir
}

// save writes every form of r, and returns the directory that they are in.
func (o outDir) save(r *report.Report) (string, error) {
	dir := string(o)
	if !finished(r) {
		dir = dirForUnfinished(dir)
	}
	if err := r.SaveAll(dir); err != nil {
		return dir, cannotWrite(dir, err)
	}
	return dir, nil
}

// saver returns a function that saves a run's report as it grows. It says where at
// once, since a run that is killed cannot.
func (o outDir) saver(log func(format string, args ...any)) func(*report.Report) error {
	var announced string
	return func(r *report.Report) error {
		if finished(r) {
			_, err := o.saveFinal(r)
			return err
		}
		dir, err := o.save(r)
		if err == nil && dir != announced {
			announced = dir
			log("findings so far are kept in %s", terminal.Line(reportPath(dir)))
		}
		return err
	}
}

// saveFinal saves a run's last report. A finished one replaces the unfinished one in the folder below.
func (o outDir) saveFinal(r *report.Report) (string, error) {
	dir, err := o.save(r)
	if old := partialDir(dir); err == nil && finished(r) && holdsUnfinished(old) {
		// The folder may hold files of the user's too, and then it stays.
		scratch.Sweep(old)
		for _, name := range []string{"junit.xml", "report.md", "report.html", "report.json", ""} {
			_ = os.Remove(filepath.Join(old, name))
		}
	}
	return dir, err
}

func holdsUnfinished(dir string) bool {
	r, err := report.Load(reportPath(dir))
	return err == nil && !finished(r)
}

// saveAndPrint saves r, prints it even if that fails, and ends the command with code.
func (o outDir) saveAndPrint(cmd *cobra.Command, r *report.Report, code int) error {
	dir, saveErr := o.saveFinal(r)
	if saveErr == nil {
		o.logSaved(cmd.ErrOrStderr(), dir)
	}
	out := cmd.OutOrStdout()
	fmt.Fprintln(out)
	return endWith(code, errors.Join(saveErr, r.WriteText(out, report.TextOptions{Color: progress.Color(out)})))
}

func (o outDir) logSaved(w io.Writer, dir string) {
	fmt.Fprintf(w, "wrote %s, and beside it report.html, report.md and junit.xml\n", terminal.Line(reportPath(dir)))
	if dir != string(o) {
		fmt.Fprintf(w, "it is partial or judged nothing, so the earlier %s is left as it was\n", terminal.Line(reportPath(string(o))))
	}
}

func cannotWrite(dir string, err error) error {
	return fmt.Errorf("cannot write %s: %w\nGive --out a directory that can be written", reportPath(dir), err)
}
