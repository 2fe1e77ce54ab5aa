// Package run carries out an experiment on a real cluster: it proves the steady
// state, injects the faults, heals them, demands recovery, and cleans up.
package run

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/internal/results/steady"
	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/report"
)

const (
	defaultCleanupTimeout = 2 * time.Minute
	// poll is how often a fault's status is read, and sampleEvery how often pods and metrics are.
	poll        = 250 * time.Millisecond
	sampleEvery = time.Second
	saveEvery   = 5 * time.Second
)

// Options are all optional.
type Options struct {
	// Progress gets a line for each event.
	Progress io.Writer
	// Save is given a partial report now and then, and at last the final one.
	Save func(*report.Report)
	// Transport carries the workload and reads the metrics, in place of the network.
	Transport http.RoundTripper
	// CleanupTimeout bounds the removal of a fault, and the final clean-up. 0 means 2m.
	CleanupTimeout time.Duration
}

// A runner is one run of an experiment.
type runner struct {
	*spec.Experiment
	opts    Options
	cluster *cluster
	log     *journal
	work    *workload
	watch   *observer
	late    lateness
	// stop ends the run early, for a reason.
	stop context.CancelCauseFunc
}

// Run runs e until it ends or ctx does, and cleans up either way. An error means
// that nothing was changed.
func Run(ctx context.Context, e *spec.Experiment, config *rest.Config, opts Options) (*report.Report, error) {
	opts.CleanupTimeout = cmp.Or(opts.CleanupTimeout, defaultCleanupTimeout)
	c, err := connect(e, config, strings.ToLower(rand.Text()[:8]))
	if err == nil {
		err = errors.Join(e.CheckSecrets(), c.preflight(ctx))
	}
	if err != nil {
		return nil, errors.New(scrubber(e).Replace(err.Error()))
	}
	c.lifetime = lifetime(e, opts.CleanupTimeout)
	leave := c.announce()
	live, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &runner{Experiment: e, opts: opts, cluster: c, log: newJournal(e, opts), stop: stop}
	r.work = newWorkload(r)
	r.watch = newObserver(r)
	defer r.work.close()

	r.log.note("run", "%s begins, as run %s", e.Name, c.run)
	r.log.save()
	r.play(live)
	if live.Err() != nil {
		why := context.Cause(live).Error()
		if ctx.Err() != nil {
			why = "the run was interrupted"
		}
		r.log.cutShort(why)
	}
	leave(r.cleanUp(ctx))
	return r.log.finish(ctx.Err() != nil), nil
}

func (r *runner) play(ctx context.Context) {
	r.watch.baseline(ctx)
	defer background(ctx, r.watch.follow)()
	defer background(ctx, r.work.chart)()
	defer background(ctx, r.watchAPIServer)()

	before, ok := r.proveSteady(ctx)
	if !ok {
		return
	}
	during := r.work.load(ctx, func() {
		if len(r.Faults) > 0 && r.inject(ctx) {
			r.log.note("run", "all faults are healed, and the service has %s to recover", human.Duration(r.Recovery))
			sleep(ctx, r.Recovery)
		}
	})
	if ctx.Err() != nil {
		// An abort is no excuse for what was already seen.
		if errors.Is(context.Cause(ctx), errAborted) {
			r.judgeRun(before, during)
		}
		return
	}
	r.watch.recovered.Store(true)
	after := r.work.load(ctx, func() { sleep(ctx, r.Steady) })
	if ctx.Err() != nil && !errors.Is(context.Cause(ctx), errAborted) {
		return
	}
	r.judgeRecovery(after)
	r.judgeRun(before, during, after)
	r.judgeRequests(spec.AfterRecovery, "after recovery", after)
	r.log.show(after.stretch("after recovery"))
	r.watch.sample(ctx, true)
	if len(r.Faults) > 0 || r.reuseOnlyAfterRecovery() {
		r.probeListed(ctx)
	}
	r.judgeLate(ctx)
	r.awaitDrain(ctx)
}

// proveSteady stops the run unless the service works with no fault.
func (r *runner) proveSteady(ctx context.Context) (*tally, bool) {
	var (
		seen *tally
		err  error
	)
	for _, namespace := range r.work.targets {
		if err == nil {
			err = r.firstSuccess(ctx, namespace)
		}
	}
	if err == nil {
		r.probeListed(ctx)
		seen = r.work.load(ctx, func() { sleep(ctx, r.Steady) })
		r.log.show(seen.stretch("before the faults"))
		err = r.healthy(seen)
	}
	if err != nil && (ctx.Err() == nil || errors.Is(context.Cause(ctx), errAborted)) {
		r.log.doubt(steady.State, "with no fault injected, %v", err)
		r.stop(errors.New("the service was not steady, so nothing was injected"))
	}
	if ctx.Err() != nil {
		return nil, false
	}
	r.log.pass(steady.State, seen.sent)
	r.log.note("run", "steady: %d of %d requests succeeded", seen.sent-seen.failed, seen.sent)
	r.log.save()
	return seen, true
}

// cleanUp reports whether nothing is left.
func (r *runner) cleanUp(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.opts.CleanupTimeout)
	defer cancel()
	r.log.save()
	if err := r.cluster.sweep(ctx, func(what string) { r.log.note("clean-up", "deletes %s", what) }); err != nil {
		r.log.doubt(steady.CleanedUp, "%v", err)
		return false
	}
	r.log.pass(steady.CleanedUp, 1)
	return true
}

// Cleanup removes what the runs of e that have ended left behind, and says so on
// out. The caller may vouch for one that this machine knows nothing of. It gives up
// when ctx ends, or after two minutes if that has no deadline, and the error names
// what is left.
func Cleanup(ctx context.Context, e *spec.Experiment, config *rest.Config, knownEnded string, out io.Writer) error {
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, defaultCleanupTimeout)
		defer cancel()
	}
	out = cmp.Or(out, io.Discard)
	c, err := connect(e, config, "")
	if err != nil {
		return err
	}
	if err := c.reach(ctx); err != nil {
		return err
	}
	spared := errors.Join(c.findEnded(ctx, knownEnded)...)
	if err := c.sweep(ctx, func(what string) { _, _ = fmt.Fprintln(out, "deleting", what) }); err != nil {
		return errors.Join(err, spared)
	}
	if spared != nil {
		return spared
	}
	for run := range c.ended {
		_ = os.Remove(markPath(run)) // there is none if it ran elsewhere
	}
	_, err = fmt.Fprintf(out, "nothing of %s is left\n", e.Name)
	return err
}

// background runs f until stop is called, which waits for it.
func background(ctx context.Context, f func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var wg sync.WaitGroup
	wg.Go(func() { f(ctx) })
	return func() { cancel(); wg.Wait() }
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
