package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/shakedown/shakedown/chaos/mesh"
	"github.com/shakedown/shakedown/internal/atomicfile"
	"github.com/shakedown/shakedown/internal/drive"
	"github.com/shakedown/shakedown/internal/terminal"
	"github.com/shakedown/shakedown/report"
)

type chaosFlags struct {
	context, kubeconfig, out string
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
never uses the current context by default. It cleans up after Ctrl-C too.`,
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
	return e.Cleanup(ctx, cluster, cmd.ErrOrStderr())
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
	r, err := e.Run(ctx, cluster, mesh.Options{
		Progress: cmd.ErrOrStderr(),
		Save: func(r *report.Report) {
			b.describe(r, started)
			_ = saveReport(r, f.out) // only the last has to succeed
		},
		CleanupTimeout: time.Duration(f.cleanupTimeout),
	})
	if err != nil {
		return err
	}
	b.describe(r, started)
	return deliver(cmd, r, f.out)
}

// clusterOf never falls back on the current context, or on the cluster of the pod
// that the command runs in.
func clusterOf(kubeconfig, name string) (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = kubeconfig, nil
	config, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	files := strings.Join(rules.GetLoadingPrecedence(), ", ")
	switch chosen := config.Contexts[name]; {
	case len(config.Contexts) == 0:
		return nil, fmt.Errorf("there is no context %q, nor any other, in %s; give --kubeconfig or set KUBECONFIG", name, files)
	case chosen == nil:
		return nil, fmt.Errorf("there is no context %q in %s; want one of %s", name, files, strings.Join(slices.Sorted(maps.Keys(config.Contexts)), ", "))
	case config.Clusters[chosen.Cluster] == nil:
		return nil, fmt.Errorf("the context %q names the cluster %q, which is not in %s", name, chosen.Cluster, files)
	}
	cluster, err := clientcmd.NewNonInteractiveClientConfig(*config, name, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot use the context %q: %w", name, err)
	}
	return cluster, nil
}

// guardCleanup returns a context that ends at the first signal. Faults may be in
// the cluster then, so it takes a third to end the process, and that says so.
func guardCleanup(ctx context.Context, stderr io.Writer) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	signals, brokenPipe := make(chan os.Signal, 3), make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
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
	for range signals {
		switch count++; count {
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
