package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/internal/results/steady"
	"github.com/shakedown/shakedown/internal/text/human"
)

var errUnmeasured = errors.New("the pods could not be judged")

// firstSuccess gives the service time to start serving a namespace.
func (r *runner) firstSuccess(ctx context.Context, namespace string) error {
	patience := max(steady.StartupTime, r.Recovery)
	for end := time.Now().Add(patience); ; {
		err := r.work.call(ctx, namespace)
		if err == nil {
			return nil
		}
		if !time.Now().Before(end) || !sleep(ctx, time.Second) {
			return fmt.Errorf("work%s still failed after %s: %w", in(namespace), human.Duration(patience), err)
		}
	}
}

// reusers returns the pods that work in a target must reuse.
func (r *runner) reusers(target string, late bool) []podSet {
	var sets []podSet
	for i, p := range r.Invariants.Pods {
		switch {
		case !p.Reuse, !late && p.When == spec.AfterRecovery && !r.watch.recovered.Load():
		case p.Namespace == spec.Placeholder && target != "":
			sets = append(sets, podSet{i, target})
		case !late:
			sets = append(sets, r.listedSets(i)...)
		}
	}
	return sets
}

func (r *runner) reuseOnlyAfterRecovery() bool {
	return slices.ContainsFunc(r.Invariants.Pods, func(p spec.Pods) bool { return p.Reuse && p.When == spec.AfterRecovery })
}

// probeListed judges reuse in the listed namespaces, while no other work is sent.
func (r *runner) probeListed(ctx context.Context) {
	for _, target := range r.work.targets {
		sets := r.reusers(target, false)
		if len(sets) == 0 {
			continue
		}
		// Its pods may have been idle for too long while the others were tried.
		err := r.work.call(ctx, target)
		if err == nil {
			err = r.probe(ctx, target, sets)
		}
		switch {
		case ctx.Err() != nil:
		case err == nil:
			r.log.pass(steady.ReusesPods, int64(len(sets)))
		case errors.As(err, new(steady.NotReusedError)):
			r.late.Failed(false, err)
			r.log.fail(steady.ReusesPods, "%v", err)
		default:
			r.log.doubt(steady.ReusesPods, "%v", err)
		}
	}
}

// probe follows a call that succeeded with more, one at a time, which must succeed
// and reuse its pod.
func (r *runner) probe(ctx context.Context, target string, sets []podSet) error {
	settle := func() ([]int, error) {
		if len(sets) > 0 {
			sleep(ctx, steady.ReleaseTime)
		}
		return r.countAll(ctx, sets)
	}
	before, err := settle()
	if err != nil {
		return err
	}
	growth := make([]steady.Growth, len(sets))
	for range 2 {
		if err := r.work.call(ctx, target); err != nil {
			return fmt.Errorf("work%s failed after it had succeeded: %w", in(target), err)
		}
		after, err := settle()
		if err != nil {
			return err
		}
		for i, set := range sets {
			if after[i] == 0 {
				return fmt.Errorf("%w: none in %s matches %s", errUnmeasured, set.namespace, r.Invariants.Pods[set.bound].Selector)
			}
			if err := growth[i].Add(set.namespace, before[i], after[i]); err != nil {
				return err
			}
		}
		if !slices.ContainsFunc(growth, func(g steady.Growth) bool { return g.Growing() }) {
			break
		}
		before = after
	}
	return nil
}

func (r *runner) countAll(ctx context.Context, sets []podSet) ([]int, error) {
	counts := make([]int, len(sets))
	for i, set := range sets {
		var err error
		if counts[i], err = r.count(ctx, set); err != nil {
			return nil, fmt.Errorf("%w: %w", errUnmeasured, err)
		}
	}
	return counts, nil
}

// awaitDrain waits, with no work, for only the spare pods to be left.
func (r *runner) awaitDrain(ctx context.Context) {
	var wg sync.WaitGroup
	for i, p := range r.Invariants.Pods {
		for _, set := range r.listedSets(i) {
			if p.IdleTimeout > 0 {
				wg.Go(func() { r.drain(ctx, p, set) })
			}
		}
	}
	wg.Wait()
}

func (r *runner) drain(ctx context.Context, p spec.Pods, set podSet) {
	patience := p.IdleTimeout + r.Recovery
	n, err := r.count(ctx, set)
	for end := time.Now().Add(patience); (err != nil || n > p.Spare) && time.Now().Before(end) && sleep(ctx, sampleEvery); {
		n, err = r.count(ctx, set)
	}
	counts, broken := steady.Drain{Namespace: set.namespace, Idle: patience, Pods: n, Peak: r.watch.peak(set), Spare: p.Spare}.Check()
	switch {
	case ctx.Err() != nil:
	case err != nil:
		r.log.doubt(steady.Drains, "%v: %v", errUnmeasured, err)
	case broken != nil:
		r.log.fail(steady.Drains, "%v", broken)
	case !r.watch.everSelected(set.bound):
		r.log.doubt(steady.Drains, "no pod ever matched %s", p.Selector)
	case counts:
		r.log.pass(steady.Drains, 1)
	}
}
