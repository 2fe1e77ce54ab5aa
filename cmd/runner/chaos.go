package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"

	"github.com/shakedown/shakedown/chaos/mesh"
	"github.com/shakedown/shakedown/cmd/runner/internal/drive"
	"github.com/shakedown/shakedown/internal/store/atomicfile"
	"github.com/shakedown/shakedown/internal/text/terminal"
	"github.com/shakedown/shakedown/report"
)

type chaosFlags struct {
	context, kubeconfig, out string
	ended                    string
	dryRun, cleanup          bool
	cleanupTimeout           budget
}

func newChaos() *cobra.Command {
	f := chaosFlags{cleanupTimeout: budget(2 * time.Minute)}
	cmd := &cobra.Command{
		Use:   "chaos FILE",
		Short: "Run an experiment file on a real cluster and write a report",
		Long: `Chaos proves a service's steady state, injects the faults of an experiment file,
confirms that they took hold, heals them, demands recovery, and writes
DIR/report.json.

It touches only the namespaces that the file lists and those that it makes, and
never uses the current context by default. It cleans up after Ctrl-C or a hang-up too.`,
		Example: `  runner chaos experiment.yaml --dry-run
  runner chaos experiment.yaml --context staging
  runner chaos experiment.yaml --context staging --cleanup`,
		Args: exactly(1, "one experiment file"),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.context, "context", "", "use the kubeconfig context `NAME` (required, except with --dry-run)")
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "read contexts from `FILE` (default: $KUBECONFIG, or ~/.kube/config)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "check the file and print the plan and the manifests, with no cluster")
	flags.BoolVar(&f.cleanup, "cleanup", false, "only remove what a killed run of this experiment left")
	flags.StringVar(&f.ended, "ended", "", "with --cleanup, take it that the run `ID` on another machine has ended")
	flags.Var(&f.cleanupTimeout, "cleanup-timeout", "time to wait for a clean-up, before naming what is left")
	flags.StringVar(&f.out, "out", "shakedown-out", "write every form of the report in `DIR`")
	return cmd
}

func (f *chaosFlags) run(cmd *cobra.Command, args []string) error {
	switch {
	case f.dryRun && f.cleanup:
		return usageError(cmd, errors.New("--dry-run uses no cluster and --cleanup needs one; give only one of them"))
	case f.context == "" && !f.dryRun:
		return usageError(cmd, errors.New("--context is required, because the current context is never used; name the cluster, or try --dry-run"))
	case f.ended != "" && !f.cleanup:
		return usageError(cmd, errors.New("--ended only has a meaning with --cleanup; add that"))
	case f.out == "":
		return usageError(cmd, errors.New("--out is empty, want a directory"))
	}
	e, err := mesh.Load(args[0])
	if err != nil {
		return err
	}
	if f.dryRun {
		plan, err := e.Plan()
		if err == nil {
			_, err = fmt.Fprint(cmd.OutOrStdout(), terminal.Text(plan))
		}
		return err
	}
	cluster, err := clusterOf(f.kubeconfig, f.context)
	if err != nil {
		return err
	}
	if !f.cleanup {
		return f.experiment(cmd, e, cluster)
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, time.Duration(f.cleanupTimeout))
	defer cancel()
	return e.CleanupEnded(ctx, cluster, f.ended, cmd.ErrOrStderr())
}

func (f *chaosFlags) experiment(cmd *cobra.Command, e *mesh.Experiment, cluster *rest.Config) error {
	// Before any fault is injected, and with no harm to an earlier report.
	if err := atomicfile.Probe(f.out); err != nil {
		return cannotWrite(f.out, err)
	}
	// The commit is the user's, which holds the experiment. The modules are this command's.
	b, started := thisBuild(), time.Now()
	b.commit, b.dirty = drive.Commit(cmd.Context())
	ctx, stop := guardCleanup(cmd.Context(), cmd.ErrOrStderr())
	defer stop()
	keep := outDir(f.out).saver(logTo(cmd))
	r, err := e.Run(ctx, cluster, mesh.Options{
		Progress: cmd.ErrOrStderr(),
		Save: func(r *report.Report) {
			b.describe(r, started)
			_ = keep(r) // only the last has to succeed
		},
		CleanupTimeout: time.Duration(f.cleanupTimeout),
	})
	if err != nil {
		return err
	}
	b.describe(r, started)
	return outDir(f.out).saveAndPrint(cmd, r, r.ExitCode())
}
