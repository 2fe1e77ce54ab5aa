package main

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/shakedown/shakedown/cmd/runner/internal/demo"
	"github.com/shakedown/shakedown/cmd/runner/internal/progress"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/report"
)

func newDemo() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show the bugs of two real incidents, with no module, toolchain or cluster",
		Long: `Demo searches a built-in copy of the runner that stopped after eleven days in
production, and then a correct one. Then it replays ten calls on the pool that
made a pod for every request, with each of its two bugs and with neither. Every
figure is computed as you watch.

It exits 0 if each bug showed and the correct code held.`,
		Example: `  runner demo
  runner demo --out demo-report`,
		Args: exactly(0, "no arguments"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			// The demo describes searches that play in worker processes.
			if err := os.Unsetenv(settings.InProcess); err != nil {
				return err
			}
			started, keep := time.Now(), outDir(out).saver(logTo(cmd))
			save := func(r *report.Report) error {
				if out == "" {
					return nil
				}
				thisBuild().describe(r, started)
				return keep(r)
			}
			if err := save(&report.Report{Partial: true}); err != nil {
				return err
			}
			w := cmd.OutOrStdout()
			demo.Main(w, progress.Color(w), func(r *report.Report, err error) int {
				if saveErr := save(r); err == nil {
					err = saveErr
				}
				return exitCode(err)
			})
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write every form of the report in `DIR` (default: write nothing)")
	return cmd
}
