package run

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/internal/results/steady"
)

const (
	// maxMissed is how many samples in a row may fail before a bound counts as not measured.
	maxMissed = 3
	// maxUnreachable is how often in a row the API server may not answer before the run stops.
	maxUnreachable = 5
)

// A podSet is what one of the file's pods invariants selects in one namespace.
type podSet struct {
	bound     int
	namespace string
}

func (r *runner) listedSets(bound int) []podSet {
	if namespace := r.Invariants.Pods[bound].Namespace; namespace != spec.Placeholder {
		return []podSet{{bound, namespace}}
	}
	var sets []podSet
	for _, namespace := range r.Namespaces {
		sets = append(sets, podSet{bound, namespace})
	}
	return sets
}

func (r *runner) count(ctx context.Context, set podSet) (int, error) {
	pods, err := r.cluster.pods(ctx, set.namespace, r.Invariants.Pods[set.bound].Selector)
	if len(pods) > 0 {
		r.watch.notePods(set, len(pods))
	}
	return len(pods), err
}

// An observer samples pods and metrics throughout the run.
type observer struct {
	r         *runner
	recovered atomic.Bool

	// sampling is a lock that is held across requests, and guards atStart, missed and metrics.
	sampling chan struct{}
	atStart  map[podSet]int
	missed   map[podSet]int
	metrics  []history

	mu   sync.Mutex
	late []string
	// peaks holds the most pods that each set has had, if it has had any.
	peaks map[podSet]int
}

func newObserver(r *runner) *observer {
	return &observer{
		r: r, peaks: map[podSet]int{}, sampling: make(chan struct{}, 1),
		atStart: map[podSet]int{}, missed: map[podSet]int{}, metrics: make([]history, len(r.Invariants.Metric)),
	}
}

func (o *observer) notePods(set podSet, n int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.peaks[set] = max(o.peaks[set], n)
}

func (o *observer) peak(set podSet) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.peaks[set]
}

func (o *observer) everSelected(bound int) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	for set := range o.peaks {
		if set.bound == bound {
			return true
		}
	}
	return false
}

// include has a late namespace sampled until done is called.
func (o *observer) include(namespace string) (done func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.late = append(o.late, namespace)
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.late = slices.DeleteFunc(o.late, func(other string) bool { return other == namespace })
	}
}

func (o *observer) sets() (sets []podSet) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for i, p := range o.r.Invariants.Pods {
		sets = append(sets, o.r.listedSets(i)...)
		for _, namespace := range o.late {
			if p.Namespace == spec.Placeholder {
				sets = append(sets, podSet{i, namespace})
			}
		}
	}
	return sets
}

// baseline notes what was there before any work, which the run did not cause.
func (o *observer) baseline(ctx context.Context) {
	for _, set := range o.sets() {
		var err error
		if o.atStart[set], err = o.r.count(ctx, set); err != nil {
			o.r.work.setCapOnly()
		}
	}
	for i := range o.metrics {
		o.sampleMetric(ctx, i, false)
	}
}

func (o *observer) follow(ctx context.Context) {
	for saved := time.Now(); sleep(ctx, sampleEvery); {
		o.sample(ctx, false)
		if time.Since(saved) >= saveEvery {
			o.r.log.save()
			saved = time.Now()
		}
	}
}

// watchAPIServer stops a run that could no longer see its faults, or heal them.
func (r *runner) watchAPIServer(ctx context.Context) {
	for missed := 0; sleep(ctx, sampleEvery); {
		err := r.cluster.reach(ctx)
		if err == nil || ctx.Err() != nil {
			missed = 0
			continue
		}
		missed++
		if missed == maxUnreachable {
			r.stop(err)
		}
	}
}

// sample measures everything once. The decisive sample, after recovery, must not fail.
func (o *observer) sample(ctx context.Context, decisive bool) {
	o.sampling <- struct{}{}
	defer func() { <-o.sampling }()
	for _, set := range o.sets() {
		o.samplePods(ctx, set, decisive)
	}
	for i := range o.metrics {
		o.sampleMetric(ctx, i, decisive)
	}
}

func (o *observer) due(when spec.When) bool { return when != spec.AfterRecovery || o.recovered.Load() }

func (o *observer) samplePods(ctx context.Context, set podSet, decisive bool) {
	r, p := o.r, o.r.Invariants.Pods[set.bound]
	judged := bounded(p) && o.due(p.When)
	n, err := r.count(ctx, set)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		o.missed[set]++
		if judged && (decisive || o.missed[set] >= maxMissed) {
			r.log.doubt(steady.PodsWithinBounds, "the pods in %s could not be counted: %v", set.namespace, withoutURL(err))
		}
		if r.Abort.PodsAbove > 0 && o.missed[set] >= maxMissed {
			r.stop(fmt.Errorf("the pods in %s cannot be counted, and an abort condition depends on them: %w", set.namespace, err))
		}
		return
	}
	delete(o.missed, set)
	bound := r.work.bound(p, set.namespace, o.atStart[set])
	judged = judged && bound.Known
	if !judged {
		bound.Pods = 0
	}
	r.log.measure(fmt.Sprintf("pods in %s (%s)", set.namespace, p.Selector), float64(n), float64(bound.Pods))
	switch broken := bound.Check(set.namespace, n); {
	case decisive && bounded(p) && !o.everSelected(set.bound):
		r.log.doubt(steady.PodsWithinBounds, "no pod ever matched %s", p.Selector)
	case judged && broken != nil:
		r.log.fail(steady.PodsWithinBounds, "%v", broken)
	case judged && bound.Tested(n):
		r.log.pass(steady.PodsWithinBounds, 1)
	}
	if limit := r.Abort.PodsAbove; limit > 0 && n > limit {
		r.stop(fmt.Errorf("%w: %s has %d pods, which is above %d", errAborted, set.namespace, n, limit))
	}
}
