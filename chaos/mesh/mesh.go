// Package mesh runs experiment files on a real cluster, with faults from Chaos
// Mesh and from client-go. docs/cluster.md describes the file and the run.
package mesh

import (
	"context"
	"io"
	"time"

	"k8s.io/client-go/rest"

	"github.com/shakedown/shakedown/chaos/mesh/internal/run"
	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/report"
)

// An Experiment is a file that [Load] found valid.
type Experiment struct {
	spec *spec.Experiment
}

// Load reads an experiment file, with no cluster or network. Its error has a line
// for each mistake.
func Load(path string) (*Experiment, error) {
	e, err := spec.Load(path)
	if err != nil {
		return nil, err
	}
	return &Experiment{e}, nil
}

// Plan returns the timeline and the objects that a run would create, with no secret.
func (e *Experiment) Plan() (string, error) { return e.spec.Plan() }

// Options are all optional.
type Options struct {
	// Progress gets a line for each event.
	Progress io.Writer
	// Save is given the report so far, now and then.
	Save func(*report.Report)
	// CleanupTimeout bounds the removal of a fault, and the final clean-up. 0 means 2m.
	CleanupTimeout time.Duration
}

// Run runs the experiment. If ctx ends, it cleans up and returns a partial report.
// An error means that nothing was changed.
func (e *Experiment) Run(ctx context.Context, cluster *rest.Config, opts Options) (*report.Report, error) {
	return run.Run(ctx, e.spec, cluster, run.Options{Progress: opts.Progress, Save: opts.Save, CleanupTimeout: opts.CleanupTimeout})
}

// Cleanup removes what a killed run of the experiment left, and spares what a live
// one has made. A run on another machine counts as live for as long as it could
// last. The error names what is still there.
func (e *Experiment) Cleanup(ctx context.Context, cluster *rest.Config, progress io.Writer) error {
	return run.Cleanup(ctx, e.spec, cluster, "", progress)
}

// CleanupEnded is [Experiment.Cleanup] for a caller who knows that a run on another
// machine has ended. The error of Cleanup has the run's name.
func (e *Experiment) CleanupEnded(ctx context.Context, cluster *rest.Config, ended string, progress io.Writer) error {
	return run.Cleanup(ctx, e.spec, cluster, ended, progress)
}
